//! Tells the user of a newer release.

/// Called after every command that may show the notice.
pub fn show() {}
