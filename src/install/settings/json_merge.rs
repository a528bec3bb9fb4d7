//! What each kind of [`Entry`] means in a JSON settings file.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::json::JsonText;
use crate::agents::plan::{Entry, Key, handlers, runs_readignore, value_at};
use crate::install::error::Malformation;
use crate::install::record::FileRecord;
use crate::install::record::{key_of, pointer};

pub fn merge(
    text: &str,
    entries: &[Entry],
    record: &mut FileRecord,
) -> Result<String, Malformation> {
    let mut merger = Merger::new(text, std::mem::take(record))?;
    merger.note_blanks(entries);
    merger.remove_unplanned(entries)?;
    for entry in entries {
        match entry {
            Entry::Hook { list, element } => merger.set_hook(list, Some(element))?,
            Entry::Items { list, items } => merger.set_items(list, items)?,
            Entry::Default { key, .. } if merger.get(key).is_some() => {}
            Entry::Default { key, value } | Entry::Pin { key, value } => merger.pin(key, value)?,
            Entry::Interpose { .. } | Entry::Superseded(_) => {}
        }
    }
    merger.tidy()?;
    *record = merger.record;
    Ok(merger.document.into_text())
}

pub fn retract(text: &str, entries: &[Entry], record: &FileRecord) -> Result<String, Malformation> {
    let mut merger = Merger::new(text, record.clone())?;
    merger.remove_superseded(entries)?;
    for list in merger.hook_lists(entries) {
        merger.set_hook(&list, None)?;
    }
    merger.remove_unplanned(&[])?;
    let was_ours = !merger.shrunk.is_empty();
    merger.tidy()?;
    if was_ours && record.is_empty() {
        merger.remove_lone_defaults(entries)?;
    }
    Ok(merger.document.into_text())
}

struct Merger {
    document: JsonText,
    record: FileRecord,
    /// The lists and maps that lost a member, and so may be left over.
    shrunk: BTreeSet<Key>,
}

impl Merger {
    fn new(text: &str, record: FileRecord) -> Result<Self, Malformation> {
        Ok(Self { document: JsonText::new(text)?, record, shrunk: BTreeSet::new() })
    }

    fn get(&self, key: &[String]) -> Option<&Value> {
        value_at(self.document.value(), key)
    }

    fn list(&self, key: &[String]) -> Vec<Value> {
        self.get(key).and_then(Value::as_array).cloned().unwrap_or_default()
    }

    fn remove(&mut self, key: &[String], indices: &[usize]) -> Result<(), Malformation> {
        if indices.is_empty() {
            return Ok(());
        }
        self.shrunk.insert(key.to_vec());
        self.document.remove(key, indices)
    }

    fn unset(&mut self, key: &[String]) -> Result<(), Malformation> {
        self.shrunk.extend(key.split_last().map(|(_, parent)| parent.to_vec()));
        self.document.unset(key)
    }

    /// Remembers the user's empty lists and maps, which must outlast our stay in them.
    fn note_blanks(&mut self, entries: &[Entry]) {
        for key in entries.iter().filter_map(Entry::key) {
            for above in (0..=key.len()).map(|length| &key[..length]) {
                if let Some(blank) = self.document.blank(above) {
                    self.record.blanks.insert(pointer(above), blank.replace('\r', ""));
                }
            }
        }
    }

    /// Removes what an earlier install or the Go tool put there and these entries lack.
    fn remove_unplanned(&mut self, entries: &[Entry]) -> Result<(), Malformation> {
        let is_unplanned = |key: &Key| entries.iter().all(|entry| entry.key() != Some(key));
        self.remove_superseded(entries)?;
        for list in self.hook_lists(entries).into_iter().filter(is_unplanned) {
            self.set_hook(&list, None)?;
        }
        for key in
            self.record.added.keys().map(|at| key_of(at)).filter(is_unplanned).collect::<Vec<_>>()
        {
            match self.get(&key) {
                Some(Value::Object(_)) => self.remove_rules(&key)?,
                _ => self.set_items(&key, &[])?,
            }
        }
        for (key, pinned) in self.record.take_pins(is_unplanned) {
            match pinned.previous {
                _ if self.get(&key) != Some(&pinned.value) => {}
                Some(previous) => self.document.set(&key, previous.into())?,
                None => self.unset(&key)?,
            }
        }
        Ok(())
    }

    fn remove_superseded(&mut self, entries: &[Entry]) -> Result<(), Malformation> {
        for entry in entries {
            if let Entry::Superseded(values) = entry
                && self.record.added.is_empty()
                && values.iter().all(|(key, value)| self.get(key) == Some(value))
            {
                values.iter().try_for_each(|(key, _)| self.unset(key))?;
            }
        }
        Ok(())
    }

    /// The list of every event that stands beside one of ours.
    fn hook_lists(&self, entries: &[Entry]) -> BTreeSet<Key> {
        let tables = entries.iter().filter_map(|entry| match entry {
            Entry::Hook { list, .. } => Some(list.split_last()?.1),
            _ => None,
        });
        let events = |table: &[String]| self.document.names(table).into_iter();
        tables
            .flat_map(|table| events(table).map(move |event| [table, &[event]].concat()))
            .collect()
    }

