//! What `check` and `doctor` look for.

mod exposure;
mod hazards;
mod lint;
mod probe;
mod registration;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use exposure::exposure;
pub use lint::{Survey, lint};
pub use probe::Laboratory;
pub use registration::{AgentHealth, ScopeHealth, examine, registration_findings};

use crate::policy;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Protection is not in force.
    Error,
    Warning,
}

/// Something to mend, as a compiler would report it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    #[serde(serialize_with = "lossy")]
    pub file: PathBuf,
    pub line: Option<usize>,
    pub cause: String,
    pub cure: String,
    /// Paths or policy lines that the cause or the cure speaks of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<String>,
}

impl Finding {
    pub fn warning(file: &Path, cause: impl Into<String>, cure: impl Into<String>) -> Self {
        let (cause, cure) = (cause.into(), cure.into());
        Self {
            severity: Severity::Warning,
            file: file.to_owned(),
            line: None,
            cause,
            cure,
            items: Vec::new(),
        }
    }

    pub fn error(file: &Path, cause: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { severity: Severity::Error, ..Self::warning(file, cause, cure) }
    }

    pub fn all_in(error: policy::Error) -> Vec<Self> {
        let finding = |problem: policy::Problem| Self {
            line: problem.line.map(|line| line as usize),
            ..Self::error(&problem.file, problem.cause, problem.cure)
        };
        error.problems.into_iter().map(finding).collect()
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

fn lossy<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}
