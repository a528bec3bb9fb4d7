//! Files such as `.env.example`, which say what a secret file should hold.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::files::{TEMPLATE_MARKS, is_template};
use super::formats::Document;
use super::pick;
use super::secret::Judging;
use super::words::words;
use crate::host::decode_text;
use crate::host::files::{self, Kind};
use crate::inventory::Inventory;
use crate::policy::{Operation, Verdict};

const MOST_TEMPLATES: usize = 100;
const MOST_TEMPLATE_BYTES: usize = 256 * 1024;

pub struct Template {
    pub path: PathBuf,
    text: String,
    pub document: Document,
}

/// The templates in a folder that an agent may read. One that cannot be listed, judged or read is
/// left out, so an error only masks more and shows less.
fn readable_in(folder: &Path, inventory: &Inventory) -> Vec<Template> {
    let Ok(mut entries) = files::list(folder) else { return Vec::new() };
    entries.retain(|entry| entry.kind == Kind::File && is_template(&entry.name.to_string_lossy()));
    entries.sort_by(|one, other| one.name.cmp(&other.name));
    let open = |path: PathBuf| {
        let verdict = inventory.judge(&path, Operation::Read);
        if !matches!(verdict, Ok(Verdict::Allowed | Verdict::Hidden(_))) {
            return None;
        }
        let text = decode_text(&files::read(&path, MOST_TEMPLATE_BYTES).ok()??).into_owned();
        Some(Template { document: Document::parse(&path, &text), text, path })
    };
    entries.iter().take(MOST_TEMPLATES).filter_map(|entry| open(folder.join(&entry.name))).collect()
}

/// The template of a file: the one whose name is the file's with a mark such as `example`, or else
/// `.env.example` for `.env.local`.
pub fn of(file: &Path, inventory: &Inventory) -> Option<Template> {
    let stem_of = |path: &Path| {
        let mut words = words(&path.file_name().unwrap_or_default().to_string_lossy());
        words.retain(|word| !TEMPLATE_MARKS.contains(&word.trim_end_matches('s')));
        words
    };
    let (own, mut templates) = (stem_of(file), readable_in(file.parent()?, inventory));
    templates.retain(|template| template.path != file);
    let with_stem =
        |stem: &[String]| templates.iter().position(|other| stem_of(&other.path) == stem);
    let is_local = own == ["env", "local"];
    let found = with_stem(&own).or_else(|| if is_local { with_stem(&own[..1]) } else { None })?;
    Some(templates.swap_remove(found))
}

/// The values that the templates of these folders hold, which the agent may read anyway.
pub fn public_values<'a>(
    folders: impl IntoIterator<Item = &'a Path>,
    inventory: &Inventory,
) -> FxHashSet<Vec<u8>> {
    let mut values = FxHashSet::default();
    let templates = folders.into_iter().flat_map(|folder| readable_in(folder, inventory));
    for Template { path, text, document } in templates.take(MOST_TEMPLATES) {
        let found = pick::find(&path, &text, &document, Judging::DoubtIsSecret);
        values.extend(found.into_iter().map(|secret| secret.value));
        values.extend(document.scalars().map(|(_, scalar)| scalar.text.clone().into_bytes()));
    }
    values
}
