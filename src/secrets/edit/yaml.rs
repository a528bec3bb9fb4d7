//! Edits YAML. No library keeps its layout, so this works from the places of the parser's events.

use std::ops::Range;

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::target::{Literal, Target, insert_lines, next_line, remove_lines};

/// A key or a list's item.
struct Entry {
    path: Vec<String>,
    /// Where the key starts and ends. Empty for an item.
    key: Range<usize>,
    column: usize,
    value: Option<(usize, String, TScalarStyle)>,
}

pub fn edit(text: &str, target: &Target, value: Option<&Literal>) -> Option<String> {
    let entries = entries(text)?;
    let Some(entry) = entries.iter().find(|entry| entry.path == target.path) else {
        return Some(add(text, &entries, target, value?));
    };
    let (range, was_quoted) = value_range(text, entry)?;
    let Some(value) = value else {
        return Some(remove_lines(text, &(entry.key.start..range.end)));
    };
    let written = match value {
        _ if was_quoted => Literal { text: value.text.clone(), is_string: true }.in_json(),
        _ => written(value),
    };
    let gap = if text[..range.start].ends_with(':') { " " } else { "" };
    Some([&text[..range.start], gap, &written, &text[range.end..]].concat())
}

fn written(value: &Literal) -> String {
    let text = value.text.as_str();
    // YAML 1.1 reads these words as booleans or as null.
    let words = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "_-./".contains(it))
        && !words.contains(&text.to_ascii_lowercase().as_str());
    if is_plain { text.to_owned() } else { value.in_json() }
}

/// The value's bytes, and whether it is in quotes.
fn value_range(text: &str, entry: &Entry) -> Option<(Range<usize>, bool)> {
    let (start, value, style) = entry.value.as_ref()?;
    let after_colon = || Some(entry.key.end + text[entry.key.end..].find(':')? + 1);
    match style {
        TScalarStyle::SingleQuoted | TScalarStyle::DoubleQuoted => {
            Some((*start..quoted_end(text, *start)?, true))
        }
        TScalarStyle::Plain if value.is_empty() => Some((after_colon()?..after_colon()?, false)),
        TScalarStyle::Plain if text[*start..].starts_with(value) => {
            Some((*start..start + value.len(), false))
        }
        _ => Some((after_colon()?..block_end(text, entry), false)),
    }
}

fn quoted_end(text: &str, start: usize) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), start + 1);
    loop {
        at += match (bytes[start], bytes.get(at..)?) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => 2,
            (quote, [next, ..]) if *next == quote => return Some(at + 1),
            _ => 1,
        };
    }
}

/// The end of the last line that belongs to an entry, before its line break.
fn block_end(text: &str, entry: &Entry) -> usize {
    let mut at = next_line(text, entry.key.start);
    let mut end = text[..at].trim_end().len();
    for line in text[at..].split_inclusive('\n') {
        let content = line.trim_start();
        let indentation = line.len() - content.len();
        // A list may stand at its key's own indentation.
        let is_inside =
            indentation > entry.column || indentation == entry.column && content.starts_with("- ");
        if is_inside && !content.is_empty() {
            end = at + line.trim_end().len();
        } else if !content.is_empty() && !content.starts_with('#') {
            break;
        }
        at += line.len();
    }
    end
}

fn add(text: &str, entries: &[Entry], target: &Target, value: &Literal) -> String {
    // A key with nothing after it can become a table.
    let depth_of = |entry: &Entry| target.path.starts_with(&entry.path).then_some(entry.path.len());
    let depth = entries.iter().filter_map(depth_of).max().unwrap_or(0);
    let (table, new) = target.path.split_at(depth);
    let is_sibling =
        |entry: &&Entry| entry.path.len() == depth + 1 && entry.path.starts_with(table);
    let parent = entries.iter().find(|entry| entry.path == table);
    let (at, column) = match (entries.iter().rfind(is_sibling), parent) {
        (Some(last), _) => (next_line(text, block_end(text, last)), last.column),
        (None, Some(parent)) => (next_line(text, parent.key.start), parent.column + 2),
        (None, None) => (text.len(), 0),
    };
    let line = |(level, name): (usize, &String)| {
        let name = written(&Literal { text: name.clone(), is_string: true });
        let line = format!("{}{name}:", " ".repeat(column + 2 * level));
        if level + 1 == new.len() { format!("{line} {}", written(value)) } else { line }
    };
    insert_lines(text, at, &new.iter().enumerate().map(line).collect::<Vec<_>>())
}

/// A table or a list that has not ended yet.
enum Open {
    Table { expects_key: bool },
    List { items: usize },
}

fn entries(text: &str) -> Option<Vec<Entry>> {
    // The parser counts lines and characters.
    let line_starts: Vec<usize> = [0]
        .into_iter()
        .chain(
            text.match_indices(['\n', '\r'])
                .filter(|&(at, _)| !text[at..].starts_with("\r\n"))
                .map(|(at, _)| at + 1),
        )
        .collect();
    let offset_of = |line: usize, column: usize| {
        let start = line_starts.get(line - 1).copied().unwrap_or(text.len());
        text[start..].char_indices().nth(column).map_or(text.len(), |(at, _)| start + at)
    };
    let mut parser = Parser::new_from_str(text);
    let (mut entries, mut open, mut path) = (Vec::<Entry>::new(), Vec::new(), Vec::new());
    loop {
        let (event, place) = parser.next_token().ok()?;
        match event {
            Event::StreamEnd => return Some(entries),
            Event::MappingEnd | Event::SequenceEnd => {
                open.pop();
                continue;
            }
            Event::Scalar(..)
            | Event::Alias(_)
            | Event::MappingStart(..)
            | Event::SequenceStart(..) => {}
            _ => continue,
        }
        let (at, column, depth) = (offset_of(place.line(), place.col()), place.col(), open.len());
        let mut start_entry = |name: String, key: Range<usize>| {
            path.truncate(depth - 1);
            path.push(name);
            entries.push(Entry { path: path.clone(), key, column, value: None });
        };
        match (open.last_mut(), &event) {
            (Some(Open::Table { expects_key: is_key @ true }), Event::Scalar(name, style, ..)) => {
                let end = if *style == TScalarStyle::Plain {
                    at + name.len()
                } else {
                    quoted_end(text, at)?
                };
                start_entry(name.clone(), at..end);
                *is_key = false;
                continue;
            }
            (Some(Open::Table { expects_key }), _) => *expects_key = true,
            (Some(Open::List { items }), _) => {
                start_entry(items.to_string(), at..at);
                *items += 1;
            }
            (None, _) => {}
        }
        match (event, entries.last_mut()) {
            (Event::Scalar(value, style, ..), Some(entry)) => {
                entry.value = Some((at, value, style))
            }
            (Event::MappingStart(..), _) => open.push(Open::Table { expects_key: true }),
            (Event::SequenceStart(..), _) => open.push(Open::List { items: 0 }),
            _ => {}
        }
    }
}
