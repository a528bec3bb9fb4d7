//! Merges our entries into the text of a settings file, and takes them out again.
//!
//! Every edit is a splice, so the user's comments, order and formatting stay byte for byte.

mod json;
mod json_layout;
mod json_merge;
mod toml;

use std::path::Path;

use serde_json::Value;

use super::lines::BYTE_ORDER_MARK;
use super::{Fault, FileRecord};
use crate::agents::plan::{Content, Entry, PlannedFile, Tolerance};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// With comments and trailing commas.
    Json,
    Toml,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        if path.extension().is_some_and(|extension| extension == "toml") {
            Self::Toml
        } else {
            Self::Json
        }
    }

    /// The settings as data. A blank text holds an empty map.
    pub fn parse(self, text: &str) -> Result<Value, Fault> {
        let (_, body) = split_mark(text);
        match self {
            Self::Json => json::Document::new(body).map(|document| document.value().clone()),
            Self::Toml => toml::parse(body),
        }
    }

    /// The text with these entries and no others of ours. `record` learns how to take them out.
    pub fn merge(
        self,
        text: &str,
        entries: &[Entry],
        record: &mut FileRecord,
    ) -> Result<String, Fault> {
        let (mark, body) = split_mark(text);
        let merged = match self {
            Self::Json => json_merge::merge(body, entries, record)?,
            Self::Toml => toml::merge(body, entries, record)?,
        };
        Ok(format!("{mark}{merged}"))
    }

    /// The text without what `record` lists and what `entries` show to be ours.
    pub fn retract(
        self,
        text: &str,
        entries: &[Entry],
        record: &FileRecord,
    ) -> Result<String, Fault> {
        let (mark, body) = split_mark(text);
        let rest = match self {
            Self::Json => json_merge::retract(body, entries, record)?,
            Self::Toml => toml::merge(body, &[], &mut record.clone())?,
        };
        Ok(format!("{mark}{rest}"))
    }
}

/// Why the agent would pass over a hook file that we can parse.
pub fn intolerable(file: &PlannedFile, text: &str) -> Option<Fault> {
    let Content::Settings(entries) = &file.content else { return None };
    let holds_hooks = entries.iter().any(|entry| matches!(entry, Entry::Hook { .. }));
    let fault = |line, cause: &str| Fault { line, cause: cause.to_owned() };
    match (file.tolerance, split_mark(text)) {
        (Tolerance::Comments, _) => None,
        _ if !holds_hooks || Format::of(&file.path) != Format::Json => None,
        (Tolerance::PlainJson, (BYTE_ORDER_MARK, _)) => Some(fault(1, "a byte order mark")),
        (_, (_, body)) => serde_json::from_str::<serde::de::IgnoredAny>(body)
            .err()
            .map(|error| fault(error.line(), "a comment or trailing comma")),
    }
}

fn split_mark(text: &str) -> (&str, &str) {
    text.strip_prefix(BYTE_ORDER_MARK).map_or(("", text), |body| (BYTE_ORDER_MARK, body))
}
