//! Replaces the secrets of protected files in output. Values live in memory only.
//!
//! [`formats`] reads a file into keys and values, `pick` picks the secret ones by their `names`
//! and `shapes`, and `matcher` finds each of their `spellings` in text.

mod collect;
mod files;
pub mod formats;
mod matcher;
mod names;
mod needle;
mod outline;
mod pick;
mod shapes;
mod spellings;
mod stream;
mod words;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::{fmt, io};

use serde::Serialize;
use serde_json::Value;

pub use collect::Collector;
pub use outline::{Key, Outline};
pub use stream::Stream;

use crate::policy::{self, Policy};
use matcher::{Matcher, Tuning};

/// How every marker starts.
pub const MARKER_PREFIX: &str = "[readignore:masked ";

const LONG_TEXT_BYTES: usize = 128 * 1024;

/// Why no mask could be built. No message holds a value.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Policy(#[from] policy::Error),
    #[error("cannot read {} to mask its values: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
}

/// Where a masked value comes from.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Source {
    /// Relative to the project, or starting with `~`, where that is possible.
    pub file: String,
    /// None where the file has no keys, or the key could be a secret too.
    pub key: Option<String>,
}

impl Source {
    fn marker(&self) -> String {
        format!("{MARKER_PREFIX}{self}]")
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} in {}", self.key.as_deref().unwrap_or("a value"), self.file)
    }
}

/// Text in which something was replaced.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Masked {
    pub text: String,
    /// Each source once.
    pub sources: Vec<Source>,
}

/// The secrets in force. It has no `Debug`, so that it cannot be logged.
///
/// Most output holds no secret, so the [`Masker`] is built only once some does.
pub struct Mask<'a> {
    collector: Collector<'a>,
    draft: OnceCell<Matcher>,
    masker: OnceCell<Masker>,
}

impl<'a> Mask<'a> {
    /// Reads the `[read]` files in force, which takes a walk of the project.
    pub fn for_policy(policy: &'a Policy) -> Result<Self, Error> {
        let mut collector = Collector::new(policy);
        collector.add_protected_files()?;
        Ok(Self { draft: OnceCell::new(), collector, masker: OnceCell::new() })
    }

    /// The protected files that were too large or too many to take every value from.
    pub fn partly_read(&self) -> &[PathBuf] {
        &self.collector.partly_read
    }

    /// Replaces every secret by its marker. None if there is none.
    pub fn apply(&self, text: &str) -> Option<Masked> {
        let mut used = Vec::new();
        let text = self.replace(text, &mut used)?;
        Some(Masked { text, sources: self.sources_of(used) })
    }

    /// Masks every string and key, and returns what was found.
    pub fn apply_json(&self, value: &mut Value) -> Vec<Source> {
        let mut used = Vec::new();
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            match value {
                Value::String(text) => {
                    if let Some(masked) = self.replace(text, &mut used) {
                        *text = masked;
                    }
                }
                Value::Array(items) => pending.extend(items),
                Value::Object(members) => {
                    if members.keys().any(|key| self.replace(key, &mut used).is_some()) {
                        let rename = |(key, value): (String, _)| {
                            (self.replace(&key, &mut used).unwrap_or(key), value)
                        };
                        *members = std::mem::take(members).into_iter().map(rename).collect();
                    }
                    pending.extend(members.values_mut());
                }
                _ => {}
            }
        }
        self.sources_of(used)
    }

    /// The finished form, for streams.
    pub fn masker(&self) -> &Masker {
        self.masker.get_or_init(|| self.collector.finish())
    }

    fn replace(&self, text: &str, used: &mut Vec<usize>) -> Option<String> {
        // Beside the search of a long text, the draft would save nothing.
        if text.len() < LONG_TEXT_BYTES && self.masker.get().is_none() {
            let draft = self.draft.get_or_init(|| self.collector.draft(Tuning::QuickBuild));
            if draft.find(text.as_bytes()).spans.is_empty() {
                return None;
            }
            self.masker.get_or_init(|| self.collector.masker(Tuning::QuickBuild));
        }
        self.masker().replace(text, used)
    }

    fn sources_of(&self, mut used: Vec<usize>) -> Vec<Source> {
        used.sort_unstable();
        let mut sources: Vec<&Source> =
            used.into_iter().map(|index| &self.masker().sources[index]).collect();
        sources.dedup();
        sources.into_iter().cloned().collect()
    }
}

/// Secrets and their markers, which threads can share.
pub struct Masker {
    matcher: Matcher,
    sources: Vec<Source>,
}

impl Masker {
    /// Starts masking one stream of bytes.
    pub fn stream(&self) -> Stream<'_> {
        Stream::new(self)
    }

    fn replace(&self, text: &str, used: &mut Vec<usize>) -> Option<String> {
        let spans =
            Some(self.matcher.find(text.as_bytes()).spans).filter(|spans| !spans.is_empty())?;
        let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
        for span in spans {
            // A piece of a secret may start or end inside a character.
            masked.push_str(&text[copied..text.floor_char_boundary(span.range.start).max(copied)]);
            masked.push_str(&self.sources[span.source].marker());
            copied = text.ceil_char_boundary(span.range.end);
            used.push(span.source);
        }
        Some(masked + &text[copied..])
    }
}
