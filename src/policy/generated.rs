//! The names of the folders that tools fill.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Generated {
    VersionControl,
    /// Other people's code, as a package manager unpacks it.
    Packages,
    /// A tool's own working files, under a name that nothing else goes by.
    Cache,
    /// Usually a build's results, but people give their own folders these names too.
    Output,
}

/// By kind.
#[rustfmt::skip]
pub const GENERATED_FOLDERS: [(Generated, &[&str]); 4] = [
    (Generated::VersionControl, &[".git", ".hg", ".svn", ".jj"]),
    (Generated::Packages, &[
        "node_modules", "site-packages", "bower_components", ".pnpm-store", ".yarn", "Pods",
    ]),
    (Generated::Cache, &[
        ".venv", "venv", "__pycache__", ".tox", ".nox", ".mypy_cache", ".pytest_cache",
        ".ruff_cache", ".gradle", ".next", ".nuxt", ".turbo", ".svelte-kit", ".dart_tool",
        ".cache", "DerivedData", ".stack-work", ".terraform", ".wrangler", ".serverless",
        ".aws-sam", "cdk.out", ".vercel",
    ]),
    (Generated::Output, &[
        "target", "build", "_build", ".build", "dist", "out", ".output", "obj", "coverage", "tmp",
        "vendor",
    ]),
];

impl Generated {
    /// What a folder of this name holds.
    pub fn of(name: &[u8]) -> Option<Self> {
        let has_name = |names: &[&str]| names.iter().any(|known| known.as_bytes() == name);
        GENERATED_FOLDERS.iter().find(|(_, names)| has_name(names)).map(|(kind, _)| *kind)
    }
}

/// Whether a rule that matches by name alone is not meant for what a folder of this name holds.
pub fn is_bulk_folder(name: &[u8]) -> bool {
    name == b"target" || Generated::of(name).is_some_and(|kind| kind != Generated::Output)
}
