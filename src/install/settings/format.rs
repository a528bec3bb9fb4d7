//! The languages of settings files.

use std::path::Path;

use serde_json::Value;

use super::{json, json_merge, profile, toml, toml_hooks};
use crate::agents::plan::{Entry, Key};
use crate::install::error::Malformation;
use crate::install::lines::BYTE_ORDER_MARK;
use crate::install::record::FileRecord;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SettingsFormat {
    /// With comments and trailing commas.
    Json,
    Toml,
    /// A shell's start-up file, which has lines and no keys.
    Profile,
}

impl SettingsFormat {
    pub fn of(path: &Path) -> Self {
        if path.extension().is_some_and(|extension| extension == "toml") {
            Self::Toml
        } else if path.ends_with(".bashrc") || path.ends_with(".zshrc") {
            Self::Profile
        } else {
            Self::Json
        }
    }

    /// The settings as data. A blank text holds an empty map.
    pub fn parse(self, text: &str) -> Result<Value, Malformation> {
        let (_, body) = split_mark(text);
        match self {
            Self::Json => json::JsonText::new(body).map(|document| document.value().clone()),
            Self::Toml => toml::parse(body),
            Self::Profile => Ok(Value::Object(Default::default())),
        }
    }

    pub(super) fn add(
        self,
        body: &str,
        entries: &[Entry],
        record: &mut FileRecord,
    ) -> Result<String, Malformation> {
        match self {
            Self::Profile => Ok(profile::merge(body, entries, record)),
            Self::Json => json_merge::merge(body, entries, record),
            Self::Toml => toml::merge(&toml_hooks::merge(body, entries)?, entries, record),
        }
    }

    pub(super) fn take_out(
        self,
        body: &str,
        entries: &[Entry],
        record: &FileRecord,
    ) -> Result<String, Malformation> {
        match self {
            Self::Profile => Ok(profile::retract(body, entries, record)),
            Self::Json => json_merge::retract(body, entries, record),
            Self::Toml => {
                toml_hooks::retract(&toml::merge(body, &[], &mut record.clone())?, entries)
            }
        }
    }

    /// Gives a key another last name, if it is there.
    pub(super) fn rename(self, body: &str, key: &Key, name: &str) -> Result<String, Malformation> {
        match self {
            Self::Json => {
                let mut document = json::JsonText::new(body)?;
                document.rename(key, name)?;
                Ok(document.into_text())
            }
            Self::Toml => toml::rename(body, key, name),
            Self::Profile => Ok(body.to_owned()),
        }
    }

    pub(super) fn unset(self, body: &str, key: &Key) -> Result<String, Malformation> {
        match self {
            Self::Json => {
                let mut document = json::JsonText::new(body)?;
                document.unset(key)?;
                Ok(document.into_text())
            }
            Self::Toml => toml::unset(body, key, &mut FileRecord::default()),
            Self::Profile => Ok(body.to_owned()),
        }
    }
}

/// A text's byte order mark, if any, and its body.
pub(super) fn split_mark(text: &str) -> (&str, &str) {
    text.strip_prefix(BYTE_ORDER_MARK).map_or(("", text), |body| (BYTE_ORDER_MARK, body))
}
