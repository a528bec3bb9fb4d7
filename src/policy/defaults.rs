//! The rules of a project that has no policy of its own.

/// Also the text of a project's first `.readignore`.
pub const STARTER: &str = include_str!("starter.readignore");
