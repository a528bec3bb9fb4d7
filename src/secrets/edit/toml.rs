//! Edits TOML.

use toml_edit::{DocumentMut, Item, Table, Value};

use super::json::replace_values;
use super::target::{Literal, Target, line_break, remove_lines};
use crate::secrets::formats::Document;

pub fn edit(
    text: &str,
    document: &Document,
    target: &Target,
    value: Option<&Literal>,
) -> Option<String> {
    if let Some(value) = value
        && !target.nodes.is_empty()
    {
        return replace_values(text, document, target, value);
    }
    let mut root: DocumentMut = text.parse().ok()?;
    let (name, tables) = target.path.split_last()?;
    let mut item = root.as_item_mut();
    for name in tables {
        item = if item.is_table_like() {
            let mut new = Table::new();
            new.set_implicit(true);
            item.as_table_like_mut()?.entry(name).or_insert(Item::Table(new))
        } else {
            item.get_mut(name.parse::<usize>().ok()?)?
        };
    }
    match value {
        Some(value) => {
            let value = Item::Value(value.in_json().parse::<Value>().ok()?);
            item.as_table_like_mut()?.insert(name, value);
        }
        // The library would take the comments above a key away with it.
        None if item.is_table() => {
            let value = &document.nodes[*target.nodes.first()?].extent.as_ref()?.value;
            return Some(remove_lines(text, value));
        }
        None => drop(item.as_table_like_mut()?.remove(name)),
    }
    Some(with_line_breaks_of(text, &root))
}

/// The library writes line feeds, whatever it has read.
fn with_line_breaks_of(text: &str, root: &DocumentMut) -> String {
    root.to_string().replace("\r\n", "\n").replace('\n', line_break(text))
}
