//! What a command prints, worked out only if something turns it into file names or commands.

use std::path::PathBuf;
use std::rc::Rc;

use super::error::{Error, LONGEST_TEXT, Result};
use super::marks::UNKNOWN;
use crate::host::read_text;
use crate::policy::{Operation, Policy, Verdict};

/// A list of files or a script is smaller than this.
const LARGEST_FILE: u64 = 8 << 20;

type Producer = dyn Fn(&Policy) -> Result<String>;

#[derive(Clone)]
pub enum Stream {
    Known(Rc<str>),
    Later(Rc<Producer>),
}

impl Stream {
    pub fn known(text: impl Into<Rc<str>>) -> Self {
        Self::Known(text.into())
    }

    pub fn unknown() -> Self {
        Self::known(format!("{UNKNOWN}\n"))
    }

    pub fn later(produce: impl Fn(&Policy) -> Result<String> + 'static) -> Self {
        Self::Later(Rc::new(produce))
    }

    /// A file's text. A protected file is never opened, so no decision depends on it.
    pub fn of_file(path: PathBuf) -> Self {
        Self::later(move |policy| {
            let is_small =
                path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_FILE);
            let is_open = is_small
                && !path.starts_with("/proc")
                && !matches!(policy.judge(&path, Operation::Read)?, Verdict::Forbidden(_));
            Ok(is_open
                .then(|| read_text(&path).ok())
                .flatten()
                .unwrap_or_else(|| format!("{UNKNOWN}\n")))
        })
    }

    pub fn concatenate(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let length =
            parts.iter().map(|part| part.known_text().map(str::len)).sum::<Option<usize>>();
        if length.is_some_and(|length| length <= LONGEST_TEXT) {
            return Self::known(parts.iter().filter_map(Self::known_text).collect::<String>());
        }
        Self::later(move |policy| {
            parts.iter().try_fold(String::new(), |text, part| {
                if text.len() > LONGEST_TEXT {
                    Err(Error::TooMany("bytes of output"))
                } else {
                    Ok(text + &part.text(policy)?)
                }
            })
        })
    }

    pub fn map(self, change: impl Fn(&str) -> String + 'static) -> Self {
        Self::later(move |policy| Ok(change(&self.text(policy)?)))
    }

    pub fn known_text(&self) -> Option<&str> {
        if let Self::Known(text) = self { Some(text) } else { None }
    }

    pub fn text(&self, policy: &Policy) -> Result<Rc<str>> {
        match self {
            Self::Known(text) => Ok(text.clone()),
            Self::Later(produce) => Ok(produce(policy)?.into()),
        }
    }
}
