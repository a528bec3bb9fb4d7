//! Edits Terraform's variables. A new one goes at the top level.

use super::json::replace_values;
use super::target::{Literal, Target, insert_lines, remove_lines};
use crate::secrets::formats::Document;

pub fn edit(
    text: &str,
    document: &Document,
    target: &Target,
    value: Option<&Literal>,
) -> Option<String> {
    let Some(value) = value else {
        let extent = document.nodes[*target.nodes.first()?].extent.as_ref()?;
        return Some(remove_lines(text, &extent.value));
    };
    match &target.path[..] {
        // Terraform would read these as the start of a template.
        _ if value.text.contains("${") || value.text.contains("%{") => None,
        _ if !target.nodes.is_empty() => replace_values(text, document, target, value),
        [name] => Some(insert_lines(text, text.len(), &[format!("{name} = {}", value.in_json())])),
        _ => None,
    }
}
