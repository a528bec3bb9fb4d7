//! Why a payload could not be judged.

use crate::host::files::LookupError;
use crate::{policy, secrets};

/// The largest payload that is judged. Agents cut tool output far below this.
pub const PAYLOAD_LIMIT: usize = 64 << 20;

/// No message holds any value from the payload.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the hook's payload is malformed ({0}). Run `readignore doctor` to check the hook.")]
    Malformed(String),
    #[error("the hook's payload is over {} MiB. Split the call up.", PAYLOAD_LIMIT >> 20)]
    TooLarge,
    #[error("`{0}` is missing or has the wrong type. Send the call again with it.")]
    Missing(&'static str),
    #[error("the hook was called for an event that it does not know. Run `readignore update`.")]
    UnknownEvent,
    #[error(
        "the patch names no file. Start each part with a line such as `*** Update File: PATH`."
    )]
    EmptyPatch,
    #[error(
        "the result is withheld, as the folder that was searched is not plain. Give its exact path."
    )]
    UnknownSearchFolder,
    #[error("the working folder is gone ({0}). Start again in a folder that exists.")]
    NoFolder(std::io::Error),
    #[error("the policy is broken, and only the user can fix it (see `readignore check`): {0}")]
    Policy(#[from] policy::Error),
    #[error("a file that the agent would send could not be checked: {0}")]
    Unchecked(String),
    #[error("the output is withheld, as it could not be checked for secrets: {0}")]
    Mask(String),
}

impl From<secrets::Error> for Failure {
    fn from(error: secrets::Error) -> Self {
        Self::Mask(error.to_string())
    }
}

impl From<LookupError> for Failure {
    fn from(error: LookupError) -> Self {
        Self::Unchecked(error.to_string())
    }
}

impl Failure {
    /// For the log, where a rule would stand.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Policy(_) => "broken policy",
            Self::Mask(_) => "masking failed",
            Self::Unchecked(_) => "unreadable file",
            Self::NoFolder(_) => "working folder gone",
            _ => "malformed payload",
        }
    }
}
