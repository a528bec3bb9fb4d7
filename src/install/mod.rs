//! Turns an agent's plan into file changes and back, and examines what is in force.

mod apply;
mod changes;
mod commit;
mod diff;
mod error;
mod generate;
mod git_ignore;
pub mod health;
mod ledger;
mod lines;
mod new_file;
mod record;
mod refresh;
mod settings;
pub mod starter;
mod status;
pub mod target;

pub use apply::{Outcome, install, uninstall};
pub use changes::{Change, Changes, New};
pub use commit::lock;
pub use error::{Error, Fault};
pub use generate::{Generated, generate};
pub use new_file::replace_contents;
pub use record::FileRecord;
pub use refresh::refresh_native_rules;
pub use settings::Format;
pub use status::{FileStatus, State, Status};
