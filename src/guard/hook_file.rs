//! The files through which an agent runs our hooks.

/// A file that the guard keeps the agent from using to switch the guard off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HookFile {
    /// A path's tail such as `.claude/settings.json`, which matches in any folder, or an absolute
    /// path. It may hold `*`, and a trailing `/` stands for everything below.
    pub path: &'static str,
    pub kind: HookFileKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookFileKind {
    /// Wholly ours: never written or removed.
    Ours,
    /// Settings shared with the user. Entries that name readignore, and these dotted keys, stay as
    /// they are. A key may end in `*`.
    Json(&'static [&'static str]),
    /// As [`Self::Json`], in TOML.
    Toml(&'static [&'static str]),
}
