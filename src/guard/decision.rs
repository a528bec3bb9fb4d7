//! The guard's answer to a call.

use std::path::{Path, PathBuf};

#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub enum Decision {
    /// Neutral: the agent's own prompts and rules still apply.
    Pass,
    /// Trusted configuration asks that this exact command skip the agent's approval prompt.
    Approve,
    Narrow(Narrowing),
    Refuse(Finding),
}

/// Why a call was refused or narrowed.
#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    /// For the model and the user: the cause and what to do instead. Holds no control characters.
    pub message: String,
    pub path: Option<PathBuf>,
    /// The deciding rule with its file and line. Never holds any part of the call.
    pub rule: Option<String>,
}

/// A call that may run once protected files are left out of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Narrowing {
    /// Each rewrite with the index of the action that it replaces.
    pub rewrites: Vec<(usize, Rewrite)>,
    /// Says what was left out.
    pub finding: Finding,
    /// False when only `[hide]` noise is left out: an agent that cannot rewrite then passes the call.
    pub required: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Rewrite {
    /// The whole new command line, for [`Action::Shell`](super::Action::Shell).
    Command(String),
    /// The new program and arguments, for [`Action::Program`](super::Action::Program).
    Program(Vec<String>),
    /// Globs to leave out of an [`Action::Search`](super::Action::Search), in ripgrep's syntax and
    /// without the leading `!`. None holds white space, a comma or a brace.
    Exclude(Vec<String>),
}

impl Finding {
    /// A refusal that no rule decided, such as for a malformed payload.
    pub fn failure(cause: impl std::fmt::Display) -> Self {
        let message = crate::host::printable(&format!("readignore refused this call: {cause}"));
        Self { message, path: None, rule: None }
    }
}

impl From<crate::policy::Error> for Finding {
    fn from(error: crate::policy::Error) -> Self {
        Self::failure(format_args!(
            "the policy cannot be used: {error}. Only the user can mend it."
        ))
    }
}

impl From<crate::shell::Error> for Finding {
    fn from(error: crate::shell::Error) -> Self {
        match error {
            crate::shell::Error::Policy(error) => error.into(),
            other => Self::failure(other),
        }
    }
}

impl Narrowing {
    /// The answer for an agent that can neither rewrite this call nor filter its result.
    pub fn without_rewriting(self) -> Decision {
        if !self.required {
            return Decision::Pass;
        }
        let instead = match self.rewrites.first().map(|(_, rewrite)| rewrite) {
            Some(Rewrite::Command(command)) => format!("Run this instead: {command}"),
            Some(Rewrite::Program(words)) => {
                format!("Run this instead: {}", crate::shell::join(words))
            }
            _ => "Search a folder or file type that holds none of them.".to_owned(),
        };
        let path = self.finding.path.as_deref().unwrap_or("".as_ref()).display();
        let cause = format!("it would sweep over protected files such as {path}. {instead}");
        Decision::Refuse(Finding { message: Finding::failure(cause).message, ..self.finding })
    }
}

pub type Refusal = Finding;

/// The message of a refusal whose cause lies outside the guard, such as a malformed payload.
pub fn refusal_message(cause: impl std::fmt::Display) -> String {
    Finding::failure(cause).message
}

impl Finding {
    pub fn message(&self, _cwd: &Path) -> String {
        self.message.clone()
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn rule(&self) -> Option<String> {
        self.rule.clone()
    }
}

impl Narrowing {
    pub fn message(&self, cwd: &Path) -> String {
        self.finding.message(cwd)
    }

    pub fn path(&self) -> Option<&Path> {
        self.finding.path()
    }

    pub fn rule(&self) -> Option<String> {
        self.finding.rule()
    }
}
