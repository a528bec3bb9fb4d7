//! The mask of one call.

use std::cell::OnceCell;
use std::path::PathBuf;

use serde_json::Value;

use super::collect::Collector;
use super::error::Error;
use super::gap::Gap;
use super::masker::{Masker, OutputKind, search};
use super::matcher::{Matcher, Tuning};
use super::source::{Origin, Source};
use crate::policy::Policy;

const LONG_TEXT_BYTES: usize = 128 * 1024;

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
    kind: OutputKind,
    draft: OnceCell<Matcher>,
    masker: OnceCell<Masker>,
}

impl<'a> From<Collector<'a>> for Mask<'a> {
    fn from(collector: Collector<'a>) -> Self {
        Self { collector, kind: OutputKind::Text, draft: OnceCell::new(), masker: OnceCell::new() }
    }
}

impl<'a> Mask<'a> {
    /// The secrets of the policy's project, of the projects that hold the `touched` paths, of the
    /// user's and the system's policies and of this process's environment.
    pub fn for_call(policy: &'a Policy, touched: &[PathBuf]) -> Result<Self, Error> {
        let mut collector = Collector::new(policy);
        collector.add_projects(touched)?;
        collector.add_environment();
        Ok(Self::from(collector).for_output(OutputKind::of_files(touched)))
    }

    /// The secrets of the files in force, without the environment's.
    pub fn for_policy(policy: &'a Policy) -> Result<Self, Error> {
        let mut collector = Collector::new(policy);
        collector.add_protected_files()?;
        Ok(collector.into())
    }

    /// Sets what [`Self::apply`] and [`Self::apply_json`] take their input for, unless it is
    /// settings already.
    pub fn for_output(self, kind: OutputKind) -> Self {
        Self { kind: kind.max(self.kind), ..self }
    }

    /// The protected files and folders whose values it lacks, wholly or in part.
    pub fn gaps(&self) -> &[Gap] {
        &self.collector.gaps
    }

    /// Replaces every secret by its marker. None if there is none.
    pub fn apply(&self, text: &str) -> Option<Masked> {
        let mut sources = Vec::new();
        let text = self.replace(text, &mut sources)?;
        Some(Masked { text, sources })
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
        used
    }

    /// The user's own secrets that `text` surely holds: those of files and variables, and no mere
    /// shape, doubtful value or common word.
    pub fn known_in(&self, text: &str) -> Vec<Source> {
        let mut sources = self.apply(text).map_or_else(Vec::new, |masked| masked.sources);
        sources.retain(|source| matches!(source.origin, Origin::File(_) | Origin::Environment));
        sources.retain(|source| source.is_certain);
        sources
    }

    /// The finished form, for streams and for [`Masker::find`].
    pub fn masker(&self) -> &Masker {
        self.masker.get_or_init(|| self.collector.finish())
    }

    fn replace(&self, text: &str, used: &mut Vec<Source>) -> Option<String> {
        // Beside the search of a long text, the draft would save nothing.
        let is_short = text.len() < LONG_TEXT_BYTES;
        if is_short && self.kind == OutputKind::Text && self.masker.get().is_none() {
            let draft = self.draft.get_or_init(|| self.collector.draft(Tuning::QuickBuild));
            if search(text.as_bytes(), [draft]).spans.is_empty() {
                return None;
            }
            self.masker.get_or_init(|| self.collector.masker(Tuning::QuickBuild));
        }
        self.masker().replace(text, self.kind, used)
    }
}
