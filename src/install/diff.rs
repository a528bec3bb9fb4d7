//! Shows changes without showing what the user keeps in the same files.
//!
//! Settings hold keys and tokens. So a diff has no context lines, and in a changed line every word
//! that is not known to be ours becomes `…`.

use std::collections::HashSet;
use std::fmt::Write;

use similar::{ChangeTag, TextDiff};

use super::changes::{Changes, FileChange, New};
use crate::host::printable;

impl Changes {
    /// The hunks of a unified diff of one change.
    pub fn diff(&self, change: &FileChange) -> String {
        let old = String::from_utf8_lossy(change.old.as_deref().unwrap_or_default());
        let new = match &change.new {
            New::Edited(text) | New::Ours { text, .. } => text,
            New::Moved(_) | New::Removed { .. } => return String::new(),
        };
        let public: HashSet<&str> = self.public.split(is_separator).collect();
        let mut shown = String::new();
        for hunk in TextDiff::from_lines(&*old, new).unified_diff().context_radius(0).iter_hunks() {
            let _ = writeln!(shown, "{}", hunk.header());
            for line in hunk.iter_changes() {
                let sign = if line.tag() == ChangeTag::Delete { '-' } else { '+' };
                let text = line.value().trim_end_matches(['\r', '\n']).replace('\t', "    ");
                let _ = writeln!(shown, "{sign}{}", printable(&censor(&text, &public)));
            }
        }
        shown
    }
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || "\"',:=[]{}.".contains(character)
}

fn censor(line: &str, public: &HashSet<&str>) -> String {
    let mut shown = String::with_capacity(line.len());
    for piece in line.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        shown.extend([
            if word.is_empty() || public.contains(word) { word } else { "…" },
            &piece[word.len()..],
        ]);
    }
    shown
}
