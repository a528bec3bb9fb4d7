//! The `permission` rules of opencode and kilo.
//!
//! A pattern matches the whole path from the git root, `*` crosses slashes, there are no classes,
//! and the last match wins.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Map, Value};

use super::overlap::{Part, PathGlob, Piece, names_overlap, pieces};
use super::{glob_from, without_repeats};
use crate::agents::plan::{Entry, Scope, Target, key};
use crate::policy::{Rule, Section};

const DENY: &str = "deny";
const ALLOW: &str = "allow";

/// A pattern and its action.
type Permission = (String, String);

/// Rules for a map in which the last match wins.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OrderedRules {
    /// Denials, each group with the exceptions that it needs.
    excepted: Vec<Permission>,
    /// Denials that need none. They come last, out of any exception's reach.
    firm: Vec<Permission>,
}

impl OrderedRules {
    /// The rules to append after the user's own. If one of our exceptions could loosen a rule of
    /// theirs, or is taken, the denials that need exceptions are left to the plugin.
    pub fn beside(&self, users: &[Permission]) -> Vec<Permission> {
        let clashes = |ours: &str| {
            let meets = |theirs: &str| names_overlap(&pieces(theirs), &pieces(ours));
            users
                .iter()
                .any(|(theirs, action)| theirs == ours || (action != ALLOW && meets(theirs)))
        };
        let is_safe =
            !self.excepted.iter().any(|(pattern, action)| action == ALLOW && clashes(pattern));
        let mut taken: HashSet<&str> = users.iter().map(|(pattern, _)| pattern.as_str()).collect();
        let from_last = self.excepted.iter().filter(|_| is_safe).chain(&self.firm).rev();
        let mut rules: Vec<_> =
            from_last.filter(|(pattern, _)| taken.insert(pattern)).cloned().collect();
        rules.reverse();
        rules
    }

    /// How an install record names a rule.
    pub fn label((pattern, action): &Permission) -> String {
        format!("{action} {pattern}")
    }
}

/// The entries for a project's `opencode.json`.
pub fn opencode(target: &Target) -> Vec<Entry> {
    entries(target, "https://opencode.ai/config.json", |pattern| pattern)
}

/// The entries for a project's `kilo.json`.
pub fn kilo(target: &Target) -> Vec<Entry> {
    entries(target, "https://app.kilo.ai/config.json", |pattern| {
        pattern.strip_prefix("**/").unwrap_or(pattern)
    })
}

fn entries(target: &Target, schema: &str, go_spelling: fn(&str) -> &str) -> Vec<Entry> {
    if target.scope != Scope::Project {
        return Vec::new();
    }
    let (rules, top) = (&target.rules, target.git_root.as_deref().unwrap_or(&target.root));
    let mut read = OrderedRules::default();
    let mut loose = Vec::new();
    for rule in rules.firm_unreadable() {
        let denial = Denial::of(rule, top);
        if denial.overreach.is_empty() {
            read.firm.extend(denial.rules())
        } else {
            loose.extend(denial.rules())
        }
    }
    for rule in rules.excepted.iter().flatten() {
        read.excepted.extend(if rule.negated {
            exception(rule, top)
        } else {
            Denial::of(rule, top).rules()
        });
    }
    read.excepted.extend(loose);
    // No `allow` goes under `edit`: it would approve edits that the user's other files want asked.
    let unwritable = rules.firm_in(Section::Read).chain(rules.firm_in(Section::Edit));
    let exact =
        unwritable.map(|rule| Denial::of(rule, top)).filter(|denial| denial.overreach.is_empty());
    let edit =
        OrderedRules { firm: without_repeats(exact.flat_map(Denial::rules)), excepted: Vec::new() };

    let (read_key, edit_key) = (key(&["permission", "read"]), key(&["permission", "edit"]));
    let snapshot = |section| go_snapshot(&rules.as_typed, section, go_spelling);
    let maps = vec![
        (read_key.clone(), snapshot(Section::Read)),
        (edit_key.clone(), snapshot(Section::Edit)),
    ];
    let (schema_key, schema) = (key(&["$schema"]), Value::from(schema));
    let has_lines =
        rules.as_typed.iter().any(|(section, _)| matches!(section, Section::Read | Section::Edit));
    let snapshots = [[maps.clone(), vec![(schema_key.clone(), schema.clone())]].concat(), maps];
    let ours = [
        // Or else the agent adds it when it starts, and it outlasts an uninstall.
        Entry::Default { key: schema_key, value: schema },
        Entry::Rules { map: read_key, rules: read },
        Entry::Rules { map: edit_key, rules: edit },
    ];
    snapshots.into_iter().filter(|_| has_lines).map(Entry::Superseded).chain(ours).collect()
}

