//! The policy as an agent's own deny rules, for the routes that no hook sees.
//!
//! No agent's syntax can say all that a policy can. What cannot be said exactly is left to the
//! hook, so that a native rule does not refuse a path that the policy allows.

mod claude;
mod overlap;
mod wildcards;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use claude::{Anchor, claude_code};
pub use wildcards::{OrderedRules, kilo, opencode};

use super::plan::Scope;
use crate::host::paths::slashed;
use crate::policy::{
    Error, Kind, Policy, PolicyFile, Rule, Section, Step, escape_glob, matches_glob,
};

/// Agents try every rule on every call. Past this many in a section, the hook alone has the rest.
const RULE_LIMIT: usize = 500;

/// The usual files behind `.env.*`, named one by one when the pattern has exceptions.
const ENV_FILES: [&str; 5] =
    [".env", ".env.local", ".env.development", ".env.staging", ".env.production"];

/// One scope's policy, sorted by what a deny list can say of it.
#[derive(Debug, Clone, Default)]
pub struct NativeRules {
    /// Rules that no `!` touches, so whatever they match is protected.
    firm: Vec<Rule>,
    /// For each policy file, the other `[read]` rules with their exceptions, in order.
    excepted: Vec<Vec<Rule>>,
    /// Existing files and folders that only an excepted rule protects.
    found: Vec<PathBuf>,
    /// The `[read]` and `[edit]` lines of the project's own file.
    as_typed: Vec<(Section, String)>,
}

impl NativeRules {
    /// Gathers the rules of the policy files that belong to a scope. `root` is the project's.
    pub fn collect(policy: &Policy, scope: Scope, root: &Path) -> Result<Self, Error> {
        let places = policy.places();
        let mut secrets = Vec::new();
        let folders = match scope {
            Scope::Project if places.home.starts_with(root) => Vec::new(),
            Scope::Project => vec![root.to_owned()],
            Scope::User => {
                policy.outside_roots()?.into_iter().filter(|place| place.is_dir()).collect()
            }
            Scope::System => Vec::new(),
        };
        for folder in folders {
            policy.walk(&folder, &mut |entry| {
                let is_secret = entry.protection.is_unreadable();
                secrets.extend(
                    (is_secret && entry.kind != Kind::Other).then(|| entry.path.to_owned()),
                );
                let is_far = scope == Scope::User && entry.depth >= 2;
                if is_secret || is_far || entry.is_noise() { Step::Skip } else { Step::Enter }
            })?;
        }

        let belongs = |file: &Arc<PolicyFile>| match scope {
            Scope::Project => !file.is_global && file.path.starts_with(root),
            Scope::User => file.is_global && !file.path.starts_with(&places.system_config),
            Scope::System => file.is_global && file.path.starts_with(&places.system_config),
        };
        let mut files: Vec<_> = policy.loaded_files().into_iter().filter(belongs).collect();
        files.sort_by(|one, other| (&one.base, &one.path).cmp(&(&other.base, &other.path)));
        files.dedup();
        let mut native = Self::default();
        for file in &files {
            native.add_file(file, root);
        }
        native.keep_uncovered(secrets);
        Ok(native)
    }

    /// The rules of one file, which need not be on disk yet.
    pub fn of_file(file: &PolicyFile) -> Self {
        let mut native = Self::default();
        native.add_file(file, &file.base);
        native
    }

    fn add_file(&mut self, file: &PolicyFile, root: &Path) {
        let all: Vec<Rule> = file.rules().collect();
        if file.path == root.join(".readignore") {
            // To the Go tool, noise before any header was a read rule like any other.
            let section = |rule: &Rule| if rule.classified { Section::Read } else { rule.section };
            self.as_typed = all.iter().map(|rule| (section(rule), rule.text.clone())).collect();
        }
        for section in [Section::Read, Section::Use, Section::Edit, Section::Delete] {
            self.add_section(
                &all.iter().filter(|rule| rule.section == section).collect::<Vec<_>>(),
            );
        }
    }

    fn add_section(&mut self, rules: &[&Rule]) {
        let exceptions: Vec<(usize, overlap::PathGlob)> = (rules.iter().enumerate())
            .filter(|(_, rule)| rule.negated)
            .map(|(position, rule)| (position, overlap::PathGlob::new(&absolute_glob(rule))))
            .collect();
        let exceptions_to = |position: usize, rule: &Rule| -> Vec<usize> {
            let glob = overlap::PathGlob::new(&absolute_glob(rule));
            exceptions
                .iter()
                .filter(|(at, other)| *at > position && other.overlaps(&glob))
                .map(|e| e.0)
                .collect()
        };
        let mut excepted = std::collections::BTreeSet::new();
        for (position, &rule) in
            rules.iter().enumerate().filter(|(_, rule)| !rule.negated).take(RULE_LIMIT)
        {
            let touching = exceptions_to(position, rule);
            if touching.is_empty() {
                self.firm.push(rule.clone());
            } else if rule.section.is_unreadable() {
                excepted.extend(touching.into_iter().chain([position]));
                let names = ENV_FILES.into_iter().filter(|name| {
                    rule.glob.contains("env")
                        && !rule.folders_only
                        && matches(&rule.glob, name.as_ref())
                });
                let named = names.map(|name| Rule { glob: name.to_owned(), ..rule.clone() });
                self.firm.extend(named.filter(|named| exceptions_to(position, named).is_empty()));
            }
        }
        self.excepted.push(excepted.into_iter().map(|position| rules[position].clone()).collect());
    }

    fn keep_uncovered(&mut self, mut secrets: Vec<PathBuf>) {
        let excepted: Vec<_> =
            self.excepted.iter().flatten().filter(|r| !r.negated).map(absolute_glob).collect();
        let firm: Vec<_> = self.firm_unreadable().map(absolute_glob).collect();
        secrets.sort();
        secrets.dedup();
        let is_uncovered = |path: &PathBuf| {
            excepted.iter().any(|glob| matches(glob, path))
                && !firm.iter().any(|glob| matches(glob, path))
        };
        self.found = secrets.into_iter().filter(is_uncovered).take(RULE_LIMIT).collect();
    }

    fn firm_unreadable(&self) -> impl Iterator<Item = &Rule> {
        self.firm.iter().filter(|rule| rule.section.is_unreadable())
    }

    fn firm_in(&self, section: Section) -> impl Iterator<Item = &Rule> {
        self.firm.iter().filter(move |rule| rule.section == section)
    }
}

/// A pattern in git's syntax that matches this path alone.
pub fn literal_glob(path: &Path) -> String {
    escape_glob(&String::from_utf8_lossy(&slashed(path)))
}

/// A rule's pattern as seen from a folder at or above its base.
fn glob_from(rule: &Rule, folder: &Path) -> Option<String> {
    let base = literal_glob(rule.base.strip_prefix(folder).ok()?);
    let separator = if base.is_empty() || base.ends_with('/') { "" } else { "/" };
    Some(format!("{base}{separator}{}{}", if rule.anchored { "" } else { "**/" }, rule.glob))
}

fn absolute_glob(rule: &Rule) -> String {
    // An exception without a slash acts outside its base too, on `~/` and `../` rules.
    let is_everywhere = rule.negated && !rule.anchored;
    glob_from(rule, if is_everywhere { &rule.base } else { Path::new("") }).unwrap_or_default()
}

fn matches(glob: &str, path: &Path) -> bool {
    matches_glob(glob.as_bytes(), &slashed(path), false)
}

fn without_repeats<T: Clone + Eq + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = std::collections::HashSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}
