//! Why a command could not be analyzed.

use crate::host::files::LookupError;
use crate::{policy, shell};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Shell(shell::error::Error),
    #[error(transparent)]
    Policy(policy::Error),
    #[error(
        "the command may take file names or commands from a file that cannot be checked ({0}). \
         Split the file or the command."
    )]
    UnreadList(LookupError),
}

/// The shell carries a policy's error without knowing it.
impl From<policy::Error> for shell::error::Error {
    fn from(error: policy::Error) -> Self {
        Self::Lookup(Box::new(error))
    }
}

impl From<shell::error::Error> for Error {
    fn from(error: shell::error::Error) -> Self {
        let shell::error::Error::Lookup(cause) = error else { return Self::Shell(error) };
        match cause.downcast() {
            Ok(error) => Self::Policy(*error),
            Err(other) => Self::Shell(shell::error::Error::Lookup(other)),
        }
    }
}
