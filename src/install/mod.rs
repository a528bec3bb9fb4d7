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

pub use apply::{Outcome, install, uninstall, uninstall_except};
pub use changes::{Change, Changes, New};
pub use commit::lock;
pub use error::{Error, Fault};
pub use generate::{Generated, generate};
pub use new_file::replace_contents;
pub use policy_ref::write_policy_ref;
pub use record::FileRecord;
pub use refresh::refresh_native_rules;
pub use settings::Format;
pub use status::{FileStatus, State, Status};
