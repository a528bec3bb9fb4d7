//! Edits dotenv and INI files.

use super::target::{Literal, Target, insert_lines};
use crate::secrets::formats::{Content, Document, Format};

pub fn edit(
    text: &str,
    document: &Document,
    format: Format,
    target: &Target,
    value: Option<&Literal>,
) -> Option<String> {
    let written = match value {
        Some(value) if format == Format::Dotenv => Some(dotenv_value(&value.text)?),
        Some(value) => Some(value.text.clone()),
        None => None,
    };
    if target.nodes.is_empty() {
        return add(text, document, target, &written?);
    }
    let mut edited = text.to_owned();
    for &node in target.nodes.iter().rev() {
        let extent = document.nodes[node].extent.as_ref()?;
        match &written {
            Some(written) => edited.replace_range(extent.value.clone(), written),
            None => edited.replace_range(extent.entry.clone(), ""),
        }
    }
    Some(edited)
}

/// A new entry is written in the manner of the file's last one.
fn add(text: &str, document: &Document, target: &Target, written: &str) -> Option<String> {
    let last = document.scalars().last().and_then(|(node, _)| document.nodes[node].extent.as_ref());
    let manner = last.map_or("", |extent| &text[extent.entry.start..extent.value.start]);
    let is_ini = document.format == Format::Ini;
    let export = if manner.starts_with("export ") { "export " } else { "" };
    let equals = if is_ini && manner.contains(" =") { " = " } else { "=" };
    let (name, section) = target.path.split_last()?;
    let entry = format!("{export}{name}{equals}{written}");

    let is_header = |node: &usize| document.nodes[*node].content == Content::Table;
    let mut headers = (0..document.nodes.len()).filter(is_header);
    let at = match section.first() {
        Some(new) if target.existing == 0 => {
            return Some(insert_lines(text, text.len(), &[format!("[{new}]"), entry]));
        }
        Some(name) => {
            let header = headers.rfind(|&node| document.nodes[node].name.as_ref() == Some(name))?;
            let last = document.nodes.iter().rfind(|node| node.parent == Some(header));
            last.unwrap_or(&document.nodes[header]).extent.as_ref()?.entry.end
        }
        None => match headers.next() {
            Some(first) => document.nodes[first].extent.as_ref()?.entry.start,
            None => text.len(),
        },
    };
    Some(insert_lines(text, at, &[entry]))
}

/// Writes a value so that shells, Compose and the dotenv libraries all read it back, and no shell
/// runs a part of it. None if there is no such way.
pub fn dotenv_value(value: &str) -> Option<String> {
    if value.chars().all(|it| it.is_ascii_alphanumeric() || "_-./:@,+=%".contains(it)) {
        Some(value.to_owned())
    } else if !value.contains(['\'', '\r', '\0']) && !value.ends_with('\\') {
        Some(format!("'{value}'"))
    } else if !value.contains(['"', '$', '`', '\\', '\r', '\0']) {
        Some(format!("\"{value}\""))
    } else {
        None
    }
}
