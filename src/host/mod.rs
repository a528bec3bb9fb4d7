//! Files, the environment, git and system calls. Each answer is known, or says why it is not.

mod accounts;
#[allow(unsafe_code)]
pub mod background;
#[allow(unsafe_code)]
#[cfg(unix)]
pub mod child;
pub mod debug_trace;
pub mod environment;
pub mod files;
mod git;
pub mod glob;
#[allow(unsafe_code)]
pub mod last_resort;
pub mod ours;
pub mod pace;
pub mod paths;
mod places;
pub mod settings_json;
#[allow(unsafe_code)]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub mod short_entry;
mod text;
pub mod unicode;
#[allow(unsafe_code)]
#[cfg(windows)]
mod windows;

pub use crate::trace;
pub use accounts::Account;
pub use git::{Git, GitError, git_folder, git_root, main_checkout};
pub use places::Places;
pub use text::{decode_text, printable, read_text};
