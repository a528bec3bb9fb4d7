//! Something that `check` or `doctor` has to report.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::policy;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Protection is not in force.
    Error,
    Warning,
}

/// Something to fix, as a compiler would report it.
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
    /// Whether it is about a secret that can still reach the model.
    pub leaves_secret_open: bool,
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
            leaves_secret_open: false,
        }
    }

    pub fn error(file: &Path, cause: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { severity: Severity::Error, ..Self::warning(file, cause, cure) }
    }

    pub fn exposure(file: &Path, cause: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { leaves_secret_open: true, ..Self::warning(file, cause, cure) }
    }

    pub fn about(self, items: Vec<String>) -> Self {
        Self { items, ..self }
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
