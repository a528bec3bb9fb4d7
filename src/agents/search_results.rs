//! Takes protected files out of what a search tool printed.
//!
//! Counts are rebuilt too, since they would tell whether a protected file matched.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::failure::Failure;
use super::payload::Fields;
use super::protocol::{SearchFilter, Withholds};
use crate::host::Places;

/// No path is longer, so no more of a line need be tried as one.
const LONGEST_PATH: usize = 4096;

/// Filters lines such as `PATH:12:TEXT`, `PATH-13-TEXT` or `PATH`, where the path starts from one
/// of `bases`.
pub fn by_line(withholds: Withholds, bases: &[PathBuf], result: &str) -> String {
    let mut verdicts: FxHashMap<&str, Option<bool>> = FxHashMap::default();
    let mut kept = Vec::new();
    for line in result.split('\n') {
        // A name may hold `:` and `-`, so each place where one could end is tried on disk.
        let ends = line.match_indices([':', '-']).chain([(line.len(), ":")]);
        let mut is_withheld = false;
        for (end, separator) in ends.take_while(|(end, _)| *end <= LONGEST_PATH) {
            let verdict = *verdicts.entry(&line[..end]).or_insert_with(|| {
                let files =
                    bases.iter().map(|base| base.join(&line[..end])).filter(|path| path.is_file());
                files.map(|file| withholds(&file)).max()
            });
            is_withheld |= verdict == Some(true);
            if is_withheld || (verdict.is_some() && separator == ":") {
                break;
            }
        }
        if !is_withheld {
            kept.push(line);
        }
    }
    kept.join("\n")
}

/// The folder that a search of this path starts from, as agents repair it. `None` if there is none.
pub fn base_of(typed: &str, cwd: &Path, places: &Places) -> Option<PathBuf> {
    let bare = typed.trim().trim_start_matches('@');
    let decoded =
        percent_decode_str(bare.strip_prefix("file://").unwrap_or(bare)).decode_utf8_lossy();
    let paths =
        [typed, bare, &decoded].map(|spelling| match Path::new(spelling).strip_prefix("~") {
            Ok(rest) => places.home.join(rest),
            Err(_) => cwd.join(spelling),
        });
    let path = paths.into_iter().find(|path| path.exists())?;
    if path.is_dir() { Some(path) } else { path.parent().map(Path::to_owned) }
}

/// A search tool that prints as ripgrep does, and takes its folder as `path`.
#[derive(Debug, Clone, Copy)]
pub struct Filtering {
    pub tool: &'static str,
    /// Takes protected files out of a result whose paths start from one of these folders.
    pub drop_files: fn(Withholds, &[PathBuf], &str) -> String,
    pub add_note: Option<fn(&mut Value, &str)>,
}

impl Filtering {
    pub fn filter<'a>(
        self,
        input: &Value,
        cwd: &Path,
        places: &Places,
    ) -> Result<SearchFilter<'a>, Failure> {
        let root = base_of(&input.filled("path")?.unwrap_or_default(), cwd, places);
        let root = root.ok_or(Failure::UnknownSearchFolder)?;
        let bases = [cwd.to_owned(), root.clone()];
        let filter = SearchFilter::new(vec![root], move |output, withholds| {
            if let Value::String(result) = output {
                *result = (self.drop_files)(withholds, &bases, result);
            }
        });
        Ok(SearchFilter { add_note: self.add_note, ..filter })
    }
}

/// As Gemini CLI and its forks print them.
pub const FILE_BLOCKS: Blocks = Blocks {
    heading: |line| line.strip_prefix("File: "),
    is_match: |line| {
        line.strip_prefix('L').is_some_and(|rest| {
            rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(':')
        })
    },
};

/// A result that gives each file a heading, with its matches below.
pub struct Blocks {
    /// The path in a heading, or `None` for any other line.
    pub heading: fn(&str) -> Option<&str>,
    /// Whether a line holds a match, as opposed to its context.
    pub is_match: fn(&str) -> bool,
}

impl Blocks {
    /// Filters the result of a search, where `locate` gives the file that a heading means.
    /// `None` if it has no block to drop.
    pub fn filter(
        &self,
        withholds: Withholds,
        locate: impl Fn(&str) -> PathBuf,
        result: &str,
    ) -> Option<String> {
        let mut kept = String::new();
        let (mut is_kept, mut has_dropped) = (None, false);
        for line in result.split_inclusive('\n') {
            if let Some(path) = (self.heading)(line.trim_end()) {
                is_kept = Some(!withholds(&locate(path)));
            }
            has_dropped |= is_kept == Some(false);
            if is_kept == Some(true) {
                kept.push_str(line);
            }
        }
        has_dropped.then(|| self.counted(&kept))
    }

    /// The blocks of a result under a count of their own.
    pub fn counted(&self, result: &str) -> String {
        let lines = result.lines().skip_while(|line| (self.heading)(line).is_none());
        let blocks: Vec<&str> = lines.collect();
        match blocks.iter().filter(|line| (self.is_match)(line)).count() {
            0 if blocks.is_empty() => "No files found".to_owned(),
            count => format!("Found {count} matches\n{}\n", blocks.join("\n").trim_end()),
        }
    }
}
