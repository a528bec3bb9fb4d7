//! Sets single values in a TOML text, and takes them out again.
//!
//! `toml_edit` only finds the places: its own printing changes line endings and the order of
//! dotted keys.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, Item};

use crate::agents::plan::{Entry, Key, value_at};
use crate::install::error::Malformation;
use crate::install::lines;
use crate::install::record::FileRecord;
use crate::install::record::pointer;

pub fn parse(text: &str) -> Result<Value, Malformation> {
    toml_edit::de::from_str(text).map_err(|error| fault(text, error.span(), error.message()))
}

pub fn merge(
    text: &str,
    entries: &[Entry],
    record: &mut FileRecord,
) -> Result<String, Malformation> {
    let mut text = text.to_owned();
    parse(&text)?;
    for (key, pinned) in
        record.take_pins(|key| entries.iter().all(|entry| entry.key() != Some(key)))
    {
        if value_at(&parse(&text)?, &key) == Some(&pinned.value) {
            text = match pinned.previous {
                Some(previous) => set(&text, &key, &previous.into())?,
                None => unset(&text, &key, record)?,
            };
        }
    }
    for entry in entries {
        let (Entry::Pin { key, value } | Entry::Default { key, value }) = entry else { continue };
        let settings = parse(&text)?;
        let present = value_at(&settings, key);
        if present == Some(value) || (present.is_some() && matches!(entry, Entry::Default { .. })) {
            continue;
        }
        let table = parent(key);
        if !table.is_empty()
            && value_at(&settings, table).and_then(Value::as_object).is_some_and(|t| t.is_empty())
        {
            record.blanks.insert(pointer(table), String::new());
        }
        record.note_pin(key, value, present);
        text = set(&text, key, value)?;
    }
    Ok(text)
}

fn set(text: &str, key: &[String], value: &Value) -> Result<String, Malformation> {
    let document = spanned(text)?;
    let (depth, holder) = holder(&document, key);
    let literal = literal(value);
    let spliced = |at: Range<usize>, new: &str| [&text[..at.start], new, &text[at.end..]].concat();
    let (assignment, ending) =
        (format!("{} = {literal}", dotted(&key[depth..])), lines::ending(text));
    let start = holder.span().map_or(0, |span| span.start);

    let mut attempts = Vec::new();
    if let Some(present) = item_at(&document, key) {
        attempts.extend(
            present.as_value().and_then(|value| value.span()).map(|span| spliced(span, &literal)),
        );
    } else if let Some(inline) = holder.as_inline_table() {
        let comma = if inline.is_empty() { "" } else { "," };
        attempts.push(spliced(start + 1..start + 1, &format!(" {assignment}{comma}")));
    } else {
        if depth + 1 < key.len() {
            let (mut appended, gap) = (text.to_owned(), if text.is_empty() { "" } else { "\n" });
            let (table, name) = key.split_at(key.len() - 1);
            lines::append(
                &mut appended,
                &format!("{gap}[{}]\n{} = {literal}", dotted(table), dotted(name)),
            );
            attempts.push(appended);
        }
        let header_end = lines::around(text, start).end;
        attempts.push(match depth {
            0 => format!("{assignment}{ending}{text}"),
            _ => spliced(header_end..header_end, &format!("{ending}{assignment}")),
        });
    }
    // A table that dotted keys define can take no header, which only the parser knows for sure.
    let holds = |attempt: &String| {
        parse(attempt).is_ok_and(|settings| value_at(&settings, key) == Some(value))
    };
    attempts.into_iter().find(holds).ok_or_else(|| {
        let obstacle = (1..=key.len()).rev().find_map(|length| item_at(&document, &key[..length]));
        let cause = format!("`{}` cannot be set, because of what stands here", dotted(key));
        Malformation {
            line: lines::number(text, obstacle.and_then(Item::span).map_or(0, |span| span.start)),
            cause,
        }
    })
}