    /// Makes `wanted` our only element in a list, in the place of an earlier one if there is any.
    fn set_hook(&mut self, list: &Key, wanted: Option<&Value>) -> Result<(), Malformation> {
        let element_key = |index: usize| [list.as_slice(), &[index.to_string()]].concat();
        let elements = self.list(list);
        let mut wholly_ours = Vec::new();
        for (index, element) in elements.iter().enumerate() {
            let ours = positions(handlers(element), runs_readignore);
            if Some(element) == wanted
                || (!ours.is_empty() && ours.len() == handlers(element).len())
            {
                wholly_ours.push(index);
            } else if !ours.is_empty() {
                self.document
                    .remove(&[element_key(index), vec!["hooks".into()]].concat(), &ours)?;
            }
        }
        match (wanted, wholly_ours.split_first()) {
            (None, _) => self.remove(list, &wholly_ours),
            (Some(wanted), None) => self.document.append(list, vec![(None, wanted.clone())]),
            (Some(wanted), Some((&first, repeats))) => {
                if elements[first] != *wanted {
                    self.document.set(&element_key(first), wanted.clone())?;
                }
                self.remove(list, repeats)
            }
        }
    }

    fn set_items(&mut self, list: &Key, wanted: &[String]) -> Result<(), Malformation> {
        let mut owned: HashSet<String> =
            self.record.added.remove(&pointer(list)).into_iter().flatten().collect();
        let is_wanted: HashSet<&str> = wanted.iter().map(String::as_str).collect();
        let present = self.list(list);
        // Only one copy of an item is ours; another was typed by the user.
        let is_stale = |item: &str| !is_wanted.contains(item) && owned.remove(item);
        let stale =
            positions(present.iter().map(|item| item.as_str().unwrap_or_default()), is_stale);
        self.remove(list, &stale)?;

        let present: HashSet<&str> = present.iter().filter_map(Value::as_str).collect();
        let missing = wanted.iter().filter(|item| !present.contains(item.as_str()));
        self.document.append(list, missing.map(|item| (None, json!(item))).collect())?;
        let ours =
            wanted.iter().filter(|&item| owned.contains(item) || !present.contains(item.as_str()));
        self.record.note_added(list, ours.cloned().collect());
        Ok(())
    }

    /// Takes out the permission rules that a record lists, each as its action and its pattern.
    fn remove_rules(&mut self, map: &Key) -> Result<(), Malformation> {
        let owned: HashSet<String> =
            self.record.added.remove(&pointer(map)).into_iter().flatten().collect();
        // A rule whose action the user has changed is the user's.
        let is_ours = |pattern: String| {
            let action = self.get(map).and_then(|map| map[&pattern].as_str());
            action.is_some_and(|action| owned.contains(&format!("{action} {pattern}")))
        };
        let ours = positions(self.document.names(map), is_ours);
        self.remove(map, &ours)
    }

    fn pin(&mut self, key: &Key, value: &Value) -> Result<(), Malformation> {
        let present = self.get(key).cloned();
        if present.as_ref() == Some(value) {
            return Ok(());
        }
        self.record.note_pin(key, value, present.as_ref());
        self.document.set(key, value.clone())
    }

    /// Puts each list or map that we emptied back as it was before us, innermost first.
    fn tidy(&mut self) -> Result<(), Malformation> {
        while let Some(key) = self.shrunk.pop_last() {
            if self.document.blank(&key).is_some() {
                match self.record.blanks.remove(&pointer(&key)) {
                    Some(blank) => self.document.set_blank(&key, &blank)?,
                    None => self.unset(&key)?,
                }
            } else if self.document.names(&key) == ["*"]
                && self.record.expanded.remove(&pointer(&key))
            {
                let action = self.get(&key).map(|map| map["*"].clone()).unwrap_or_default();
                self.document.set(&key, action)?;
            }
        }
        Ok(())
    }

    /// Without a record, a file that is left with nothing but our defaults was ours.
    fn remove_lone_defaults(&mut self, entries: &[Entry]) -> Result<(), Malformation> {
        let defaults = entries.iter().filter_map(|entry| match entry {
            Entry::Default { key, value } if self.get(key) == Some(value) => Some(key),
            _ => None,
        });
        let defaults: Vec<&Key> = defaults.collect();
        if defaults.len() == self.document.names(&[]).len() {
            defaults.into_iter().try_for_each(|key| self.unset(key))?;
        }
        self.tidy()
    }
}

fn positions<T>(
    items: impl IntoIterator<Item = T>,
    mut is_sought: impl FnMut(T) -> bool,
) -> Vec<usize> {
    items
        .into_iter()
        .enumerate()
        .filter_map(|(index, item)| is_sought(item).then_some(index))
        .collect()
}
