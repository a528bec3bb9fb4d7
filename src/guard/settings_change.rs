//! Tells an unrelated edit of an agent's settings from one that could switch the guard off.

use std::collections::BTreeMap;

use serde_json::Value;

use super::call::Change;
use super::hook_file::HookFileKind;
use crate::host::ours;
use crate::host::settings_json::{DIALECT, check_plain};

/// True only if the call shows the new text, and that leaves our entries and the switches alone.
pub(super) fn keeps_guard_on(kind: HookFileKind, old_text: &str, change: &Change) -> bool {
    new_texts(old_text, change)
        .is_some_and(|texts| texts.iter().all(|text| keeps_hooks(kind, old_text, text)))
}

/// Whether the new text of an agent's settings has our entries and the switches as the old did.
pub fn keeps_hooks(kind: HookFileKind, old_text: &str, new_text: &str) -> bool {
    let (HookFileKind::Json(switches) | HookFileKind::Toml(switches)) = kind else { return false };
    let parse = |text: &str| match kind {
        HookFileKind::Toml(_) => toml_edit::de::from_str::<Value>(text).ok(),
        _ => jsonc_parser::parse_to_serde_value::<Value>(text, &DIALECT).ok(),
    };
    let Some(new) = parse(new_text) else { return false };
    // No agent reads anything from a file that cannot be parsed, so it has nothing to keep.
    let old = parse(old_text).unwrap_or(Value::Null);
    let kept = our_entries(&new);
    switches.iter().all(|key| values_at(&old, key) == values_at(&new, key))
        && our_entries(&old).iter().all(|entry| kept.contains(entry))
        // An agent that reads plain JSON drops the whole file at a comment.
        && (check_plain(new_text).is_ok() || check_plain(old_text).is_err())
}

/// Tools differ in whether they replace the first match or all, so both results count.
fn new_texts(old: &str, change: &Change) -> Option<Vec<String>> {
    match change {
        Change::Content(text) => Some(vec![text.clone()]),
        // One command may append several pieces, each harmless by itself.
        Change::Insert(_) | Change::Append(_) | Change::AppendLines(_) => None,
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

/// A `*` at the end stands for any rest of the last name. That name is compared without regard to
/// letter case, as Windows compares variables.
fn values_at<'a>(root: &'a Value, dotted_key: &str) -> BTreeMap<&'a str, &'a Value> {
    let mut names = dotted_key.split('.');
    let last = names.next_back().unwrap_or(dotted_key).to_ascii_lowercase();
    let is_meant = |name: &str| match last.strip_suffix('*') {
        Some(start) => name.to_ascii_lowercase().starts_with(start),
        None => name.eq_ignore_ascii_case(&last),
    };
    let table = names.try_fold(root, |value, name| value.get(name)).and_then(Value::as_object);
    let fields = table.into_iter().flatten().map(|(name, value)| (name.as_str(), value));
    fields.filter(|(name, _)| is_meant(name)).collect()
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
            Value::String(text) if ours::is_named_in(text) => {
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
