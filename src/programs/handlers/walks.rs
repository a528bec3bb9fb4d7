//! The files below a program's operands, as it would name them.

use std::path::{Path, PathBuf};

use crate::host::files::Kind;
use crate::host::paths::slashed;
use crate::policy::{Entry, Policy, Step};
use crate::programs::context::Context;
use crate::programs::selection::Selection;
use crate::shell::error::{Error, MOST_WORDS, Result};
use crate::shell::{Arg, ShellState, marks};

/// A starting point.
pub struct StartingPoint {
    /// Empty for the working folder, where no operand is given.
    pub typed: String,
    /// Where it leads, if that is known.
    pub path: Option<PathBuf>,
}

pub fn starting_points<'a>(
    state: &ShellState,
    operands: impl IntoIterator<Item = &'a Arg>,
) -> Vec<StartingPoint> {
    let point =
        |arg: &Arg| StartingPoint { typed: arg.text.clone(), path: state.locate(&arg.text) };
    let mut points: Vec<_> = operands.into_iter().map(point).collect();
    if points.is_empty() {
        points.push(StartingPoint { typed: String::new(), path: state.locate(".") });
    }
    points
}

/// A path below `root` as a program that was given `typed` prints it.
pub fn spelled(typed: &str, root: &Path, path: &Path) -> String {
    let slash = if typed.is_empty() || typed.ends_with('/') { "" } else { "/" };
    let (root, path) = (slashed(root), slashed(path));
    let inside = path.strip_prefix(&*root).unwrap_or(&path);
    let inside = inside.strip_prefix(b"/").unwrap_or(inside);
    [typed, slash, &String::from_utf8_lossy(inside)].concat()
}

/// The selected paths below some starting points for which `keep` holds.
pub fn selected(
    policy: &Policy,
    points: &[StartingPoint],
    selection: &Selection,
    keep: &dyn Fn(&Entry) -> bool,
) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for StartingPoint { typed, path } in points {
        let Some(path) = path else {
            found.push(marks::unknown());
            continue;
        };
        let spellings = policy.spellings(path, true);
        if !spellings.is_folder() {
            found.push(typed.clone());
            continue;
        }
        let root = spellings.resolved();
        let mut selector = selection.below(root);
        policy.walk(root, &mut |entry| {
            // A link is listed, even where it is not followed.
            let is_link = entry.kind == Kind::Link;
            let kind = if is_link && !selection.follows_links { Kind::File } else { entry.kind };
            if !selector.takes(entry.path, kind, entry.depth) {
                return Step::Skip;
            }
            if keep(entry) {
                found.push(spelled(typed, root, entry.path));
            }
            if found.len() > MOST_WORDS { Step::Stop } else { Step::Enter }
        })?;
    }
    if found.len() > MOST_WORDS { Err(Error::TooMany("files")) } else { Ok(found) }
}

pub fn lines(names: impl IntoIterator<Item = String>, ends_in_nul: bool) -> String {
    names.into_iter().map(|name| name + if ends_in_nul { "\0" } else { "\n" }).collect()
}

/// The lines of some files of patterns. A file that cannot be read leaves nothing out.
pub fn patterns_from_files<'a>(
    context: &Context,
    state: &ShellState,
    files: impl IntoIterator<Item = &'a Arg>,
) -> Result<Vec<String>> {
    let mut patterns = Vec::new();
    for file in files {
        let text = context.file_stream(state, &file.text).text(context)?;
        // Some programs take a carriage return for part of the pattern.
        let is_pattern = |line: &&str| !line.is_empty() && !marks::has_marks(line);
        patterns.extend(text.split('\n').filter(is_pattern).map(str::to_owned));
    }
    Ok(patterns)
}
