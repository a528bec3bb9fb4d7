//! `set` and `unset` change one key, keep every other byte, and never lose a secret.

#[path = "../support/mod.rs"]
mod support;

mod command;
mod formats;
