//! `NAME=value` files, as shells, Compose and the dotenv libraries read them.

use std::borrow::Cow;
use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::document::{Content, Document, Flaw, Format, Scalar};
use super::syntax::{before_comment, range_in};
use super::{loaders, pem};

/// References can double a value on every line.
const MOST_EXPANDED_BYTES: usize = 8 << 20;

/// Looks up a variable that the file itself does not set.
pub type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Reads the variables, with `${NAME}` filled in from earlier lines and then from `environment`.
pub fn parse(text: &str, environment: Environment) -> Document {
    // A carriage return on its own ends a line. Every byte keeps its offset.
    let mut text = Cow::Borrowed(text);
    if text.contains('\r') {
        let parts: Vec<_> = text.split("\r\n").map(|part| part.replace('\r', "\n")).collect();
        text = parts.join("\r\n").into();
    }
    let mut document = Document::new(Format::Dotenv);
    let mut variables =
        Variables { set: FxHashMap::default(), environment, room: MOST_EXPANDED_BYTES };
    let (mut rest, mut line_number) = (&*text, 1);
    while !rest.is_empty() {
        let line = first_line(rest);
        let mut length = line.len();
        let flaw = |cause| Flaw { line: line_number, cause };
        if let Some((name, after)) = assignment(line) {
            let start = line.len() - after.len();
            let value = Value::at(&rest[start..]).unwrap_or_else(|| {
                document.flaws.push(flaw("a quote is not closed"));
                document.unsure_from.get_or_insert(document.nodes.len() + 1);
                let quoted = after.trim();
                Value { written: &quoted[1..], quoted, quote: Some('\''), length: after.len() }
            });
            length = start + value.length;
            if value.quote.is_none() && value.written.ends_with('\\') {
                document.unsure_from.get_or_insert(document.nodes.len() + 1);
            }
            let mut meant = variables.evaluate(&value);
            if meant.contains('\r') {
                meant = meant.replace("\r\n", "\n");
            }
            let mut scalar = Scalar::spelled(meant.clone(), value.written);
            scalar.other_readings = variables.readings(&rest[start..length]);
            scalar.other_readings.retain(|reading| *reading != meant);
            variables.set.insert(name, meant);
            document.add(None, Some(name), Content::Scalar(scalar));
            let entry = &rest[..rest.len().min(length + 1)];
            document.locate(range_in(&text, entry), range_in(&text, value.quoted));
        } else if !is_blank(line) && !is_harmless(line.trim()) {
            document.flaws.push(flaw("this is not NAME=value"));
        }
        line_number += 1 + rest[..length].matches('\n').count();
        rest = rest.get(length + 1..).unwrap_or_default();
    }
    document
}

/// Whether a file with no telling name holds variables, and not a token with `=` in it.
pub(super) fn is_likely(text: &str) -> bool {
    let lines: Vec<&str> = text.lines().filter(|line| !is_blank(line)).take(20).collect();
    let is_variable = |line: &&&str| {
        let Some((name, value)) = assignment(line) else { return false };
        let is_conventional = !name.contains(char::is_lowercase);
        line.contains('=')
            && !value.trim_matches('=').is_empty()
            && (is_conventional || lines.len() > 1)
    };
    lines.iter().filter(is_variable).count() * 2 > lines.len()
}

fn first_line(text: &str) -> &str {
    text.split('\n').next().unwrap_or_default()
}

fn is_blank(line: &str) -> bool {
    let line = line.trim_start_matches(is_padding);
    line.is_empty() || line.starts_with(['#', ';']) || line.starts_with("//")
}

/// Files that were joined with `cat` have byte order marks in the middle.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

/// Lines of a file that is written to be sourced, which set no value.
fn is_harmless(line: &str) -> bool {
    line.starts_with("set -")
        || line.starts_with("set +")
        || line.starts_with("export ") && !line.contains('=')
}

/// Splits a line into its name and what follows the `=`.
fn assignment(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start_matches(is_padding);
    let line = ["export", "declare -x", "set", "SET"]
        .iter()
        .find_map(|keyword| line.strip_prefix(keyword)?.strip_prefix([' ', '\t']))
        .map(str::trim_start)
        .filter(|rest| !rest.starts_with('='))
        .unwrap_or(line);
    let (name, rest) =
        line.split_at(line.find(|c: char| !c.is_alphanumeric() && !"_.-".contains(c))?);
    let value = rest.trim_start().strip_prefix('=').or_else(|| rest.strip_prefix(": "))?;
    (!name.is_empty()).then_some((name, value))
}

struct Value<'a> {
    written: &'a str,
    /// `written` with its quotes.
    quoted: &'a str,
    quote: Option<char>,
    /// Up to the end of the value's last line.
    length: usize,
}

