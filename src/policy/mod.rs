//! Files to rules; a path and an operation to a verdict that carries its rule, file and line.

mod defaults;
mod error;
mod file;
mod file_names;
mod generated;
mod judge;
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
mod tracked;
mod trusted_ref;
mod walk;

pub use defaults::STARTER;
pub use error::{Error, Problem};
pub use file::{Place, PolicyFile};
pub use file_names::{FOREIGN_IGNORE_FILES, POLICY_FILE_NAMES};
pub use generated::{GENERATED_FOLDERS, Generated, is_bulk_folder};
pub use judge::Spellings;
pub use patterns::IgnoreList;
pub use rule::{Hit, Operation, Protection, Rule, Section, Verdict};
pub use scope::Scope;
pub use settings::{CommandRules, Settings};
pub use sources::{Marks, Policy, Work};
pub use walk::{Entry, Step, Unjudged};
