//! What parameter operators do to text, in either shell.

use brush_parser::word::SubstringMatchKind;

use crate::shell::glob;
use crate::shell::marks::{self, CREDENTIAL, LOADED};

/// Patterns are tried at every offset, so longer values count as unknown. No path is longer.
const LONGEST_TRIMMED: usize = 1024;

/// Text that is not wholly known stays as it is, so that its marks go on.
pub fn changed(text: &str, change: impl Fn(&str) -> String) -> String {
    if marks::has_marks(text) {
        text.to_owned()
    } else if text.len() > LONGEST_TRIMMED {
        marks::unknown()
    } else {
        change(text)
    }
}

/// Whether a default is used. What is not known counts as missing, so that the default is judged,
/// unless it may be a secret.
pub fn is_missing(values: &[String], counts_empty: bool) -> bool {
    values.iter().all(|value| {
        value.chars().all(marks::is_mark)
            && (counts_empty || !value.is_empty())
            && !value.contains([LOADED, CREDENTIAL])
    })
}

/// Negative numbers count from the end.
pub fn slice<T>(items: &[T], offset: i64, length: i64) -> &[T] {
    let count = items.len() as i64;
    let start = if offset < 0 { count.saturating_add(offset) } else { offset }.clamp(0, count);
    let end = if length < 0 { count.saturating_add(length) } else { start.saturating_add(length) }
        .clamp(start, count);
    &items[start as usize..end as usize]
}

/// What remains of `text` once a match is cut off one end.
pub fn trim<'a>(text: &'a str, pattern: &str, at_start: bool, is_greedy: bool) -> Option<&'a str> {
    let mut splits = (0..=text.len()).filter_map(|at| text.split_at_checked(at));
    let remainder = |(head, tail): (&'a str, &'a str)| {
        let (cut, kept) = if at_start { (head, tail) } else { (tail, head) };
        glob::matches(pattern, cut, false).then_some(kept)
    };
    if at_start == is_greedy {
        splits.rev().find_map(remainder)
    } else {
        splits.find_map(remainder)
    }
}

pub fn replace(text: &str, pattern: &str, replacement: &str, kind: &SubstringMatchKind) -> String {
    match kind {
        SubstringMatchKind::Prefix => {
            return trim(text, pattern, true, true)
                .map_or(text.to_owned(), |rest| format!("{replacement}{rest}"));
        }
        SubstringMatchKind::Suffix => {
            return trim(text, pattern, false, true)
                .map_or(text.to_owned(), |rest| format!("{rest}{replacement}"));
        }
        SubstringMatchKind::FirstOccurrence | SubstringMatchKind::Anywhere => {}
    }
    let (mut result, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        match trim(rest, pattern, true, true).filter(|after| after.len() < rest.len()) {
            Some(after) if matches!(kind, SubstringMatchKind::FirstOccurrence) => {
                return result + replacement + after;
            }
            Some(after) => (result, rest) = (result + replacement, after),
            None => {
                (result, rest) = (result + &rest[..first.len_utf8()], &rest[first.len_utf8()..])
            }
        }
    }
    result
}
