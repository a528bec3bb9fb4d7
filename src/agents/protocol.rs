//! What every agent's hook protocol has in common.

use serde_json::Value;

use super::payload::PAYLOAD_LIMIT;
use crate::policy;

/// One agent's way of asking and being answered.
#[derive(Debug, Clone, Copy)]
pub struct Protocol {
    /// Judges a call or a prompt, or masks an output.
    pub answer: fn(&'static super::Agent, &Value) -> Result<Reply, Failure>,
    /// Stops whatever the payload is about, with this message. The payload is null if unread.
    pub refuse: fn(&Value, &str) -> Reply,
}

/// What the hook process writes, and its exit status. The default is silence.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

impl Reply {
    pub(super) fn json(value: Value) -> Self {
        Self { stdout: format!("{value}\n"), ..Self::default() }
    }

    /// `{}`, for agents that want an object even when there is nothing to say.
    pub(super) fn empty_object() -> Self {
        Self { stdout: "{}\n".to_owned(), ..Self::default() }
    }

    /// Exit status 2 with the reason on stderr, which most agents obey for any event.
    pub(super) fn exit_2(message: &str) -> Self {
        Self { stdout: String::new(), stderr: format!("{message}\n"), status: 2 }
    }
}

/// Why a payload could not be judged. No message holds any value from it.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the hook's payload is malformed ({0}). Run `readignore doctor` to check the hook.")]
    Malformed(String),
    #[error("the hook's payload is over {} MiB. Split the call into smaller ones.", PAYLOAD_LIMIT >> 20)]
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
    #[error("the policy is broken, and only the user can mend it (see `readignore check`): {0}")]
    Policy(#[from] policy::Error),
    #[error("the output is withheld, as it could not be checked for secrets: {0}")]
    Mask(String),
}

impl Failure {
    /// For the log, where a rule would stand.
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Policy(_) => "broken policy",
            Self::Mask(_) => "masking failed",
            Self::NoFolder(_) => "working folder gone",
            _ => "malformed payload",
        }
    }
}
