//! Turns an agent's plan into file changes and back, and examines what is in force.

mod apply;
mod changes;
mod commit;
pub mod contents;
mod diff;
mod error;
mod generate;
mod git_ignore;
pub mod health;
pub mod journal;
mod ledger;
mod lines;
mod new_file;
mod policy_ref;
mod record;
mod refresh;
mod settings;
pub mod starters;
mod status;
pub mod target;

pub use apply::{Prepared, install, uninstall, uninstall_except};
pub use changes::{Changes, FileChange, New};
pub use commit::lock;
pub use error::{Error, Malformation};
pub use generate::{GeneratedFile, generate};
pub use new_file::replace_contents;
pub use policy_ref::write_policy_ref;
pub use record::FileRecord;
pub use refresh::refresh_native_rules;
pub use settings::SettingsFormat;
pub use status::{FileState, FileStatus, InstallStatus};
