//! One gitignore-style file says what AI coding agents may not read, edit or delete.
//!
//! Imports point one way: [`cli`], [`install`], [`sandbox`], [`agents`], [`audit`], [`guard`],
//! [`shell`], [`secrets`], [`policy`], [`host`]. The library serves the binary and its tests, and makes no
//! promise of a stable interface.

pub mod agents;
pub mod audit;
pub mod cli;
pub mod guard;
pub mod host;
pub mod install;
pub mod policy;
#[allow(unsafe_code)]
pub mod sandbox;
pub mod secrets;
pub mod shell;
