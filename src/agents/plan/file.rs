//! The files that an install writes.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::entry::Entry;

/// Every whole file that we write holds these words, by which later runs know it for ours.
pub const MARKER: &str = "Written by readignore";

#[derive(Debug, Clone)]
pub struct PlannedFile {
    /// Absolute.
    pub path: PathBuf,
    pub content: Content,
    /// Holds this machine's paths, so inside a project it is kept out of git.
    pub machine_specific: bool,
    /// Never created, because the agent would take its mere presence for a choice of the user's.
    pub only_if_present: bool,
    /// What the agent puts up with in a JSON file that holds hooks.
    pub tolerance: Tolerance,
    /// Entries beside the [`Content::Derived`] ones.
    pub fixed: Vec<Entry>,
    /// Part of the shell wrapper: the hooks hold without it.
    pub is_for_wrapper: bool,
}

/// Most agents pass over a hook file that is not plain JSON, and say nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tolerance {
    PlainJson,
    ByteOrderMark,
    /// Whatever we can parse it either loads, or fails on loudly.
    Comments,
}

#[derive(Debug, Clone)]
pub enum Content {
    /// A file of our own. The text holds [`MARKER`].
    Whole {
        text: String,
        executable: bool,
        /// Where a file of the user's that has this name is moved, and fetched back from on
        /// uninstall. Our script must run it from there.
        moves_aside_to: Option<PathBuf>,
    },
    /// Entries among the user's own settings: TOML if the name ends in `.toml`, else JSON with
    /// comments. TOML takes no [`Entry::Items`] or [`Entry::Superseded`]. A shell's start-up file
    /// takes only [`Entry::Items`], each as a line.
    Settings(Vec<Entry>),
    /// Settings that depend on how an earlier file of the plan came out of its merge.
    Derived { source: PathBuf, entries: fn(source: &Path, merged: &Value) -> Vec<Entry> },
    /// A file that the Go tool wrote and nothing needs any more.
    Obsolete,
}

impl PlannedFile {
    pub fn new(path: PathBuf, content: Content) -> Self {
        Self {
            path,
            content,
            machine_specific: false,
            only_if_present: false,
            tolerance: Tolerance::PlainJson,
            fixed: Vec::new(),
            is_for_wrapper: false,
        }
    }

    pub fn whole(path: PathBuf, text: String) -> Self {
        Self::new(path, Content::Whole { text, executable: false, moves_aside_to: None })
    }

    pub fn script(path: PathBuf, text: String, moves_aside_to: Option<PathBuf>) -> Self {
        Self::new(path, Content::Whole { text, executable: true, moves_aside_to })
    }

    pub fn settings(path: PathBuf, entries: Vec<Entry>) -> Self {
        Self::new(path, Content::Settings(entries))
    }

    pub fn machine_specific(self) -> Self {
        Self { machine_specific: true, ..self }
    }

    pub fn tolerating(self, tolerance: Tolerance) -> Self {
        Self { tolerance, ..self }
    }

    /// Whether it has native rules that are rewritten unasked. A committed file never is.
    pub fn refreshes_itself(&self) -> bool {
        let is_rule = |entry: &Entry| matches!(entry, Entry::Items { .. });
        self.machine_specific
            && matches!(&self.content, Content::Settings(entries) if entries.iter().any(is_rule))
    }

    pub fn with_fixed(self, fixed: Vec<Entry>) -> Self {
        Self { fixed, ..self }
    }

    pub fn for_wrapper(self) -> Self {
        Self { is_for_wrapper: true, ..self }
    }

    pub fn only_if_present(self) -> Self {
        Self { only_if_present: true, ..self }
    }
}

/// The first of these names that exists in a folder, or else the first.
pub fn first_existing(folder: &Path, names: &[&str]) -> PathBuf {
    let mut paths = names.iter().map(|name| folder.join(name));
    paths.clone().find(|path| path.exists()).or_else(|| paths.next()).unwrap_or_default()
}
