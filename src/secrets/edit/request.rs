//! What `set` and `unset` ask for, and why it may not be done.

use serde::{Deserialize, Serialize};

use crate::secrets::formats::Flaw;

/// It has no `Debug`, so that it cannot be logged.
#[derive(Clone, Serialize, Deserialize)]
pub struct Edit {
    /// In a nested format, names and list positions joined by dots.
    pub key: String,
    /// None removes the key.
    pub value: Option<NewValue>,
    /// Never taken from a message, which a program could have written.
    #[serde(skip)]
    pub author: Author,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum NewValue {
    /// A number or a boolean stays one, unless the key holds a string.
    Given(String),
    /// Always a string.
    Typed(String),
    Generated,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Author {
    /// May not replace or remove a secret.
    #[default]
    Agent,
    User,
}

/// No message holds a value.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "it holds a secret, which would be lost. The user can replace it with `readignore set \
         FILE KEY --prompt` in a terminal of their own, or remove it in an editor"
    )]
    HoldsSecret,
    #[error("the value is a readignore marker, and not what the marker hides")]
    Marker,
    #[error("it names a table or a list. Name one value inside it, as in `database.port`")]
    NotScalar,
    #[error("it could mean two different keys, since their names hold dots")]
    Ambiguous,
    #[error("a variable's name holds letters, digits and `_`, and starts with no digit")]
    BadName,
    #[error("line {}: {}. The user must correct that line first", .0.line, .0.cause)]
    Flawed(Flaw),
    #[error("the file is not dotenv, JSON, YAML, TOML, INI or .tfvars")]
    UnknownFormat,
    #[error("the file is neither UTF-8 nor UTF-16. Save it as UTF-8")]
    NotText,
    #[error("the file is larger than {0} MiB")]
    TooLarge(usize),
    #[error("this value cannot be written there without changing what else the file says")]
    CannotBeWritten,
    #[error("the system gave no random bytes: {0}")]
    NoRandomness(getrandom::Error),
}