impl<'a> Value<'a> {
    /// The value at the start of `text`; None if its quote is never closed.
    fn at(text: &'a str) -> Option<Self> {
        let line = first_line(text);
        let start = line.len() - line.trim_start().len();
        let to_line_end = |end: usize| end + first_line(&text[end..]).len();
        let Some(quote) = line[start..].chars().next().filter(|c| "\"'`".contains(*c)) else {
            if let Some(length) = pem::length_at_start(&text[start..]) {
                let end = start + length;
                return Some(Self {
                    written: &text[start..end],
                    quoted: &text[start..end],
                    quote: None,
                    length: to_line_end(end),
                });
            }
            let written = before_comment(line, &['#']);
            return Some(Self { written, quoted: written, quote: None, length: line.len() });
        };
        let inside = &text[start + 1..];
        let ends_value = |at: &usize| {
            let rest = inside[at + 1..].trim_start_matches(|c| c != '\n' && is_padding(c));
            rest.starts_with('\n') || is_blank(rest)
        };
        let is_escaped =
            |at: &usize| inside[..*at].bytes().rev().take_while(|b| *b == b'\\').count() % 2 == 1;
        let quotes = |end: usize| inside[..end].match_indices(quote).map(|(at, _)| at);
        // A quote in the middle of a one-line value is part of it, as in `"{"a": 1}"`.
        let first_end = line.len() - start - 1;
        let close = quotes(first_end)
            .filter(|at| quote != '"' || !is_escaped(at))
            .find(ends_value)
            .or_else(|| quotes(inside.len()).find(|at| !is_escaped(at)).filter(ends_value))
            .or_else(|| quotes(first_end).next_back().filter(ends_value))?;
        Some(Self {
            written: &inside[..close],
            quoted: &text[start..start + close + 2],
            quote: Some(quote),
            length: to_line_end(start + 1 + close),
        })
    }
}

struct Variables<'a> {
    set: FxHashMap<&'a str, String>,
    environment: Environment<'a>,
    room: usize,
}

impl Variables<'_> {
    fn readings(&mut self, raw: &str) -> Vec<String> {
        let room = Cell::new(self.room);
        let readings = loaders::readings(raw, &|name| {
            let value = self.set.get(name)?;
            room.set(room.get().checked_sub(value.len())?);
            Some(value.clone())
        });
        self.room = room.get();
        readings
    }

    fn evaluate(&mut self, value: &Value) -> String {
        if matches!(value.quote, Some('\'' | '`')) {
            return value.written.replace(r"'\''", "'");
        }
        let mut meant = String::with_capacity(value.written.len());
        let mut rest = value.written;
        while let Some(at) = rest.find(['\\', '$']) {
            meant.push_str(&rest[..at]);
            rest = &rest[at..];
            let (text, length) = match (rest.as_bytes(), value.quote.is_some()) {
                ([b'\\', b'n', ..], true) => ("\n".into(), 2),
                ([b'\\', b'r', ..], true) => ("\r".into(), 2),
                ([b'\\', b't', ..], true) => ("\t".into(), 2),
                ([b'\\', b'"' | b'\\' | b'`', ..], true) | ([b'\\', b'$', ..], _) => {
                    (rest[1..2].into(), 2)
                }
                ([b'$', ..], _) => self.reference(rest).unwrap_or_else(|| ("$".into(), 1)),
                _ => ("\\".into(), 1),
            };
            meant.push_str(&text);
            rest = &rest[length..];
        }
        meant + rest
    }

    /// The value and length of the reference that starts `text`. An unknown name is left as it
    /// stands, because passwords hold dollar signs.
    fn reference(&mut self, text: &str) -> Option<(String, usize)> {
        let braced = text.strip_prefix("${");
        let from_name = braced.unwrap_or(&text[1..]);
        let after = from_name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let name = &from_name[..from_name.len() - after.len()];
        let known = self.set.get(name).cloned().or_else(|| (self.environment)(name));
        let (value, after) =
            match (braced, after.strip_prefix(":-").or_else(|| after.strip_prefix('-'))) {
                (None, _) => (known?, after),
                (Some(_), None) => (known?, after.strip_prefix('}')?),
                (Some(_), Some(rest)) => {
                    let (default, rest) = rest.split_at(rest.find(['}', '{'])?);
                    let known = known.filter(|value| !value.is_empty() || after.starts_with('-'));
                    (known.unwrap_or_else(|| default.to_owned()), rest.strip_prefix('}')?)
                }
            };
        self.room = self.room.checked_sub(value.len())?;
        Some((value, text.len() - after.len()))
    }
}
