//! The values that a mask lacks.

use std::path::PathBuf;

/// A protected file or folder that gave not all of its values. The guard still protects it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Gap {
    pub path: PathBuf,
    pub cause: GapCause,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum GapCause {
    #[error("it is a named pipe, which is never opened")]
    Pipe,
    #[error("it is past the mask's limits")]
    Limit,
    /// The system's or the policy's own words.
    #[error("it cannot be read: {0}")]
    Unreadable(String),
}
