//! One gitignore-style file says what AI coding agents may not read, edit or delete.
//!
//! ARCHITECTURE.md lists the modules in the order in which they may import each other. The library
//! serves the binary and its tests, and makes no promise of a stable interface.

pub mod agents;
pub mod audit;
#[cfg(target_os = "linux")]
pub mod broker;
pub mod cli;
pub mod guard;
pub mod hook;
pub mod host;
pub mod install;
pub mod inventory;
pub mod policy;
pub mod programs;
#[allow(unsafe_code)]
pub mod sandbox;
pub mod scan;
pub mod secrets;
pub mod shell;
