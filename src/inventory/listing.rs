//! What the inventory answers with.

use std::path::{Path, PathBuf};

use crate::host::files::Kind;
use crate::policy::{Protection, Unjudged};

/// A file, pipe or folder that a rule other than `[hide]` matches.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Protected {
    /// The name that the rule matched.
    pub path: PathBuf,
    /// Where that leads, if a link is on the way.
    pub target: Option<PathBuf>,
    /// Of what it leads to. `Link` if that is nothing.
    pub kind: Kind,
    pub protection: Protection,
}

impl Protected {
    pub fn real_path(&self) -> &Path {
        self.target.as_deref().unwrap_or(&self.path)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listing {
    /// Each file under `[read]`, `[use]` or `[mask]` is here by itself. A folder under `[edit]` or
    /// `[delete]` stands for what it holds.
    pub protected: Vec<Protected>,
    pub policy_files: Vec<PathBuf>,
    pub unjudged: Vec<Unjudged>,
    /// Whether some folders were taken from the index without a look at them.
    pub has_unchecked: bool,
}
