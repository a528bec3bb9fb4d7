//! Adds whole lines to a shell's start-up file, and takes them out again.

use crate::agents::plan::Entry;
use crate::install::lines;
use crate::install::record::FileRecord;

/// The text with the lines of these entries, and none that only an earlier install added.
pub fn merge(text: &str, entries: &[Entry], record: &mut FileRecord) -> String {
    let mut text = text.to_owned();
    let earlier = std::mem::take(&mut record.added);
    for line in earlier.values().flatten() {
        if !lines_of(entries).any(|wanted| wanted == line) {
            remove(&mut text, line);
        }
    }
    for entry in entries {
        let Entry::Items { list, items } = entry else { continue };
        for line in items {
            if !text.lines().any(|present| present == line) {
                lines::append(&mut text, line);
            }
        }
        record.note_added(list, items.clone());
    }
    text
}

pub fn retract(text: &str, entries: &[Entry], record: &FileRecord) -> String {
    let mut text = text.to_owned();
    for line in lines_of(entries).chain(record.added.values().flatten()) {
        remove(&mut text, line);
    }
    text
}

fn lines_of(entries: &[Entry]) -> impl Iterator<Item = &String> {
    entries.iter().flat_map(|entry| match entry {
        Entry::Items { items, .. } => items.as_slice(),
        _ => &[],
    })
}

fn remove(text: &mut String, line: &str) {
    let mut places = text.rmatch_indices(line).map(|(start, _)| lines::around(text, start));
    if let Some(place) = places.find(|place| text[place.clone()] == *line) {
        lines::remove(text, place);
    }
}
