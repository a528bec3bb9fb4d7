//! Replaces secret values in output.

/// How every marker starts.
pub const MARKER_PREFIX: &str = "[readignore:masked ";
