//! Merges our entries into the text of a settings file, and takes them out again.
//!
//! Every edit is a splice, so the user's comments, order and formatting stay byte for byte.

mod format;
mod interpose;
mod json;
mod json_layout;
mod json_merge;
mod profile;
mod toml;
mod toml_hooks;

pub use format::SettingsFormat;
use format::split_mark;

use super::error::Malformation;
use super::lines::BYTE_ORDER_MARK;
use super::record::FileRecord;
use crate::agents::plan::{Content, Entry, PlannedFile, Tolerance};
use crate::host::settings_json::check_plain;

impl SettingsFormat {
    /// The text with these entries and no others of ours. `record` learns how to take them out.
    pub fn merge(
        self,
        text: &str,
        entries: &[Entry],
        record: &mut FileRecord,
    ) -> Result<String, Malformation> {
        let (mark, body) = split_mark(text);
        let mut body = body.to_owned();
        let plain = interpose::make_room(self, &mut body, entries, record)?;
        let merged = self.add(&body, &plain, record)?;
        let merged = interpose::restore(self, merged, entries, record)?;
        Ok(format!("{mark}{merged}"))
    }

    /// The text without what `record` lists and what `entries` show to be ours.
    pub fn retract(
        self,
        text: &str,
        entries: &[Entry],
        record: &FileRecord,
    ) -> Result<String, Malformation> {
        let (mark, body) = split_mark(text);
        let mut record = record.clone();
        interpose::recognise(&self.parse(body)?, entries, &mut record);
        let rest = self.take_out(body, entries, &record)?;
        let rest = interpose::restore(self, rest, &[], &mut record)?;
        Ok(format!("{mark}{rest}"))
    }
}

/// Why the agent would pass over a hook file that we can parse.
pub fn intolerable(file: &PlannedFile, text: &str) -> Option<Malformation> {
    let Content::Settings(entries) = &file.content else { return None };
    let holds_hooks = entries.iter().any(|entry| matches!(entry, Entry::Hook { .. }));
    let fault = |line, cause: &str| Malformation { line, cause: cause.to_owned() };
    match (file.tolerance, split_mark(text)) {
        (Tolerance::Comments, _) => None,
        _ if !holds_hooks || SettingsFormat::of(&file.path) != SettingsFormat::Json => None,
        (Tolerance::PlainJson, (BYTE_ORDER_MARK, _)) => Some(fault(1, "a byte order mark")),
        (_, (_, body)) => {
            check_plain(body).err().map(|error| fault(error.line(), "a comment or trailing comma"))
        }
    }
}
