//! Quotes and comments, as several formats have them.

use std::ops::Range;

/// Takes off one pair of matching quotes.
pub(super) fn unquoted(text: &str) -> &str {
    ['"', '\'']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(text)
}

/// Cuts off a comment that starts with one of `marks` after white space.
pub(super) fn before_comment<'a>(text: &'a str, marks: &[char]) -> &'a str {
    let mut comments = text.match_indices(marks).map(|(at, _)| &text[..at]);
    comments.find(|before| before.ends_with([' ', '\t'])).unwrap_or(text).trim()
}

/// Where `part`, which is a slice of `text`, stands in it.
pub(crate) fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
