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
    if !old.is_empty() && !old.ends_with('\n') && !added.starts_with('\n') {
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
    let exact: FxHashSet<_> = keys(&old).collect();
    let by_shell = || names_set_by_a_shell(added).find(|name| exact.contains(name));
    match keys(&new).find(|key| taken.contains(&key.to_uppercase())).or_else(by_shell) {
        Some(key) => Err(AppendFault::Overrides(key.to_owned())),
        None => Ok(()),
    }
}

/// A shell takes `A=1 B=2` or `A=1;B=2` for two assignments.
fn names_set_by_a_shell(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = lines.flat_map(|line| line.split([' ', '\t', ';', '&', '|']));
    words.filter_map(|word| Some(word.split_once('=')?.0.trim_end_matches('+')))
}

fn parse(text: &str) -> Document {
    Document::parse(Path::new(".env"), text)
}

fn keys(document: &Document) -> impl Iterator<Item = &str> {
    document.nodes.iter().filter_map(|node| node.name.as_deref())
}
