//! Why a sandbox did not start, or had to stop.

use std::io;

/// A failure, worded as a cause and a cure.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Policy(#[from] crate::policy::Error),
    /// The system does not allow it, and the user can change that.
    #[error("the sandbox cannot run: {cause}. {cure}")]
    Unavailable { cause: String, cure: &'static str },
    #[error("the sandbox cannot {action}: {cause}")]
    System { action: String, cause: io::Error },
    #[error("the sandbox failed its self-test ({0}), so nothing was started. Please report this.")]
    SelfTest(String),
    #[error("the command was stopped, because files could no longer be protected: {0}")]
    Stopped(String),
}

#[cfg(unix)]
pub(super) type Result<T> = std::result::Result<T, Error>;

/// Names the step at which a system call failed.
#[cfg(unix)]
pub(super) trait Attempt<T> {
    fn to(self, action: impl std::fmt::Display) -> Result<T>;
}

#[cfg(unix)]
impl<T, E: Into<io::Error>> Attempt<T> for std::result::Result<T, E> {
    fn to(self, action: impl std::fmt::Display) -> Result<T> {
        self.map_err(|cause| Error::System { action: action.to_string(), cause: cause.into() })
    }
}
