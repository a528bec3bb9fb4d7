//! Files to rules; a path and an operation to a verdict that carries its rule, file and line.

mod defaults;
mod error;
mod file;
mod generated;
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
mod test_keys;
mod trusted_ref;
mod walk;

pub use crate::host::files::Kind;
pub use crate::host::glob::{brace_list, escape as escape_glob, matches_path as matches_glob};
pub use defaults::STARTER;
pub use error::{Error, Problem};
pub use file::PolicyFile;
pub use generated::{GENERATED_FOLDERS, Generated, is_bulk_folder};
pub use judge::Spellings;
pub use patterns::IgnoreList;
pub use rule::{Hit, Operation, Protection, Rule, Section, Verdict};
pub use settings::{CommandRules, Settings};
pub use sources::{Policy, Work};
pub use walk::{Entry, Step};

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
