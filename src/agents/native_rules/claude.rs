//! Claude Code's `Read(...)` and `Edit(...)` deny rules.
//!
//! They beat every hook, and its sandbox obeys no `!`, so only rules without exceptions are written.

use std::path::Path;

use super::{absolute_glob, glob_from, literal_glob, without_repeats};
use crate::agents::plan::{Entry, Target, key};
use crate::policy::{Rule, Section};

/// What Claude Code's rules are relative to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    /// The project, for settings that are committed.
    Project,
    /// The file system's root, which holds wherever Claude Code is started.
    Absolute,
}

/// The entries for one of Claude Code's settings files.
pub fn claude_code(target: &Target, anchor: Anchor) -> Vec<Entry> {
    let rules = &target.rules;
    let written = |rule| pattern(rule, target, anchor);
    let found = rules.found.iter().filter(|_| anchor == Anchor::Absolute);
    let found = found.map(|path| from_top(&literal_glob(path)));
    let reads =
        rules.firm_unreadable().filter_map(written).chain(found).map(|pattern| ("Read", pattern));

    // An Edit rule refuses `rm` too, which only [delete] forbids. A Read rule stops edits by itself.
    let undeletable: Vec<_> =
        rules.firm_in(Section::Delete).map(|rule| (absolute_glob(rule), rule)).collect();
    let is_undeletable = |rule: &&Rule| {
        let glob = absolute_glob(rule);
        undeletable.iter().any(|(wider, other)| match glob.strip_prefix(wider) {
            Some("") => rule.folders_only || !other.folders_only,
            rest => rest.is_some_and(|rest| rest.starts_with('/') && !wider.ends_with("**")),
        })
    };
    let unwritable = rules.firm_in(Section::Read).chain(rules.firm_in(Section::Edit));
    let edits =
        unwritable.filter(is_undeletable).filter_map(written).map(|pattern| ("Edit", pattern));
    let items = reads.chain(edits).filter(|(_, pattern)| reads_as_in_git(pattern));
    let items = without_repeats(items.map(|(tool, pattern)| format!("{tool}({pattern})")));
    vec![Entry::Items { list: key(&["permissions", "deny"]), items }]
}

fn pattern(rule: &Rule, target: &Target, anchor: Anchor) -> Option<String> {
    let from = |folder: &Path| glob_from(rule, folder);
    let pattern = match anchor {
        _ if *rule.base == target.places.home && rule.anchored => {
            format!("~/{}", from(&rule.base)?)
        }
        Anchor::Absolute => from_top(&absolute_glob(rule)),
        Anchor::Project => from(&target.root)
            .map(|glob| if glob.starts_with("**/") { glob } else { format!("/{glob}") })?,
    };
    // Claude Code drops a final `/**`, and would then refuse a file of the folder's name too.
    let contents = if rule.folders_only { "/**" } else { "" };
    let pattern = if rule.folders_only && pattern.ends_with("**") {
        pattern + "/*/**"
    } else {
        pattern + contents
    };
    Some(if pattern.ends_with("/**") { pattern + "/*" } else { pattern })
}

/// Claude Code spells `/x` as `//x`, and `C:/x` as `//c/x`.
fn from_top(absolute: &str) -> String {
    match absolute.split_once(":/").filter(|_| cfg!(windows)) {
        Some((drive, rest)) => format!("//{}/{rest}", drive.to_lowercase()),
        None => format!("/{absolute}"),
    }
}

/// Claude Code reads negated and named classes otherwise, and the rule's own brackets must stay clear.
fn reads_as_in_git(pattern: &str) -> bool {
    !["[!", "[^", "[:", "(", ")"].iter().any(|text| pattern.contains(text))
        && !pattern.contains(char::is_control)
}