/// The Go tool copied the policy's lines without translating them.
fn go_snapshot(lines: &[(Section, String)], section: Section, spelling: fn(&str) -> &str) -> Value {
    let rules = lines.iter().filter(|(theirs, _)| *theirs == section).map(|(_, line)| {
        let (pattern, action) =
            line.strip_prefix('!').map_or((line.as_str(), DENY), |pattern| (pattern, ALLOW));
        (spelling(pattern).to_owned(), action.into())
    });
    Value::Object(rules.collect::<Map<_, _>>())
}

/// A rule in wildcards. It is empty if they cannot say it.
#[derive(Default)]
struct Denial {
    patterns: Vec<String>,
    /// What `patterns` match only because a `*` crossed a slash.
    overreach: Vec<String>,
}

impl Denial {
    fn of(rule: &Rule, top: &Path) -> Self {
        let Some(glob) = glob_from(rule, top) else { return Self::default() };
        let parts = PathGlob::new(&glob).0;
        let mut crossing_stars = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let Part::Name(name) = part else { continue };
            for (offset, piece) in name.iter().enumerate() {
                // Below a match everything is protected, and after `**` any folder may stand.
                let is_last = index + 1 == parts.len() && offset + 1 == name.len();
                let is_first = offset == 0 && index > 0 && parts[index - 1] == Part::Names;
                match piece {
                    Piece::Star if is_last || is_first => {}
                    Piece::Star => crossing_stars.push((index, offset)),
                    Piece::OneOf(_) | Piece::Character('*' | '?' | '\\') => return Self::default(),
                    Piece::Character(_) => {}
                }
            }
        }
        let crossed = crossing_stars.into_iter().flat_map(|(index, offset)| {
            let mut parts = parts.clone();
            if let Part::Name(name) = &mut parts[index] {
                name.splice(offset..offset, [Piece::Star, Piece::Character('/')]);
            }
            wildcards(&parts, rule.folders_only)
        });
        Self { overreach: crossed.collect(), patterns: wildcards(&parts, rule.folders_only) }
    }

    fn rules(self) -> Vec<Permission> {
        let denied = self.patterns.into_iter().map(|pattern| (pattern, DENY.to_owned()));
        denied
            .chain(self.overreach.into_iter().map(|pattern| (pattern, ALLOW.to_owned())))
            .collect()
    }
}

/// An exception may match too much: the plugin still refuses the rest.
fn exception(rule: &Rule, top: &Path) -> Vec<Permission> {
    let patterns =
        glob_from(rule, top).map(|glob| wildcards(&PathGlob::new(&glob).0, rule.folders_only));
    patterns.into_iter().flatten().map(|pattern| (pattern, ALLOW.to_owned())).collect()
}

/// The patterns for what `parts` match and for what lies below that.
fn wildcards(parts: &[Part], folders_only: bool) -> Vec<String> {
    let mut patterns = vec![String::new()];
    for (index, part) in parts.iter().enumerate() {
        let (next, name) = (parts.get(index + 1), spelled(part));
        let slash = if next.is_some() { "/" } else { "" };
        let longer = patterns.iter().map(|start| format!("{start}{name}{slash}"));
        patterns = match (part, next) {
            (Part::Names, Some(next))
                if spelled(next).starts_with('*') && next != &Part::Name(vec![Piece::Star]) =>
            {
                patterns
            }
            // `**/` may stand for no folder at all, and `*/` may not.
            (Part::Names, Some(_)) => patterns.iter().cloned().chain(longer).take(16).collect(),
            _ => longer.collect(),
        };
    }
    let name = parts.last().map(spelled).unwrap_or_default();
    let may_be_folder = !name.ends_with('*') && !name.trim_start_matches('.').contains('.');
    let below = patterns
        .iter()
        .filter(|_| folders_only || may_be_folder)
        .map(|pattern| format!("{pattern}/*"));
    patterns.iter().filter(|_| !folders_only).cloned().chain(below).collect()
}

fn spelled(part: &Part) -> String {
    let Part::Name(name) = part else { return "*".into() };
    let character = |piece: &Piece| match piece {
        Piece::Star => '*',
        Piece::OneOf(_) | Piece::Character('*' | '\\') => '?',
        Piece::Character(character) => *character,
    };
    name.iter().map(character).collect()
}
