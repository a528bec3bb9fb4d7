//! Why a call is refused. `messages` has the words for each case.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::host::files::LookupError;
use crate::policy::{self, Hit};
use crate::programs::{self, Tampering};
use crate::shell;

/// An error is a refusal, so that whatever goes wrong, nothing passes.
pub(super) type Judged<T = ()> = Result<T, Refusal>;

#[derive(Debug, Clone, PartialEq)]
pub enum Refusal {
    /// A rule protects a path from what the call would do to it.
    Rule {
        hit: Box<Hit>,
        attempt: Attempt,
        advice: Advice,
    },
    /// Git would show commits that cannot be listed, and rules protect what they may hold.
    UnlistedCommits(Advice),
    /// The user's limits on commands, and the file or variable that sets them.
    Command {
        breach: CommandBreach,
        source: String,
    },
    /// It would change or remove something that the guard needs.
    OwnFile {
        path: PathBuf,
        role: OwnRole,
    },
    /// A command that switches the guard off.
    Tamper(Tampering),
    /// It would store a marker where a real value belongs.
    Marker(Option<PathBuf>),
    /// This program would print a credential where the model sees it.
    Credential(String),
    /// The command would print secrets that only a mask could hide, and it has none.
    Exposure(programs::Exposure),
    /// A prompt holds the value of this secret, as the mask names it.
    SecretInPrompt(String),
    /// A file that would be sent with no mask holds the value of this secret.
    SecretInFile {
        source: String,
        file: PathBuf,
    },
    Policy(policy::Error),
    /// The variable that limits commands, whose value cannot be parsed.
    CommandVariable(&'static str),
    Limit(Limit),
    Unjudged(Fault),
}

/// What a call would do to a protected path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attempt {
    Read,
    /// Reach it in a search that cannot be narrowed.
    Sweep,
    /// Put it into a prompt, by an `@` mention.
    Mention,
    Stage,
    Transfer,
    Change,
    /// Write a whole new text over it.
    Replace,
    Remove,
}

/// The way forward that a refusal offers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Advice {
    /// Nothing else would do the same, so only the user can let it through.
    LeaveAsItIs,
    LeaveInPlace,
    Peek,
    /// For a `[use]` file whose keys can be changed.
    PeekOrSet,
    /// For a `[use]` dotenv file, which programs can be given too.
    PeekOrLoad,
    /// Run the command, if it is known, under `readignore exec`.
    Exec(Option<String>),
    /// Change one key with `readignore set`.
    Set,
    Append(AppendFault),
    /// Edit the lines that hold no secret.
    EditLines,
    /// Copy it, since the original keeps its values known to the mask.
    CopyInstead,
    ListNames,
    IsMissing,
    IsNoise,
    DropTheAtSign,
    LeaveOut,
    /// As [`Self::LeaveOut`], where no rule would protect a copy.
    NewPlaceIsOpen,
    NamePaths,
    SearchLess,
    AddOptions(Vec<String>),
    RunInstead(String),
    /// Another way to use the same program, in the words of its spec.
    Alternative(&'static str),
}

/// Why text may not be appended to a `[use]` file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AppendFault {
    NotDotenv,
    JoinsLastLine,
    /// Not every line is plainly `KEY=value` or a comment.
    NotAssignments,
    /// The file has this key already.
    Overrides(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CommandBreach {
    /// The pattern that denies it.
    Denied(String),
    NotExact,
    Redirection,
    /// The program, if it is known, and the patterns that it does not match.
    NotAllowed {
        program: Option<String>,
        patterns: Vec<String>,
    },
}

/// Why the guard needs a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OwnRole {
    PolicyFile,
    /// The same, which the call would remove or set aside.
    RemovedPolicyFile,
    Included,
    /// Settings, the log, grants, an install record or the program itself.
    Data,
    Cache,
    TrustedRef,
    /// A new program that hooks would find by our name.
    PlantedProgram,
    /// A hook, a plugin, or a part of the shell wrapper.
    Hook,
    /// An agent's settings that run our hooks, which the call would remove.
    RemovedSettings,
    /// The same, where the call does not show the new text.
    UnseenSettings,
    /// The same, where the new text changes our entries or a key that switches them off.
    SwitchedSettings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// The most bytes that a path may have.
    PathLength(usize),
    LinksFollowed,
    /// The most bytes of a prompt's mentions that are looked up.
    Mentions(usize),
    /// The most levels of JSON inside a tool's text arguments.
    NestedJson(usize),
    /// A narrowed command could not be split into arguments again.
    Arguments,
}

/// An error that kept a call from being judged.
#[derive(Debug, Clone)]
pub struct Fault(pub Arc<dyn Error + Send + Sync>);

impl PartialEq for Fault {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Refusal {
    pub(super) fn by_rule(hit: &Hit, attempt: Attempt, advice: Advice) -> Self {
        Self::Rule { hit: Box::new(hit.clone()), attempt, advice }
    }

    pub(super) fn own(path: &Path, role: OwnRole) -> Self {
        Self::OwnFile { path: path.to_owned(), role }
    }

    pub(super) fn unjudged(error: impl Error + Send + Sync + 'static) -> Self {
        Self::Unjudged(Fault(Arc::new(error)))
    }

    pub(super) fn is_syntax_error(&self) -> bool {
        let Self::Unjudged(Fault(error)) = self else { return false };
        matches!(error.downcast_ref(), Some(programs::Error::Shell(shell::error::Error::Syntax(_))))
    }

    /// Whether the user may overrule this kind of refusal for one call.
    pub fn can_be_allowed(&self) -> bool {
        match self {
            Self::Rule { advice, .. } => *advice != Advice::IsMissing,
            Self::UnlistedCommits(_)
            | Self::Command { .. }
            | Self::Credential(_)
            | Self::Exposure(_)
            | Self::SecretInPrompt(_)
            | Self::SecretInFile { .. } => true,
            Self::OwnFile { .. }
            | Self::Tamper(_)
            | Self::Marker(_)
            | Self::Policy(_)
            | Self::CommandVariable(_)
            | Self::Limit(_)
            | Self::Unjudged(_) => false,
        }
    }

    /// The file that it is about.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Rule { hit, .. } => Some(&hit.path),
            Self::OwnFile { path, .. } => Some(path),
            Self::Marker(path) => path.as_deref(),
            _ => None,
        }
    }
}

impl From<policy::Error> for Refusal {
    fn from(error: policy::Error) -> Self {
        Self::Policy(error)
    }
}

impl From<LookupError> for Refusal {
    fn from(error: LookupError) -> Self {
        Self::unjudged(error)
    }
}

impl From<programs::Error> for Refusal {
    fn from(error: programs::Error) -> Self {
        match error {
            programs::Error::Policy(error) => Self::Policy(error),
            other => Self::unjudged(other),
        }
    }
}
