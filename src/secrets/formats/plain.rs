//! The line-based formats, which have no library and no such thing as invalid syntax.

use super::document::{Content, Document, Flaw, Format, Node, Scalar};
use super::loose;
use super::syntax::{before_comment, range_in, unquoted};
use crate::secrets::names;

/// Fills `document` according to its format.
pub(super) fn read(text: &str, document: &mut Document) {
    match document.format {
        Format::Ini => ini(text, document),
        Format::Netrc => netrc(text, document),
        Format::Pgpass => pgpass(text, document),
        Format::Csv => csv(text, document),
        Format::Token => {
            _ = document.add(None, None, Content::Scalar(Scalar::new(unquoted(text.trim()))))
        }
        _ => loose::read(text, document),
    }
}

pub(super) fn section_name(line: &str) -> Option<&str> {
    let name = before_comment(line, &['#', ';']).strip_prefix('[')?.strip_suffix(']')?;
    name.starts_with(char::is_alphanumeric).then_some(name)
}

/// INI, Java properties and `.npmrc`.
fn ini(text: &str, document: &mut Document) {
    let mut section = None;
    // The indentation of the last key, and whether its line ended in a backslash.
    let mut last_key: Option<(usize, bool)> = None;
    for (index, raw) in text.split_inclusive('\n').enumerate() {
        let (line, indentation) = (raw.trim(), raw.len() - raw.trim_start().len());
        let continues = line.ends_with('\\');
        if let Some((key_indentation, joined)) = last_key
            && (joined || indentation > key_indentation && !line.is_empty())
            && let Some(Node { content: Content::Scalar(scalar), extent: Some(extent), .. }) =
                document.nodes.last_mut()
        {
            extent.entry.end = range_in(text, raw).end;
            extent.value.end = range_in(text, line).end;
            scalar.text.push('\n');
            scalar.text.push_str(line.trim_end_matches('\\'));
            last_key = Some((key_indentation, continues));
        } else if line.is_empty() || line.starts_with(['#', ';', '!']) {
            continue;
        } else if let Some(name) = section_name(line) {
            section = Some(document.add(None, Some(name), Content::Table));
            document.locate(range_in(text, raw), range_in(text, name));
            last_key = None;
        } else if let Some((name, value)) = split_pair(line) {
            let written = value.trim().trim_end_matches('\\');
            let mut scalar =
                Scalar::spelled(unquoted(before_comment(written, &['#', ';'])), unquoted(written));
            // Java escapes these three.
            scalar.text = scalar.text.replace("\\:", ":").replace("\\=", "=").replace("\\#", "#");
            scalar.written =
                scalar.written.or_else(|| written.contains('\\').then(|| written.to_owned()));
            document.add(section, Some(name.trim()), Content::Scalar(scalar));
            let quoted = before_comment(value.trim(), &['#', ';']);
            document.locate(range_in(text, raw), range_in(text, quoted));
            last_key = Some((indentation, continues));
        } else {
            document.flaws.push(Flaw { line: index + 1, cause: "this is not NAME=value" });
        }
    }
}

fn split_pair(line: &str) -> Option<(&str, &str)> {
    // npm's keys hold colons, as in `//host/:_authToken=`.
    let is_npm = line.starts_with(['/', '@']);
    let (name, value) = if is_npm { line.split_once('=') } else { line.split_once(['=', ':']) }?;
    // A bare URL is no pair.
    (!line[name.len()..].starts_with("://")).then_some((name, value))
}

fn netrc(text: &str, document: &mut Document) {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let mut words = lines.flat_map(|line| {
        let quoted = line.contains(" \"").then(|| shlex::split(line)).flatten();
        quoted.unwrap_or_else(|| line.split_whitespace().map(str::to_owned).collect())
    });
    while let Some(word) = words.next() {
        if matches!(word.as_str(), "machine" | "login" | "password" | "account") {
            document.add(
                None,
                Some(&word),
                Content::Scalar(Scalar::new(words.next().unwrap_or_default())),
            );
        }
    }
}

fn pgpass(text: &str, document: &mut Document) {
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        let names = ["host", "port", "database", "user", "password"];
        for (name, written) in names.into_iter().zip(line.trim().splitn(names.len(), ':')) {
            let meant = written.replace("\\:", ":").replace("\\\\", "\\");
            document.add(None, Some(name), Content::Scalar(Scalar::spelled(meant, written)));
        }
    }
}

/// A table whose first row names its columns, as cloud consoles and password managers export.
fn csv(text: &str, document: &mut Document) {
    let separator_of =
        |line: &str| ['\t', ';', '|'].into_iter().find(|mark| line.contains(*mark)).unwrap_or(',');
    // Spreadsheets put titles above the header.
    let is_header = |line: &str| {
        let is_label = |cell: &&str| names::is_showable(cell) && names::is_familiar(cell);
        cells(line, separator_of(line)).filter(is_label).count() > 1
    };
    // A quoted cell may hold line breaks, but one stray quote must not swallow every later row.
    let quotes_pair_up = text.matches('"').count().is_multiple_of(2);
    let rows: Vec<&str> = if quotes_pair_up {
        split_outside_quotes(text, '\n').collect()
    } else {
        text.lines().collect()
    };
    let header_row = rows.iter().take(10).position(|row| is_header(row)).unwrap_or(0);
    let mut lines = rows.into_iter().skip(header_row);
    let header = lines.next().unwrap_or_default();
    let separator = separator_of(header);
    let names: Vec<&str> =
        cells(header, separator).map(|name| &name[..name.floor_char_boundary(64)]).collect();
    for line in lines {
        for (name, cell) in names.iter().zip(cells(line, separator)) {
            document.add(
                None,
                Some(name),
                Content::Scalar(Scalar::spelled(cell.replace("\"\"", "\""), cell)),
            );
        }
    }
}

fn cells(line: &str, separator: char) -> impl Iterator<Item = &str> {
    split_outside_quotes(line, separator).map(|cell| unquoted(cell.trim()))
}

fn split_outside_quotes(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut in_quotes = false;
    let splits = move |character| {
        in_quotes ^= character == '"';
        character == separator && !in_quotes
    };
    text.split(splits)
}
