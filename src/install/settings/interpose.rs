//! Puts a value of ours in the place of the user's own, which waits under another name.
//!
//! The user's key is renamed where it stands, so its value keeps its bytes and enters no record.

use std::path::Path;

use serde_json::Value;

use super::format::SettingsFormat;
use crate::agents::plan::{Entry, Key, value_at};
use crate::install::error::Malformation;
use crate::install::record::{FileRecord, key_of, pointer};

/// Renames the user's keys, and gives the entries with each [`Entry::Interpose`] as plain pins.
pub fn make_room(
    format: SettingsFormat,
    text: &mut String,
    entries: &[Entry],
    record: &mut FileRecord,
) -> Result<Vec<Entry>, Malformation> {
    let mut plain = Vec::new();
    for entry in entries {
        let Entry::Interpose { key, value, keep_as, inherited } = entry else {
            plain.push(entry.clone());
            continue;
        };
        let settings = format.parse(text)?;
        let is_users = |present: &Value| present != value.as_str() && !is_ours(present);
        if let (true, Some(name)) = (value_at(&settings, key).is_some_and(is_users), keep_as.last())
        {
            // The user has set the key anew since an earlier install, so its old value is void.
            *text = format.unset(text, keep_as)?;
            record.pinned.remove(&pointer(keep_as));
            *text = format.rename(text, key, name)?;
            record.renamed.insert(pointer(key), name.clone());
        } else if let Some(kept) = record.pinned.get(&pointer(keep_as)) {
            plain.push(Entry::Default { key: keep_as.clone(), value: kept.value.clone() });
        } else if let Some(inherited) = inherited.as_deref().map(Value::from)
            && inherited != ""
            && is_users(&inherited)
        {
            plain.push(Entry::Default { key: keep_as.clone(), value: inherited });
        }
        plain.push(Entry::Pin { key: key.clone(), value: value.as_str().into() });
    }
    Ok(plain)
}

/// Adds to a record what the text shows by itself, in case the record was lost.
pub fn recognise(settings: &Value, entries: &[Entry], record: &mut FileRecord) {
    for entry in entries {
        let Entry::Interpose { key, value, keep_as, .. } = entry else { continue };
        let Some(present) = value_at(settings, key) else { continue };
        if present == value.as_str() || is_ours(present) {
            record.note_pin(key, present, None);
            if let (false, Some(name)) =
                (record.pinned.contains_key(&pointer(keep_as)), keep_as.last())
            {
                record.renamed.insert(pointer(key), name.clone());
            }
        }
    }
}

/// Gives the user's keys their names back, once ours have gone.
pub fn restore(
    format: SettingsFormat,
    mut text: String,
    entries: &[Entry],
    record: &mut FileRecord,
) -> Result<String, Malformation> {
    let is_unplanned = |key: &Key| entries.iter().all(|entry| entry.key() != Some(key));
    for (at, other_name) in record.renamed.extract_if(.., |at, _| is_unplanned(&key_of(at))) {
        let key = key_of(&at);
        if let Some((name, table)) = key.split_last()
            && value_at(&format.parse(&text)?, &key).is_none()
        {
            text = format.rename(&text, &[table, &[other_name]].concat(), name)?;
        }
    }
    Ok(text)
}

/// Whether a value is the path of our binary, or of a file in a folder of ours.
fn is_ours(value: &Value) -> bool {
    let mut names = Path::new(value.as_str().unwrap_or("")).iter().rev().take(2);
    names.any(|name| name == "readignore" || name == "readignore.exe")
}
