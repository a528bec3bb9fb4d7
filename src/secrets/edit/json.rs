//! Edits JSON, with or without comments.

use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};

use super::target::{Literal, Target};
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
    let root = CstRootNode::parse(text, &Default::default()).ok()?;
    let (name, tables) = target.path.split_last()?;
    let object = object_at(&root, tables)?;
    match value {
        Some(value) if value.is_string => drop(object.append(name, value.text.as_str().into())),
        // A number's text is written as it is, and so is a boolean's.
        Some(value) => drop(object.append(name, CstInputValue::Number(value.text.clone()))),
        None => object.get(name)?.remove(),
    }
    Some(root.to_string())
}

/// Serves TOML and Terraform too, which write strings, numbers and booleans as JSON does.
pub fn replace_values(
    text: &str,
    document: &Document,
    target: &Target,
    value: &Literal,
) -> Option<String> {
    let mut edited = text.to_owned();
    for &node in target.nodes.iter().rev() {
        edited.replace_range(document.nodes[node].extent.as_ref()?.value.clone(), &value.in_json());
    }
    Some(edited)
}

/// Makes the objects on the way that are missing.
fn object_at(root: &CstRootNode, path: &[String]) -> Option<CstObject> {
    let mut node = root.value().unwrap_or_else(|| root.object_value_or_set().into());
    for name in path {
        node = match (node.as_object(), node.as_array()) {
            (Some(object), _) => match object.get(name) {
                Some(member) => member.value()?,
                None => object.object_value_or_set(name).into(),
            },
            (_, list) => list?.elements().into_iter().nth(name.parse().ok()?)?,
        };
    }
    node.as_object()
}
