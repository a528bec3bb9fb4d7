//! A marker never replaces a real value.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::call::Change;
use super::refusal::{Judged, Refusal};
use crate::host::{decode_text, files};
use crate::secrets::MARKER_PREFIX;
use crate::shell::SimpleCommand;

const LARGEST_SEARCHED: usize = 64 << 20;
/// Programs that only look for what they are given.
const SEARCHERS: [&str; 10] =
    ["grep", "egrep", "fgrep", "zgrep", "ugrep", "rg", "ag", "ack", "findstr", "select-string"];
/// These do so too, as long as their output goes into no file.
const FILTERS: [&str; 4] = ["awk", "gawk", "sed", "jq"];

/// Each whole marker in a text.
fn markers(text: &str) -> impl Iterator<Item = &str> {
    memchr::memmem::find_iter(text.as_bytes(), MARKER_PREFIX)
        .scan(0, |searched_to, start| {
            // Many starts on one long line share its end, which is looked for once.
            if *searched_to <= start {
                let length = memchr::memchr2(b']', b'\n', &text.as_bytes()[start..])?;
                *searched_to = start + length;
            }
            Some(&text[start..=*searched_to])
        })
        .filter(|marker| marker.ends_with(']'))
}

pub(super) fn has_marker(text: &str) -> bool {
    markers(text).next().is_some()
}

/// A marker that the file holds already is text, as in a page about readignore. Any other came
/// from the mask, and a tool that matches loosely would put it over the real value.
pub(super) fn check_change(path: &Path, change: &Change) -> Judged {
    let texts = match change {
        Change::Content(text)
        | Change::Insert(text)
        | Change::Append(text)
        | Change::AppendLines(text) => vec![text],
        Change::Replace(pairs) => pairs.iter().map(|(_, new)| new).collect(),
    };
    if !texts.iter().any(|text| has_marker(text)) {
        return Ok(());
    }
    if let Ok(Some(bytes)) = files::read(path, LARGEST_SEARCHED) {
        let old = decode_text(&bytes);
        let known: FxHashSet<_> = markers(&old).collect();
        if texts.iter().flat_map(|text| markers(text)).all(|marker| known.contains(marker)) {
            return Ok(());
        }
    }
    Err(Refusal::Marker(Some(path.to_owned())))
}

/// Any program may store what it is given, so a command may hold markers only to search for them.
pub(super) fn check_command(text: &str, commands: &[SimpleCommand], writes: bool) -> Judged {
    let count = |words: &[String]| words.iter().map(|word| markers(word).count()).sum::<usize>();
    let (mut explained, mut seen) = (0, FxHashSet::default());
    for command in commands {
        let first_marker = command.expanded.iter().position(|word| has_marker(word));
        let is_harmless = match first_marker {
            Some(at) => searches(&command.expanded[..=at], writes),
            // A variable is judged where it is used, unless a program inherits it.
            None => command.expanded.is_empty() || count(&command.assignments) == 0,
        };
        if !is_harmless {
            return Err(Refusal::Marker(None));
        }
        if seen.insert((&command.assignments, &command.typed)) {
            explained += count(&command.assignments) + count(&command.typed);
        }
    }
    // What is left stands in a heredoc or in other input.
    if markers(text).count() > explained { Err(Refusal::Marker(None)) } else { Ok(()) }
}

/// `words` end with the first that holds a marker. Earlier ones may be a wrapper's, as for `xargs`.
fn searches(words: &[String], writes: bool) -> bool {
    let names: Vec<_> = words
        .iter()
        .map(|word| word.rsplit('/').next().unwrap_or(word).to_ascii_lowercase())
        .collect();
    let has = |listed: &[&str]| names.iter().any(|name| listed.contains(&name.as_str()));
    // The commands in a shell's script are judged by themselves.
    let is_script = has(&["sh", "bash", "zsh"]) && words.iter().any(|word| word.ends_with('c'));
    has(&SEARCHERS) || has(&["git"]) && has(&["log"]) || has(&FILTERS) && !writes || is_script
}

pub(super) fn check_text(text: &str) -> Judged {
    if has_marker(text) { Err(Refusal::Marker(None)) } else { Ok(()) }
}
