//! Whether a search would show anything of the protected files that it opens.
//!
//! Some agents' search tools can neither leave files out nor have their result filtered. Refusing
//! each search that opens a protected file would refuse nearly all.

use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::RegexBuilder;

use crate::guard::reach::found::Reached;
use crate::host::{decode_text, files};

const MOST_ENTRIES: usize = 500;
const MOST_BYTES: usize = 256 << 10;

/// True in doubt. A pattern counts both as plain text and as a regular expression, in any case.
pub fn may_match(patterns: &[String], root: &Path, reach: &Reached) -> bool {
    let found = reach.found.iter().filter(|found| found.is_required);
    match texts_below(found.map(|found| root.join(&found.inside)).collect()) {
        Some(texts) if reach.patterns.is_empty() => {
            texts.iter().any(|text| patterns.iter().any(|pattern| is_match(pattern, text)))
        }
        _ => true,
    }
}

/// The texts of these files and of all in these folders, unless they are too many to look through.
fn texts_below(mut pending: Vec<PathBuf>) -> Option<Vec<String>> {
    let (mut texts, mut bytes_left) = (Vec::new(), MOST_BYTES);
    for _ in 0..MOST_ENTRIES {
        let Some(path) = pending.pop() else { return Some(texts) };
        if path.is_dir() {
            for entry in fs::read_dir(&path).ok()? {
                pending.push(entry.ok()?.path());
            }
        } else if path.is_file() {
            let bytes = files::read(&path, bytes_left).ok()??;
            bytes_left = bytes_left.checked_sub(bytes.len())?;
            texts.push(decode_text(&bytes).into_owned());
        }
    }
    None
}

fn is_match(pattern: &str, text: &str) -> bool {
    // This engine knows letter case and classes such as `\w` in ASCII only.
    let needs_unicode = !text.is_ascii() && (!pattern.is_ascii() || pattern.contains(r"\w"));
    if needs_unicode || text.to_lowercase().contains(&pattern.to_lowercase()) {
        return true;
    }
    let mut builder = RegexBuilder::new(pattern);
    builder.case_insensitive(true).multi_line(true).crlf(true).dot_matches_new_line(true);
    match builder.build() {
        Ok(regex) => regex.is_match(text),
        // Plain text such as `main(` is no expression for any engine, but a look-around may be.
        Err(_) => pattern.contains(['\\', '?', '|', '[', '{', '*', '+']),
    }
}
