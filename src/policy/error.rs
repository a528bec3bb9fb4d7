//! What can be wrong with a policy.

use std::fmt;
use std::path::{Path, PathBuf};

/// One or more problems, each of which would drop protection if it were passed over.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub problems: Vec<Problem>,
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Problem {
    pub file: PathBuf,
    pub line: Option<u32>,
    pub cause: String,
    pub cure: String,
}

impl Error {
    pub fn about(file: &Path, cause: impl fmt::Display, cure: &str) -> Self {
        let problem = Problem {
            file: file.to_owned(),
            line: None,
            cause: cause.to_string(),
            cure: cure.to_owned(),
        };
        Self { problems: vec![problem] }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(formatter, "{}{line}: {}; {}", self.file.display(), self.cause, self.cure)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.problems.as_slice() {
            [] => Ok(()),
            [only] => only.fmt(formatter),
            [first, rest @ ..] => {
                write!(formatter, "{first} (and {} more: run `readignore check`)", rest.len())
            }
        }
    }
}

impl std::error::Error for Error {}
