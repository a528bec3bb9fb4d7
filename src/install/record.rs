//! What an install added to a file that its text alone would not tell.
//!
//! A record holds our own entries, booleans and white space, and never a value of the user's.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::agents::plan::Key;

/// Places in a file are JSON pointers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileRecord {
    /// The items or rules that we added to each list or map.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub added: BTreeMap<String, Vec<String>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pinned: BTreeMap<String, Pinned>,
    /// The user's keys that made room for ours, with the names that they wait under.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub renamed: BTreeMap<String, String>,
    /// The user's lists and maps that were empty, with the white space in them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub blanks: BTreeMap<String, String>,
    /// Single words that we spelled out as a map.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub expanded: BTreeSet<String>,
    /// The file existed, with no bytes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_empty: bool,
    /// The folder this many levels above the file existed, and was empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub empty_folder: Option<usize>,
}

/// A value that we set.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pinned {
    pub value: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<bool>,
}

impl FileRecord {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn note_added(&mut self, key: &Key, items: Vec<String>) {
        if !items.is_empty() {
            self.added.insert(pointer(key), items);
        }
    }

    pub(super) fn note_pin(&mut self, key: &Key, value: &Value, present: Option<&Value>) {
        let previous = present.and_then(Value::as_bool);
        self.pinned.insert(pointer(key), Pinned { value: value.clone(), previous });
    }

    pub(super) fn take_pins(&mut self, is_sought: impl Fn(&Key) -> bool) -> Vec<(Key, Pinned)> {
        let taken = self.pinned.extract_if(.., |at, _| is_sought(&key_of(at)));
        taken.map(|(at, pinned)| (key_of(&at), pinned)).filter(|(key, _)| !key.is_empty()).collect()
    }

    /// Adds what another record knows, so that this one serves both the old file and the new.
    pub(super) fn absorb(&mut self, other: &Self) {
        for (at, items) in &other.added {
            let ours = self.added.entry(at.clone()).or_default();
            let known: BTreeSet<String> = ours.iter().cloned().collect();
            ours.extend(items.iter().filter(|&item| !known.contains(item)).cloned());
        }
        self.pinned.extend(other.pinned.clone());
        self.renamed.extend(other.renamed.clone());
        self.blanks.extend(other.blanks.clone());
        self.expanded.extend(other.expanded.clone());
        self.was_empty |= other.was_empty;
        self.empty_folder = self.empty_folder.or(other.empty_folder);
    }
}

pub(super) fn pointer(key: &[String]) -> String {
    key.iter()
        .flat_map(|name| ["/".to_owned(), name.replace('~', "~0").replace('/', "~1")])
        .collect()
}

pub(super) fn key_of(pointer: &str) -> Key {
    pointer.split('/').skip(1).map(|name| name.replace("~1", "/").replace("~0", "~")).collect()
}