pub fn rename(text: &str, key: &[String], new_name: &str) -> Result<String, Malformation> {
    let document = spanned(text)?;
    let place = key.last().and_then(|name| {
        let table = item_at(&document, parent(key))?.as_table_like()?;
        Some((name, table.key(name)?.span()?))
    });
    let mut renamed = text.to_owned();
    if let Some((name, span)) = place {
        // Its quotes stay.
        renamed.replace_range(span.clone(), &text[span].replace(name, new_name));
    }
    parse(&renamed).map(|_| renamed)
}

pub fn unset(text: &str, key: &Key, record: &mut FileRecord) -> Result<String, Malformation> {
    let document = spanned(text)?;
    let mut rest = text.to_owned();
    let Some(value) = item_at(&document, key).and_then(Item::span) else { return Ok(rest) };
    let (depth, holder) = holder(&document, key);
    let is_last = holder.as_table_like().is_some_and(|table| table.get_values().len() == 1);
    let was_there = is_last && record.blanks.remove(&pointer(parent(key))).is_some();
    if holder.is_inline_table() {
        if let Some(before) =
            text[..value.start].strip_suffix(&format!(" {} = ", dotted(&key[depth..])))
        {
            // One comma goes too: the one after it or, behind the last of ours, the one before.
            let has_comma = text[value.end..].starts_with(',');
            let before = if has_comma { before } else { before.trim_end_matches(',') };
            rest.replace_range(before.len()..value.end + usize::from(has_comma), "");
        }
    } else {
        lines::remove(
            &mut rest,
            lines::around(text, value.start).start..lines::around(text, value.end).end,
        );
        let is_left_over = is_last && !was_there && depth > 0 && depth + 1 == key.len();
        if let (true, Some(header)) = (is_left_over, holder.span()) {
            let header = lines::around(&rest, header.start);
            remove_table(&mut rest, header, lines::ending(text));
        }
    }
    parse(&rest).map(|_| rest)
}

/// Removes a table's lines, and the empty line that set it off.
pub fn remove_table(text: &mut String, mut table: Range<usize>, gap: &str) {
    if text[..table.start].ends_with(&format!("\n{gap}")) {
        table.start -= gap.len();
    }
    if table.start == 0 && text[table.end..].starts_with(&gap.repeat(2)) {
        // The gap before the next table was there for this one.
        table.end += gap.len();
    }
    lines::remove(text, table);
}

/// A string, number or boolean as TOML writes it.
pub fn literal(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |it| toml_edit::Value::from(it).to_string())
}

pub fn spanned(text: &str) -> Result<Document<&str>, Malformation> {
    Document::parse(text).map_err(|error| fault(text, error.span(), error.message()))
}

pub fn item_at<'a>(document: &'a Document<&str>, key: &[String]) -> Option<&'a Item> {
    key.iter().try_fold(document.as_item(), |item, name| item.get(name))
}

/// The innermost table above a key that has a header or braces of its own, and its depth.
fn holder<'a>(document: &'a Document<&str>, key: &[String]) -> (usize, &'a Item) {
    let is_written = |item: &Item| match item {
        Item::Table(table) => !table.is_implicit() && !table.is_dotted(),
        other => other.as_inline_table().is_some_and(|table| !table.is_dotted()),
    };
    let mut above =
        (1..key.len()).rev().filter_map(|depth| Some((depth, item_at(document, &key[..depth])?)));
    above.find(|(_, item)| is_written(item)).unwrap_or((0, document.as_item()))
}

fn parent(key: &[String]) -> &[String] {
    &key[..key.len().saturating_sub(1)]
}

pub fn dotted(key: &[String]) -> String {
    key.iter()
        .map(|name| toml_edit::Key::new(name).display_repr().into_owned())
        .collect::<Vec<_>>()
        .join(".")
}

fn fault(text: &str, span: Option<Range<usize>>, message: &str) -> Malformation {
    let line = lines::number(text, span.map_or(0, |span| span.start));
    Malformation { line, cause: format!("not TOML: {}", message.trim().replace('\n', "; ")) }
}
