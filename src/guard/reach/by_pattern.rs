//! Keeps a search out of protected files in folders that nobody has looked at.
//!
//! The rules' own patterns are excluded. They carry no `!`, so they may leave out more.

use std::path::{Path, PathBuf};

use super::found::{NamePattern, Reached, Sweep};
use crate::guard::call::Masking;
use crate::guard::context::Guard;
use crate::guard::refusal::{Advice, Attempt, Judged, Refusal};
use crate::policy::{Hit, Rule, Section};

/// Adds a pattern for each rule that could match below the sweep's root. Returns the paths that
/// rules spell out, which need no pattern since they can be looked up.
pub fn add_rules(
    guard: &Guard,
    sweep: Sweep,
    policy_files: &[PathBuf],
    reach: &mut Reached,
) -> Judged<Vec<PathBuf>> {
    let mut files = guard.policy.files_above(sweep.root)?;
    for folder in policy_files.iter().filter_map(|file| file.parent()) {
        let scope = guard.policy.scope_in(folder);
        files.extend(scope.files().filter(|file| *file.base == *folder).cloned());
    }
    let sections: &[_] = match guard.masking {
        Masking::On => &Section::UNREADABLE,
        Masking::Partial | Masking::Off => &Section::MASKED,
    };
    let mut spelled_out = Vec::new();
    let rules = files.iter().flat_map(|file| file.rules());
    for rule in rules.filter(|rule| !rule.negated && sections.contains(&rule.section)) {
        let names: Vec<_> = rule.glob.split('/').collect();
        let plain = names.iter().take_while(|name| !name.contains(['*', '?', '[', '\\'])).count();
        let start = names[..plain].iter().fold(rule.base.to_path_buf(), |path, it| path.join(it));
        if rule.anchored && plain == names.len() {
            spelled_out.push(start);
        } else if !rule.anchored || start.starts_with(sweep.root) || sweep.root.starts_with(start) {
            reach.patterns.push(pattern_of(rule, sweep.root)?);
        }
    }
    Ok(spelled_out)
}

/// By the last name in the rule that is more than wildcards.
fn pattern_of(rule: Rule, root: &Path) -> Judged<NamePattern> {
    let last = rule.glob.rsplit('/').enumerate().find(|(_, name)| name.contains(|c| c != '*'));
    let Some((position, name)) = last else {
        // Nothing would be left to search.
        let hit = Hit { path: root.to_owned(), rule };
        return Err(Refusal::by_rule(&hit, Attempt::Sweep, Advice::SearchLess));
    };
    let (glob, folders_only) = (portable(name), rule.folders_only || position > 0);
    let path = root.join("**").join(&glob);
    Ok(NamePattern { glob, folders_only, hit: Hit { path, rule } })
}

/// A glob that matches at least as much, without what searchers and agents read differently.
fn portable(glob: &str) -> String {
    let (mut portable, mut rest) = (String::new(), glob);
    while let Some(character) = rest.chars().next() {
        let class_end = rest.get(2..).and_then(|after| after.find(']')).map(|at| at + 3);
        let (length, is_plain) = match (character, class_end) {
            ('[', Some(_)) if rest.contains("[:") => return portable + "*",
            ('[', Some(end)) => {
                let is_simple = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
                (end, rest[1..end - 1].chars().all(is_simple))
            }
            ('\\', _) => (rest.chars().take(2).map(char::len_utf8).sum(), false),
            _ => (character.len_utf8(), !" ,{}[".contains(character)),
        };
        portable += if is_plain { &rest[..length] } else { "?" };
        rest = &rest[length..];
    }
    portable.replace("**", "*")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_portable_glob_has_no_separators_or_escapes() {
        let globs = ["*.pem", ".env[-_~ 0-9]*", "a b,[0-9]", r"\#x", "k[[:digit:]].key"];
        assert_eq!(globs.map(super::portable), ["*.pem", ".env?*", "a?b?[0-9]", "?x", "k*"]);
    }
}
