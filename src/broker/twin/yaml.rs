//! Writes a YAML file's twin from the parser's events, which keeps types, tags and aliases.

use rustc_hash::FxHashMap;
use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::TScalarStyle;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expecting {
    Key,
    Value,
    Item,
}

pub fn write(text: &str, shown: &FxHashMap<&str, &str>) -> Option<String> {
    let mut parser = Parser::new_from_str(text);
    let (mut twin, mut open) = (String::new(), Vec::new());
    loop {
        let (event, _) = parser.next_token().ok()?;
        match event {
            Event::StreamEnd => return Some(twin.trim_start().to_owned() + "\n"),
            Event::DocumentStart if !twin.is_empty() => twin += "\n---",
            Event::MappingEnd | Event::SequenceEnd => drop(open.pop()),
            Event::Alias(anchor) => {
                let is_key = start_node(&mut twin, &mut open, 0, None);
                twin += &format!("*a{anchor}{}", if is_key { " :" } else { "" });
            }
            Event::Scalar(value, style, anchor, tag) => {
                let is_key = start_node(&mut twin, &mut open, anchor, tag);
                let is_plain = style == TScalarStyle::Plain;
                let is_null = is_plain && ["", "~", "null"].contains(&value.as_str());
                let value = if is_key || is_null { &value } else { *shown.get(value.as_str())? };
                if is_plain && !value.contains('\n') {
                    twin += value;
                } else {
                    twin += &serde_json::Value::from(value).to_string();
                }
                if is_key {
                    twin.push(':');
                }
            }
            Event::MappingStart(anchor, tag) => {
                start_node(&mut twin, &mut open, anchor, tag);
                open.push(Expecting::Key);
                if parser.peek().ok()?.0 == Event::MappingEnd {
                    twin += "{}";
                }
            }
            Event::SequenceStart(anchor, tag) => {
                start_node(&mut twin, &mut open, anchor, tag);
                open.push(Expecting::Item);
                if parser.peek().ok()?.0 == Event::SequenceEnd {
                    twin += "[]";
                }
            }
            _ => {}
        }
    }
}

/// Writes what comes before a node, and tells whether it is a key.
fn start_node(twin: &mut String, open: &mut [Expecting], anchor: usize, tag: Option<Tag>) -> bool {
    let new_line = format!("\n{}", "  ".repeat(open.len().saturating_sub(1)));
    let expected = open.last().copied();
    twin.truncate(twin.trim_end_matches(' ').len());
    match expected {
        Some(Expecting::Key) | None => *twin += &new_line,
        Some(Expecting::Value) => twin.push(' '),
        Some(Expecting::Item) => *twin += &format!("{new_line}- "),
    }
    match open.last_mut() {
        Some(next @ Expecting::Key) => *next = Expecting::Value,
        Some(next @ Expecting::Value) => *next = Expecting::Key,
        _ => {}
    }
    if anchor != 0 {
        *twin += &format!("&a{anchor} ");
    }
    match tag {
        Some(Tag { handle, suffix }) if handle == "!" => *twin += &format!("!{suffix} "),
        Some(Tag { handle, suffix }) => *twin += &format!("!<{handle}{suffix}> "),
        None => {}
    }
    expected == Some(Expecting::Key)
}
