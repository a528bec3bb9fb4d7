//! One policy file with its includes, and what it says about a path.

use std::ops::Range;
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::sync::Arc;

use super::patterns::{Pattern, Patterns};
use super::rule::{Rule, Section};
use super::tracked::Tracked;
use crate::host::glob::matches_path;
use crate::host::paths::{below, slashed};
use crate::host::unicode::folded;

/// The lists in each of which the last match wins: the sections, and the noise before any header.
pub(super) const LISTS: [Section; 7] = [
    Section::Read,
    Section::Use,
    Section::Mask,
    Section::Edit,
    Section::Delete,
    Section::Hide,
    Section::Hide,
];
pub(super) const NOISE: usize = 6;

/// For each list, the position of the pattern that excludes a path.
pub(super) type Exclusions = [Option<u32>; LISTS.len()];

#[derive(Debug)]
pub struct PolicyFile {
    pub path: PathBuf,
    /// The folder that its patterns are relative to.
    pub base: Arc<Path>,
    pub includes: Vec<PathBuf>,
    pub ignore_case: bool,
    /// Whether it is the user's or the system's, and so applies in every folder.
    pub is_global: bool,
    /// The file itself, then its includes.
    pub(super) sources: Vec<Source>,
    /// `base`, then the folders that `~/` and `../` rules start from.
    pub(super) bases: Vec<Arc<Path>>,
    pub(super) patterns: Patterns<Origin>,
    /// Set for the starter alone, under which the files that git tracks count as `[mask]`.
    pub(super) tracked: Option<Tracked>,
}

/// Where a rule that names a place outside the project can match.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The rule's path up to its first wildcard.
    pub path: PathBuf,
    /// How many names may follow. `None` after `**`.
    pub depth: Option<usize>,
}

#[derive(Debug, PartialEq, Hash)]
pub(super) struct Source {
    pub name: Arc<Path>,
    pub text: Arc<str>,
}

#[derive(Debug, Clone)]
pub(super) struct Origin {
    pub list: u8,
    pub base: u16,
    pub source: u16,
    pub line: u32,
    pub text: Range<u32>,
}

/// Two files are equal if they were read from the same texts in the same places.
impl PartialEq for PolicyFile {
    fn eq(&self, other: &Self) -> bool {
        self.base == other.base && self.sources == other.sources
    }
}

impl PolicyFile {
    /// Whether it is the built-in starter, in a project that has no policy. No file is at `path`.
    pub fn is_starter(&self) -> bool {
        self.tracked.is_some()
    }

    /// In the order in which they stand.
    pub fn rules(&self) -> impl Iterator<Item = Rule> {
        (0..self.patterns.list().len() as u32).map(|position| self.rule(position))
    }

    /// The rule by which this file alone matches an absolute path or a folder above it.
    pub fn matching(&self, path: &Path, is_folder: bool, section: Section) -> Option<Rule> {
        let exclusions = self.exclusions_from_top(path, is_folder);
        self.rule_in(&exclusions, section)
    }

    pub(super) fn exclusions_from_top(&self, path: &Path, is_folder: bool) -> Exclusions {
        let path = slashed(path);
        let folders = memchr::memchr_iter(b'/', &path).filter(|&end| end > 0);
        let inherited = folders
            .fold(Exclusions::default(), |above, end| self.exclusions(&path[..end], true, above));
        self.exclusions(&path, is_folder, inherited)
    }

    /// Adds what matches this very path to what excludes its folder, which nothing re-allows.
    pub(super) fn exclusions(
        &self,
        path: &[u8],
        is_folder: bool,
        mut inherited: Exclusions,
    ) -> Exclusions {
        let path = &*folded(path, self.ignore_case);
        let within = |base: &Path| self.below(path, base);
        let inside = within(&self.base);
        let searched = if self.reaches_outside() { Some(path) } else { inside };
        let Some(searched) = searched else { return inherited };
        let relative = |pattern: &Pattern<Origin>| match pattern.tag.base {
            // `!*.pub` also makes an exception to `~/.ssh/*`.
            0 if pattern.negated && !pattern.anchored => Some(searched),
            0 => inside,
            other => within(&self.bases[usize::from(other)]),
        };
        let mut last = Exclusions::default();
        self.patterns.find(searched, is_folder, relative, |position, pattern| {
            for list in lists_of(pattern) {
                last[list] = last[list].max(Some(position as u32));
            }
        });
        for (excluded, last) in inherited.iter_mut().zip(last) {
            *excluded = excluded
                .or(last.filter(|&position| !self.patterns.list()[position as usize].negated));
        }
        inherited
    }

