//! Finds names with values in text of no known grammar: source code, XML, notes, broken files,
//! comments and connection strings.

use super::document::{Content, Document, Format, Scalar};
use super::pem;
use super::syntax::{before_comment, range_in};

/// A name and the value that seems to belong to it.
pub struct Pair<'a> {
    pub name: &'a str,
    pub value: &'a str,
    /// Whether the value is quoted or fills the rest of its line, and so is no word of a sentence.
    pub is_delimited: bool,
    pub is_quoted: bool,
}

impl Pair<'_> {
    /// Where the name ends in the text that the pair was taken from.
    pub fn name_end(&self, text: &str) -> usize {
        range_in(text, self.name).end
    }
}

pub(super) fn read(text: &str, document: &mut Document) {
    let is_code = document.format == Format::Code;
    for pair in pem::surroundings(text).flat_map(str::lines).flat_map(pairs) {
        if pair.is_quoted || pair.is_delimited && !is_code {
            document.add(None, Some(pair.name), Content::Scalar(Scalar::new(pair.value)));
        }
    }
}

fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.')
}

/// The pairs on one line: `a=b`, `a: b`, `'a' => 'b'`, `('a', 'b')` and `<a>b</a>`.
pub fn pairs(line: &str) -> impl Iterator<Item = Pair<'_>> {
    let mut rest = line.trim().trim_start_matches("export ");
    let mut is_first = true;
    std::iter::from_fn(move || {
        loop {
            let from_name = &rest[rest.find(|c: char| c.is_ascii_alphabetic())?..];
            let is_tag = rest[..rest.len() - from_name.len()].ends_with('<');
            rest = from_name.trim_start_matches(is_name_part);
            let name = &from_name[..from_name.len() - rest.len()];
            let starts_line = is_first;
            is_first &= rest.starts_with(':') && !rest.starts_with("://");
            if is_tag && let Some(inside) = rest.strip_prefix('>') {
                let value = inside.split('<').next().unwrap_or_default().trim();
                return Some(Pair { name, value, is_delimited: true, is_quoted: true });
            }
            if let Some(pair) = value_after(name, &mut rest, starts_line) {
                is_first = false;
                return Some(pair);
            }
        }
    })
}

/// Reads the separator and value at the start of `rest`, and moves past them.
fn value_after<'a>(name: &'a str, rest: &mut &'a str, starts_line: bool) -> Option<Pair<'a>> {
    let name_is_quoted = rest.starts_with(['"', '\'']);
    let separator = rest.trim_start_matches(['"', '\'', ']']).trim_start();
    let marks: &[&str] = match name_is_quoted {
        // In `['password', 'email']`, the second is no value.
        true if name.contains(char::is_lowercase) => &["=>", "=", ":", "value="],
        true => &["=>", "=", ":", ",", "value="],
        false => &["=>", ":=", "=", ":"],
    };
    let after = marks.iter().find_map(|mark| separator.strip_prefix(mark))?;
    // In `Db:Password = x` and `$env:TOKEN="x"`, the name goes on.
    let next = after.trim_start_matches(is_name_part);
    let is_prefix = separator.starts_with(':')
        && next.len() < after.len()
        && [" = ", "=\"", "='"].iter().any(|mark| next.starts_with(mark));
    if after.starts_with("//") || is_prefix {
        return None;
    }
    let after = after.trim_start();
    if let Some(quote) = after.chars().next().filter(|c| matches!(c, '"' | '\'' | '`')) {
        let inside = &after[1..];
        let close =
            inside.match_indices(quote).map(|(at, _)| at).find(|at| !inside[..*at].ends_with('\\'));
        let value = &inside[..close.unwrap_or(inside.len())];
        // In `key="Password" value="x"`, the first value is the second's name.
        if !inside[value.len()..].trim_start_matches([quote, ' ']).starts_with("value=") {
            *rest = &inside[value.len()..];
        }
        return Some(Pair { name, value, is_delimited: true, is_quoted: true });
    }
    if separator.starts_with(',') || after.starts_with(['{', '[']) {
        return None;
    }
    let value = after.split([' ', '\t', ';', ',', '"', '\'']).next().unwrap_or_default();
    *rest = &after[value.len()..];
    let is_delimited = starts_line && before_comment(rest, &['#']).is_empty();
    Some(Pair { name, value, is_delimited, is_quoted: false })
}
