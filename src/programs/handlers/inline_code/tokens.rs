//! Splits code in any of the usual scripting languages into strings, names and punctuation.

use crate::shell::escapes::unescape;

/// Stands on both sides of a variable's name inside a string. Nothing between them is unknown text.
pub const HOLE: char = '\u{1}';

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Token<'a> {
    Text(String),
    /// In backquotes: a command in Perl, Ruby and PHP, and a string in JavaScript.
    Backquoted(String),
    Name(&'a str),
    Mark(char),
}

use Token::{Backquoted, Mark, Name, Text};

pub fn hole(name: &str) -> String {
    format!("{HOLE}{name}{HOLE}")
}

/// The code inside strings comes after the rest.
pub fn tokens(code: &str) -> impl Iterator<Item = Token<'_>> {
    let (mut rest, mut embedded) = (code, Vec::new());
    std::iter::from_fn(move || {
        next_token(&mut rest, &mut embedded).or_else(|| {
            rest = embedded.pop()?;
            Some(Mark('\n'))
        })
    })
}

fn next_token<'a>(rest: &mut &'a str, embedded: &mut Vec<&'a str>) -> Option<Token<'a>> {
    loop {
        let text = rest.trim_start_matches([' ', '\t', '\r', '$']);
        let first = text.chars().next()?;
        let word =
            &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())];
        let after = &text[word.len()..];
        let is_prefix = word.len() <= 2 && word.chars().all(|c| "rbfuRBF".contains(c));
        let string = match (word, after.chars().next()) {
            (_, Some(quote @ ('\'' | '"' | '`'))) if is_prefix => {
                let is_triple = after.chars().take(3).filter(|&c| c == quote).count() == 3;
                quoted(after, &after[..if is_triple { 3 } else { 1 }], is_triple || quote == '`')
                    .map(|found| (found, quote == '`'))
            }
            // Perl's and Ruby's other quotes.
            ("q" | "qq" | "qx", Some(opening @ ('(' | '{'))) => {
                quoted(after, if opening == '(' { ")" } else { "}" }, false)
                    .map(|found| (found, word == "qx"))
            }
            _ => None,
        };
        let (token, length) = match string {
            Some(((body, length), is_backquoted)) => {
                let value = with_holes(body, word.contains(['f', 'F']), embedded);
                (
                    Some(if is_backquoted { Backquoted(value) } else { Text(value) }),
                    word.len() + length,
                )
            }
            None if first == '#' && !rest.starts_with('$') || text.starts_with("// ") => {
                (None, text.find('\n').unwrap_or(text.len()))
            }
            None if word.is_empty() => (Some(Mark(first)), first.len_utf8()),
            None => (Some(Name(word)), word.len()),
        };
        *rest = &text[length..];
        if token.is_some() {
            return token;
        }
    }
}

/// A string's body and whole length. `None` for a quote that is not closed on its line, such as one
/// in a regular expression.
fn quoted<'a>(text: &'a str, closing: &str, spans_lines: bool) -> Option<(&'a str, usize)> {
    let body = &text[closing.len()..];
    let mut characters = body.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '\n' if !spans_lines => return None,
            _ if body[at..].starts_with(closing) => {
                return Some((&body[..at], at + 2 * closing.len()));
            }
            _ => {}
        }
    }
    None
}

/// Turns an f-string's `{...}`, and another string's `${...}` or `#{...}`, into holes.
fn with_holes<'a>(body: &'a str, is_formatted: bool, embedded: &mut Vec<&'a str>) -> String {
    let mut parts = body.split('{');
    let mut value = unescape(parts.next().unwrap_or_default());
    for part in parts {
        let starts_hole = is_formatted || value.ends_with(['$', '#']);
        let (true, Some((code, after))) = (starts_hole, part.split_once('}')) else {
            value.extend(["{", &unescape(part)]);
            continue;
        };
        value.truncate(value.len() - usize::from(!is_formatted));
        let is_here = code.ends_with("cwd()") || code == "__dirname";
        value.extend([if is_here { ".".to_owned() } else { hole(code) }, unescape(after)]);
        if code.contains('(') {
            embedded.push(code);
        }
    }
    value
}
