//! What a sweep of a folder would meet.

use std::ops::Range;
use std::path::Path;

use crate::host::paths::slashed;
use crate::policy::Hit;
use crate::programs::Selection;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Whole folders where a rule matches them, and noise too.
    Search,
    /// Each file that may not be read, by itself.
    Secrets,
}

/// A program's walk of one real folder.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub root: &'a Path,
    pub selection: &'a Selection,
    pub purpose: Purpose,
    /// Whoever searches inside noise by name wants to see it.
    pub leaves_out_noise: bool,
}

/// Something to leave out.
#[derive(Debug, Clone)]
pub struct Found {
    /// Its path from the root of the sweep, with forward slashes.
    pub inside: String,
    pub is_folder: bool,
    pub hit: Hit,
    /// False for noise that holds no secret.
    pub is_required: bool,
}

/// Names to leave out at any depth, because some folders were not looked at.
#[derive(Debug, Clone)]
pub struct NamePattern {
    pub glob: String,
    pub folders_only: bool,
    pub hit: Hit,
}

#[derive(Default)]
pub struct Reached {
    pub found: Vec<Found>,
    pub patterns: Vec<NamePattern>,
    /// Whether the ordinary entries are only those around the ones that [`Found::is_placed`].
    pub is_partial: bool,
    /// What else the sweep reaches, which leaving out must not catch.
    ordinary: Vec<(Range<usize>, bool)>,
    ordinary_text: Vec<u8>,
}

impl Sweep<'_> {
    /// A path's bytes below the root.
    pub fn inside(&self, path: &Path) -> Vec<u8> {
        let inside = &slashed(path)[self.root.as_os_str().len()..];
        inside.strip_prefix(b"/").unwrap_or(inside).to_vec()
    }

    pub fn found(&self, path: &Path, is_folder: bool, hit: Hit, is_required: bool) -> Found {
        let inside = String::from_utf8_lossy(&self.inside(path)).into_owned();
        Found { inside, is_folder, hit, is_required }
    }
}

impl Found {
    /// Whether it is left out for where it is, so that its name alone may be ordinary elsewhere.
    pub fn is_placed(&self) -> bool {
        let name = self.inside.rsplit('/').next().unwrap_or(&self.inside);
        let rule = &self.hit.rule;
        rule.anchored
            || !crate::host::glob::matches_path(rule.glob.as_bytes(), name.as_bytes(), true)
    }
}

impl Reached {
    /// Each path from the root, and whether it is a folder.
    pub fn ordinary(&self) -> impl Iterator<Item = (&[u8], bool)> {
        let entries = self.ordinary.iter();
        entries.map(|(range, is_folder)| (&self.ordinary_text[range.clone()], *is_folder))
    }

    pub(super) fn add_ordinary(&mut self, inside: &[u8], is_folder: bool) {
        let start = self.ordinary_text.len();
        self.ordinary_text.extend_from_slice(inside);
        self.ordinary.push((start..self.ordinary_text.len(), is_folder));
    }

    /// Leaves out a folder that was taken for an ordinary one.
    pub(super) fn close(&mut self, folder: Found) {
        let is_other = |(range, _): &(Range<usize>, bool)| {
            String::from_utf8_lossy(&self.ordinary_text[range.clone()]) != folder.inside
        };
        self.ordinary.retain(is_other);
        self.found.push(folder);
    }

    /// Each rule at work, and whether leaving out is required for it.
    pub fn hits(&self) -> impl Iterator<Item = (&Hit, bool)> {
        let found = self.found.iter().map(|found| (&found.hit, found.is_required));
        found.chain(self.patterns.iter().map(|pattern| (&pattern.hit, true)))
    }
}
