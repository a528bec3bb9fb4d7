//! Splits Terraform, Python and PHP into words, strings, marks and comments.

use std::ops::Range;

use super::document::{Format, Scalar};
use super::syntax::range_in;

pub(super) enum Lexeme<'a> {
    Word(&'a str),
    /// A string, and how it is written with its quotes.
    Text(Scalar, &'a str),
    Comment(&'a str),
    Mark(&'a str),
    /// The end of a statement. In Python, an indented line belongs to the statement above it.
    End,
}

impl Lexeme<'_> {
    pub(super) fn text(&self) -> &str {
        match self {
            Self::Word(text) | Self::Mark(text) | Self::Comment(text) => text,
            Self::Text(scalar, _) => &scalar.text,
            Self::End => "",
        }
    }
}

/// Each comment, as `None`, and each string with its quotes, in order. None if a string is never
/// closed.
pub fn strings_and_comments(
    text: &str,
    format: Format,
) -> Option<Vec<(Range<usize>, Option<Scalar>)>> {
    let (lexemes, None) = lexemes(text, format) else { return None };
    let locate = |lexeme| match lexeme {
        Lexeme::Text(scalar, written) => Some((range_in(text, written), Some(scalar))),
        Lexeme::Comment(comment) => Some((range_in(text, comment), None)),
        _ => None,
    };
    Some(lexemes.into_iter().filter_map(locate).collect())
}

/// The lexemes, and the line of a string that is never closed.
pub(super) fn lexemes(text: &str, format: Format) -> (Vec<Lexeme<'_>>, Option<usize>) {
    let (mut lexemes, mut rest) = (Vec::new(), text);
    let is_word = |c: char| c.is_alphanumeric() || "_.$-".contains(c);
    while let Some(first) = rest.chars().next() {
        let has_slash_comments = format != Format::Python;
        if first == '#' || has_slash_comments && rest.starts_with("//") {
            let (comment, after) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
            lexemes.push(Lexeme::Comment(comment));
            rest = after;
        } else if has_slash_comments && rest.starts_with("/*") {
            let (comment, after) =
                rest.split_at(rest[2..].find("*/").map_or(rest.len(), |at| at + 4));
            lexemes.push(Lexeme::Comment(comment));
            rest = after;
        } else if let Some(after) = rest.strip_prefix("<?php") {
            rest = after;
        } else if first == ';' || first == '\n' && ends_statement(&rest[1..], format) {
            lexemes.push(Lexeme::End);
            rest = &rest[1..];
        } else if first.is_whitespace() || matches!(first, '\u{feff}' | '\\') {
            rest = &rest[first.len_utf8()..];
        } else if let Some(string) = string_at(rest, format) {
            let Some((scalar, after)) = string else {
                let line = 1 + text[..text.len() - rest.len()].matches('\n').count();
                return (lexemes, Some(line));
            };
            lexemes.push(Lexeme::Text(scalar, &rest[..rest.len() - after.len()]));
            rest = after;
        } else if is_word(first) {
            let after = rest.trim_start_matches(is_word);
            lexemes.push(Lexeme::Word(&rest[..rest.len() - after.len()]));
            rest = after;
        } else {
            let is_double = ["=>", "==", "::"].iter().any(|mark| rest.starts_with(mark));
            let (mark, after) = rest.split_at(if is_double { 2 } else { first.len_utf8() });
            lexemes.push(Lexeme::Mark(mark));
            rest = after;
        }
    }
    (lexemes, None)
}

fn ends_statement(next_line: &str, format: Format) -> bool {
    match format {
        Format::Php => false,
        Format::Python => !next_line.starts_with([' ', '\t', '\r', '\n', '#', ')', ']', '}']),
        _ => true,
    }
}

/// None if no string starts here, and `Some(None)` if one does and never ends.
fn string_at(text: &str, format: Format) -> Option<Option<(Scalar, &str)>> {
    if let (Some(after), Format::Hcl | Format::Php) = (text.strip_prefix("<<"), format) {
        let (tag, body) = after.trim_start_matches(['<', '-']).split_once('\n')?;
        let tag = tag.trim().trim_matches(['"', '\'']);
        let is_tag = !tag.is_empty() && tag.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        return is_tag.then(|| here_document(body, tag));
    }
    let is_prefixed = format == Format::Python && text.starts_with(['r', 'b', 'f', 'u']);
    let from_quote = &text[usize::from(is_prefixed)..];
    let quotes: &[&str] =
        if format == Format::Python { &["\"\"\"", "'''", "\"", "'"] } else { &["\"", "'"] };
    let quote = quotes.iter().find(|quote| from_quote.starts_with(**quote))?;
    let keeps_escapes = text.starts_with('r') || format == Format::Php && *quote == "'";
    let may_span_lines = quote.len() == 3 || format == Format::Php;
    Some(quoted(&from_quote[quote.len()..], quote, keeps_escapes, may_span_lines))
}

fn here_document<'a>(body: &'a str, tag: &str) -> Option<(Scalar, &'a str)> {
    let mut length = 0;
    for line in body.split_inclusive('\n') {
        if line.trim().trim_end_matches([';', ',', ')']) == tag {
            return Some((
                Scalar::new(body[..length].trim_end()),
                body[length..].trim_start().strip_prefix(tag)?,
            ));
        }
        length += line.len();
    }
    None
}

fn quoted<'a>(
    inside: &'a str,
    quote: &str,
    keeps_escapes: bool,
    may_span_lines: bool,
) -> Option<(Scalar, &'a str)> {
    let (mut meant, mut characters) = (String::new(), inside.char_indices());
    loop {
        let (at, character) = characters.next()?;
        if let Some(after) = inside[at..].strip_prefix(quote) {
            return Some((Scalar::spelled(meant, &inside[..at]), after));
        }
        match character {
            '\n' if !may_span_lines => return None,
            '\\' => match characters.next()?.1 {
                escaped @ ('\\' | '\'' | '"') => meant.push(escaped),
                'n' if !keeps_escapes => meant.push('\n'),
                't' if !keeps_escapes => meant.push('\t'),
                other => meant.extend(['\\', other]),
            },
            _ => meant.push(character),
        }
    }
}
