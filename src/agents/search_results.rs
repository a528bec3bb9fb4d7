//! Takes protected files out of what a search tool printed.
//!
//! Counts are rebuilt too, since they would tell whether a protected file matched.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::judge::Judge;

/// No path is longer, so no more of a line need be tried as one.
const LONGEST_PATH: usize = 4096;

/// Filters lines such as `PATH:12:TEXT`, `PATH-13-TEXT` or `PATH`, where the path starts from one of
/// `roots` or the working folder.
pub fn by_line(judge: &Judge, roots: &[String], result: &str) -> String {
    let roots = roots.iter().map(|root| folder_named(judge, root));
    let bases: Vec<PathBuf> = roots.chain([judge.cwd().to_owned()]).collect();
    judge.filtering(|withholds| {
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
                    files.map(|file| withholds(&file)).next()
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
    })
}

/// The folder that a search tool takes this argument to mean.
pub fn folder_named(judge: &Judge, typed: &str) -> PathBuf {
    let typed = typed.trim();
    let typed = typed.strip_prefix("file://").unwrap_or(typed);
    let as_typed = match Path::new(typed).strip_prefix("~") {
        Ok(rest) => judge.places().home.join(rest),
        Err(_) => judge.cwd().join(typed),
    };
    match typed.strip_prefix('@') {
        Some(rest) if !as_typed.exists() => judge.cwd().join(rest),
        _ => as_typed,
    }
}

/// A result that gives each file a heading, with its matches below.
pub struct Blocks {
    /// The path in a heading, or `None` for any other line.
    pub heading: fn(&str) -> Option<&str>,
    /// Whether a line holds a match, as opposed to its context.
    pub is_match: fn(&str) -> bool,
}

impl Blocks {
    /// Filters a result whose paths start from `base`. `None` if it has no block to drop.
    pub fn filter(&self, judge: &Judge, base: &Path, result: &str) -> Option<String> {
        judge.filtering(|withholds| {
            let mut kept = String::new();
            let (mut is_kept, mut has_dropped) = (None, false);
            for line in result.split_inclusive('\n') {
                if let Some(path) = (self.heading)(line.trim_end()) {
                    is_kept = Some(!withholds(&base.join(path)));
                }
                has_dropped |= is_kept == Some(false);
                if is_kept == Some(true) {
                    kept.push_str(line);
                }
            }
            has_dropped.then(|| self.counted(&kept))
        })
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