    /// The part of a [`folded`] path below one of the bases.
    fn below<'p>(&self, path: &'p [u8], base: &Path) -> Option<&'p [u8]> {
        below(path, &folded(&slashed(base), self.ignore_case), self.ignore_case)
    }

    pub(super) fn rule_in(&self, exclusions: &Exclusions, section: Section) -> Option<Rule> {
        let mut positions = LISTS.iter().zip(exclusions).filter(|(list, _)| **list == section);
        let position = positions.find_map(|(_, position)| *position)?;
        Some(Rule { section, ..self.rule(position) })
    }

    /// As [`Self::exclusions`], for a verdict on the path itself.
    pub(super) fn verdict(&self, path: &[u8], is_folder: bool, above: Exclusions) -> Exclusions {
        let exclusions = self.exclusions(path, is_folder, above);
        let unreadable = Section::UNREADABLE.into_iter().find_map(|it| exclusions[it as usize]);
        let Some((tracked, position)) = self.tracked.as_ref().zip(unreadable) else {
            return exclusions;
        };
        if !tracked.holds(path) {
            return exclusions;
        }
        // A folder with tracked files is open, and each file in it is judged by itself.
        let mut masked = Exclusions::default();
        if !is_folder {
            masked[Section::Mask as usize] = Some(position);
        }
        masked
    }

    pub(super) fn reaches_outside(&self) -> bool {
        self.bases.len() > 1
    }

    pub(super) fn rule(&self, position: u32) -> Rule {
        let pattern = &self.patterns.list()[position as usize];
        let Origin { list, base, source, line, ref text } = pattern.tag;
        let source = &self.sources[usize::from(source)];
        Rule {
            section: LISTS[usize::from(list)],
            text: source.text[text.start as usize..text.end as usize].to_owned(),
            file: source.name.clone(),
            line,
            negated: pattern.negated,
            glob: self.patterns.glob(pattern).to_owned(),
            base: self.bases[usize::from(base)].clone(),
            anchored: pattern.anchored,
            folders_only: pattern.folders_only,
            classified: usize::from(list) == NOISE,
        }
    }

    /// Whether an anchored rule spells out a path through this folder.
    pub fn names_something_below(&self, folder: &Path) -> bool {
        let folder = slashed(folder);
        let folder = folded(&folder, self.ignore_case);
        self.patterns.list().iter().filter(|pattern| pattern.anchored && !pattern.negated).any(
            |pattern| {
                let glob = self.patterns.glob(pattern).as_bytes();
                self.below(&folder, &self.bases[usize::from(pattern.tag.base)])
                    .is_some_and(|relative| below(glob, relative, self.ignore_case).is_some())
            },
        )
    }

    /// Whether a rule other than `[hide]` has this folder as a step on its way, as
    /// `**/config/*.key` has every `config`.
    pub(super) fn leads_through(&self, folder: &[u8]) -> bool {
        let folder = folded(folder, self.ignore_case);
        self.protecting_paths().any(|pattern| {
            let base = &self.bases[usize::from(pattern.tag.base)];
            let Some(relative) = self.below(&folder, base) else { return false };
            let glob = self.patterns.glob(pattern).as_bytes();
            let mut ways = memchr::memchr_iter(b'/', glob).map(|end| &glob[..end]);
            ways.any(|way| !way.ends_with(b"**") && matches_path(way, relative, self.ignore_case))
        })
    }

    /// The places outside the project that rules name.
    pub(super) fn places(&self) -> Vec<Place> {
        let mut places = Vec::new();
        for pattern in self.protecting_paths() {
            if !self.is_global && pattern.tag.base == 0 {
                continue;
            }
            let mut names = self.patterns.glob(pattern).split('/').peekable();
            let mut path = self.bases[usize::from(pattern.tag.base)].to_path_buf();
            while let Some(name) = names.next_if(|name| !name.contains(['*', '?', '[', '\\'])) {
                path.push(name);
                // Without its root, `C:` is that drive's working folder.
                if !path.has_root() {
                    path.push(MAIN_SEPARATOR_STR);
                }
            }
            let depth = names.try_fold(0, |depth, name| (name != "**").then_some(depth + 1));
            if path.parent().is_some() {
                places.push(Place { path, depth });
            }
        }
        places
    }

    pub(super) fn hides_noise(&self) -> bool {
        self.patterns.list().iter().any(is_noise)
    }

    /// The patterns that protect something by its path, and not by its name alone.
    fn protecting_paths(&self) -> impl Iterator<Item = &Pattern<Origin>> {
        self.patterns.list().iter().filter(|it| it.anchored && !it.negated && !is_noise(it))
    }
}

fn is_noise(pattern: &Pattern<Origin>) -> bool {
    LISTS[usize::from(pattern.tag.list)] == Section::Hide
}

/// The lists that a pattern acts in. The noise was written as part of `[read]`, so shares its `!`.
pub(super) fn lists_of(pattern: &Pattern<Origin>) -> impl Iterator<Item = usize> {
    let list = usize::from(pattern.tag.list);
    [list].into_iter().chain((pattern.negated && list == Section::Read as usize).then_some(NOISE))
}
