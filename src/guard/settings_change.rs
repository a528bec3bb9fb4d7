//! Tells an unrelated edit of an agent's settings from one that could switch the guard off.

use serde_json::Value;

use super::{Change, HookFileKind};

/// True only if the call shows the new text, and that leaves our entries and the switches alone.
pub(super) fn keeps_guard_on(kind: HookFileKind, old_text: &str, change: &Change) -> bool {
    let (HookFileKind::Json(switches) | HookFileKind::Toml(switches)) = kind else { return false };
    let parse = |text: &str| match kind {
        HookFileKind::Toml(_) => toml_edit::de::from_str::<Value>(text).ok(),
        _ => jsonc_parser::parse_to_serde_value::<Value>(text, &strict()).ok(),
    };
    let old = parse(old_text).unwrap_or_default();
    let is_harmless = |text: &String| {
        parse(text).is_some_and(|new| {
            let kept = our_entries(&new);
            switches.iter().all(|key| value_at(&old, key) == value_at(&new, key)) && our_entries(&old).iter().all(|entry| kept.contains(entry))
                // An agent that reads plain JSON drops the whole file at a comment.
                && (is_plain_json(text) || !is_plain_json(old_text))
        })
    };
    new_texts(old_text, change).is_some_and(|texts| texts.iter().all(is_harmless))
}

fn strict() -> jsonc_parser::ParseOptions {
    jsonc_parser::ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..Default::default()
    }
}

fn is_plain_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// Tools differ in whether they replace the first match or all, so both results count.
fn new_texts(old: &str, change: &Change) -> Option<Vec<String>> {
    match change {
        Change::Content(text) => Some(vec![text.clone()]),
        Change::Insert(_) => None,
        Change::Replace(pairs) => [1, usize::MAX]
            .into_iter()
            .map(|count| {
                pairs.iter().try_fold(old.replace("\r\n", "\n"), |text, (from, to)| {
                    (text.contains(from)
                        && from.is_empty() == text.is_empty()
                        && text.len() < 1 << 24)
                        .then(|| text.replacen(from, to, count))
                })
            })
            .collect(),
    }
}

fn value_at<'a>(root: &'a Value, dotted_key: &str) -> Option<&'a Value> {
    dotted_key.split('.').try_fold(root, |value, key| value.get(key))
}

/// Each string that names readignore, with the keys above it and, inside lists, the plain values
/// beside it and its parents: a hook's matcher and timeout are part of the hook.
fn our_entries(root: &Value) -> Vec<Vec<String>> {
    fn visit(
        value: &Value,
        in_list: bool,
        context: &mut Vec<String>,
        entries: &mut Vec<Vec<String>>,
    ) {
        let length = context.len();
        match value {
            Value::String(text) if text.contains("readignore") => {
                entries.push([&context[..], std::slice::from_ref(text)].concat())
            }
            Value::Array(items) => {
                items.iter().for_each(|item| visit(item, true, context, entries))
            }
            Value::Object(fields) => {
                let is_plain = |value: &Value| {
                    !value.is_object()
                        && value.as_array().is_none_or(|items| !items.iter().any(Value::is_object))
                };
                let mut beside: Vec<_> = fields
                    .iter()
                    .filter(|(_, value)| in_list && is_plain(value))
                    .map(|(key, value)| format!("{key}={value}"))
                    .collect();
                beside.sort();
                context.extend(beside);
                for (key, value) in fields {
                    context.push(key.clone());
                    visit(value, in_list, context, entries);
                    context.pop();
                }
            }
            _ => {}
        }
        context.truncate(length);
    }
    let mut entries = Vec::new();
    visit(root, false, &mut Vec::new(), &mut entries);
    entries
}
