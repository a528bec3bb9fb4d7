//! Where a masked value comes from, and the marker that takes its place.

use std::fmt;

use serde::Serialize;

use super::issuers::{Issued, issuer_of};

/// How every marker starts.
pub const MARKER_PREFIX: &str = "[readignore:masked ";

/// How a value came to be known as a secret.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// Relative to the project, or starting with `~`, where that is possible.
    File(String),
    Environment,
    /// By its name in output that was judged as a settings file.
    Output,
    /// By its shape alone. It holds what the shape is, such as "private key".
    Shape(&'static str),
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::File(file) => file,
            Self::Environment => "the environment",
            Self::Output | Self::Shape(_) => "the output",
        })
    }
}

/// What may be said of a masked value.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Source {
    pub origin: Origin,
    /// None where there are no keys, or the key could be a secret too.
    pub key: Option<String>,
    pub issuer: Option<Issued>,
    /// False for a value that is masked only out of doubt, and for a common word.
    #[serde(skip)]
    pub is_certain: bool,
}

impl Source {
    pub(super) fn new(origin: Origin, key: Option<String>, value: &[u8]) -> Self {
        let issuer = str::from_utf8(value).ok().and_then(issuer_of);
        Self { origin, key, issuer, is_certain: true }
    }

    /// The text that takes the value's place. It needs no escaping in a JSON string.
    pub fn marker(&self) -> String {
        format!("{MARKER_PREFIX}{self}]")
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (&self.origin, self.issuer) {
            (Origin::Shape(_), Some(issuer)) => write!(formatter, "{issuer}"),
            (Origin::Shape(shape), None) => formatter.write_str(shape),
            (origin, _) => {
                write!(formatter, "{} in {origin}", self.key.as_deref().unwrap_or("a value"))
            }
        }
    }
}
