//! Files to rules; a path and an operation to a verdict that carries its rule, file and line.

mod error;
mod file;
mod inventory;
mod judge;
mod links;
mod lint;
mod loader;
mod noise;
mod patterns;
mod rule;
mod scope;
mod settings;
mod sources;
mod syntax;
mod trusted_ref;
mod walk;

pub use error::{Error, Problem};
pub use file::PolicyFile;
pub use judge::Spellings;
pub use noise::is_bulk_folder;
pub use patterns::{IgnoreList, matches_glob};
pub use rule::{Hit, Operation, Protection, Rule, Section, Verdict};
pub use settings::{CommandRules, Settings};
pub use sources::Policy;
pub use syntax::{brace_list, escape_glob};
pub use walk::{Entry, Kind, Step};

/// Read in every folder above a path.
pub const POLICY_FILE_NAMES: [&str; 2] = [".readignore", ".clineignore"];

/// Other tools' ignore files, which count only when a policy includes them.
pub const FOREIGN_IGNORE_FILES: &[&str] = &[
    ".agentignore",
    ".agentsignore",
    ".aiderignore",
    ".aiexclude",
    ".aiignore",
    ".augmentignore",
    ".claudeignore",
    ".codeiumignore",
    ".codexignore",
    ".continueignore",
    ".copilotignore",
    ".cursorignore",
    ".geminiignore",
    ".kilocodeignore",
    ".llmignore",
    ".rooignore",
    ".windsurfignore",
];
