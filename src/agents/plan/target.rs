//! What an install is for.

use std::path::PathBuf;

use crate::host::Places;
use crate::policy::Section;

/// Whom an install is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Project,
    User,
    System,
}

impl Scope {
    pub const ALL: [Self; 3] = [Self::Project, Self::User, Self::System];

    pub fn name(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::User => "user",
            Self::System => "system",
        }
    }
}

/// Everything that a plan may depend on.
#[derive(Debug, Clone)]
pub struct Target {
    pub scope: Scope,
    /// The project at hand, at every scope.
    pub root: PathBuf,
    /// The top of the git work tree that holds `root`.
    pub git_root: Option<PathBuf>,
    pub places: Places,
    /// The absolute path of the native binary.
    pub binary: PathBuf,
    pub rules: NativeRules,
}

/// What an agent's own settings need to know of a project's policy.
#[derive(Debug, Clone, Default)]
pub struct NativeRules {
    /// The project's `[read]` and `[use]` files.
    pub unreadable: Vec<PathBuf>,
    /// The lines of its `.readignore`, each with the section that the Go tool took it for.
    pub as_typed: Vec<(Section, String)>,
}
