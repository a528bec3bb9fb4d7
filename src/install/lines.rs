//! Adds whole lines to a text in such a way that removing them gives back the same bytes.

use std::ops::Range;

pub const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The line ending that a text uses first.
pub fn ending(text: &str) -> &'static str {
    if text.find('\n').is_some_and(|end| text[..end].ends_with('\r')) { "\r\n" } else { "\n" }
}

/// The number, from 1, of the line that holds an offset.
pub fn number(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

/// The line that holds an offset, without its ending.
pub fn around(text: &str, offset: usize) -> Range<usize> {
    let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[offset..].find(['\r', '\n']).map_or(text.len(), |length| offset + length);
    start..end
}

/// Appends lines. A text that had no final line ending still has none.
pub fn append(text: &mut String, block: &str) {
    let ending = ending(text);
    let block = block.replace('\n', ending);
    let is_unfinished = !text.is_empty() && !text.ends_with('\n');
    text.extend(if is_unfinished { [ending, &block] } else { [&block, ending] });
}

/// Removes lines with one line ending: the one after them or, at the text's end, the one before.
pub fn remove(text: &mut String, lines: Range<usize>) {
    let endings = ["\r\n", "\n"].into_iter();
    let after = endings.clone().find(|ending| text[lines.end..].starts_with(ending));
    let before = endings
        .clone()
        .find(|ending| lines.end == text.len() && text[..lines.start].ends_with(ending));
    text.replace_range(
        lines.start - before.map_or(0, str::len)..lines.end + after.map_or(0, str::len),
        "",
    );
}
