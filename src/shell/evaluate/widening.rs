//! Replaces a value that a loop keeps growing by a pattern for all that it may become.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::host::paths::normalize;
use crate::shell::marks::{self, GROWN, NUMBER};
use crate::shell::state::ShellState;
use crate::shell::system::{FileKind, Files};

/// Lets through only so many different words, so that the turns must end.
#[derive(Default)]
pub struct Widening {
    kept: FxHashSet<String>,
    /// The first word that led to each place.
    places: FxHashMap<PathBuf, String>,
    /// For each variable, what its other words have in common.
    outlines: FxHashMap<String, Outline>,
}

/// How some words all start and end.
struct Outline {
    start: Vec<char>,
    /// Backwards.
    end: Vec<char>,
    shortest: usize,
    are_numbers: bool,
}

impl Widening {
    /// Lets a value through as it is, now and later.
    pub fn keep(&mut self, value: &str) {
        self.kept.insert(value.to_owned());
        self.kept.extend(value.split([' ', '\n']).map(str::to_owned));
    }

    /// The value with each new word replaced, unless it leads somewhere new on disk.
    pub fn widened(
        &mut self,
        name: &str,
        value: &str,
        state: &ShellState,
        files: &dyn Files,
    ) -> String {
        if let Some(same) = self.exact(value, state, files) {
            return same;
        }
        let mut widened = String::new();
        for piece in value.split_inclusive([' ', '\n']) {
            let word = piece.trim_end_matches([' ', '\n']);
            let word_now =
                self.exact(word, state, files).unwrap_or_else(|| self.pattern(name, word));
            widened.extend([&word_now, &piece[word.len()..]]);
        }
        widened
    }

    /// The word itself, or an earlier one that leads to the same place.
    fn exact(&mut self, word: &str, state: &ShellState, files: &dyn Files) -> Option<String> {
        if self.kept.contains(word) {
            return Some(word.to_owned());
        }
        let place = normalize(&state.locate(word)?);
        let exists =
            |path: &Path| !matches!(files.kind(path), FileKind::Missing | FileKind::Unknown);
        // As in `p=../$p`, the same name is sought in one folder after another.
        let name = Path::new(word).file_name();
        let is_sought = || {
            place.parent().is_some_and(exists)
                && self.kept.iter().any(|kept| Path::new(kept).file_name() == name)
        };
        if !exists(&place) && !is_sought() {
            return None;
        }
        let first = self.places.entry(place).or_insert_with(|| word.to_owned()).clone();
        self.keep(&first);
        Some(first)
    }

    fn pattern(&mut self, name: &str, word: &str) -> String {
        if word.contains(|c| marks::is_mark(c) && c != GROWN && c != NUMBER) {
            // A secret must stay one.
            let secret =
                [marks::CREDENTIAL, marks::LOADED].into_iter().find(|&mark| word.contains(mark));
            return secret.unwrap_or(marks::UNKNOWN).to_string();
        }
        match self.outlines.entry(name.to_owned()) {
            Entry::Vacant(vacant) => vacant.insert(Outline::of(word)).pattern(),
            Entry::Occupied(mut known) => {
                known.get_mut().add(&Outline::of(word));
                known.get().pattern()
            }
        }
    }
}

impl Outline {
    /// Each turn may shorten the outline by one character, so it starts short.
    const LONGEST_SIDE: usize = 48;

    fn of(word: &str) -> Self {
        let side = |characters: &mut dyn Iterator<Item = char>| {
            characters.take_while(|&c| !marks::is_mark(c)).take(Self::LONGEST_SIDE).collect()
        };
        Self {
            start: side(&mut word.chars()),
            end: side(&mut word.chars().rev()),
            shortest: word.chars().filter(|&c| !marks::is_mark(c)).count(),
            are_numbers: word.chars().all(|c| c.is_ascii_digit() || c == NUMBER),
        }
    }

    fn add(&mut self, other: &Self) {
        for (ours, theirs) in [(&mut self.start, &other.start), (&mut self.end, &other.end)] {
            ours.truncate(ours.iter().zip(theirs).take_while(|(one, other)| one == other).count());
        }
        self.shortest = self.shortest.min(other.shortest);
        self.are_numbers &= other.are_numbers;
    }

    fn pattern(&self) -> String {
        if self.are_numbers {
            return NUMBER.to_string();
        }
        // The two sides may not overlap in the shortest word, so each gets a fair part of it.
        let start = self.start.len().min(self.shortest - self.end.len().min(self.shortest / 2));
        let end = self.end.len().min(self.shortest - start);
        self.start[..start].iter().chain([&GROWN]).chain(self.end[..end].iter().rev()).collect()
    }
}
