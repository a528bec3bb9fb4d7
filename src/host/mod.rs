//! Files, the environment, git and system calls. Each answer is known, or says why it is not.

pub mod debug_trace;
mod git;
#[allow(unsafe_code)]
pub mod last_resort;
pub mod paths;
mod places;
#[allow(unsafe_code)]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub mod short_entry;
mod text;

pub use crate::trace;
pub use git::{git, git_root};
pub use places::Places;
pub use text::{decode_text, printable, read_text};
