//! An append to a dotenv file adds new keys only, and never joins the last line.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::refusal::AppendFault;
use crate::secrets::formats::Document;

/// `added` may hold the shell analysis' marks for unknown text, but only inside values.
pub(super) fn check(old: &str, added: &str) -> Result<(), AppendFault> {
    if added.is_empty() {
        return Ok(());
    }
    if !old.is_empty() && !old.ends_with('\n') && !added.starts_with(['\n', '\r']) {
        return Err(AppendFault::JoinsLastLine);
    }
    if old.trim_end_matches(['\n', '\r']).ends_with('\\') && !old.ends_with("\n\n") {
        return Err(AppendFault::JoinsLastLine);
    }
    let new = parse(added);
    if !new.flaws.is_empty() {
        return Err(AppendFault::NotAssignments);
    }
    // A quote in the new text would close one that the file left open, and change that value.
    // One more key shows whether what follows is read as keys at all.
    let old = parse(&format!("{old}\n-=\n"));
    if old.sure_nodes() < old.nodes.len() {
        return Err(AppendFault::NotDotenv);
    }
    // Some loaders take no notice of letter case.
    let taken: FxHashSet<_> = keys(&old).map(str::to_uppercase).collect();
    match keys(&new).find(|key| taken.contains(&key.to_uppercase())) {
        Some(key) => Err(AppendFault::Overrides(key.to_owned())),
        None => Ok(()),
    }
}

fn parse(text: &str) -> Document {
    Document::parse(Path::new(".env"), text)
}

fn keys(document: &Document) -> impl Iterator<Item = &str> {
    document.nodes.iter().filter_map(|node| node.name.as_deref())
}
