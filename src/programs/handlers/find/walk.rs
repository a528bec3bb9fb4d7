//! Walks the real tree as `find` would.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::expression::{FindExpression, Query, Visited};
use crate::host::files::{self, Kind};
use crate::host::paths::resolve;
use crate::policy::{Policy, Step};
use crate::programs::handlers::walks::{StartingPoint, spelled};
use crate::shell::error::{Error, MOST_WORDS, Result};
use crate::shell::marks;

/// For each action, the paths that it may be taken on.
pub fn matches(
    query: &Query,
    points: &[StartingPoint],
    policy: &Policy,
) -> Result<Vec<Vec<String>>> {
    let matches = vec![Vec::new(); query.actions.len()];
    let mut walk = FindWalk { query, matches, followed: FxHashSet::default(), is_pruned: false };
    for StartingPoint { typed, path } in points {
        let Some(path) = path else {
            walk.matches.iter_mut().for_each(|paths| paths.push(marks::unknown()));
            continue;
        };
        let spellings = policy.spellings(path, true);
        let (Some(metadata), root) = (&spellings.metadata, spellings.resolved()) else { continue };
        let start = Visited { spelled: typed, path: root, kind: metadata.file_type().into() };
        if walk.visit(start, 0) == Step::Enter && metadata.is_dir() {
            policy.walk(root, &mut |entry| {
                let spelled = &spelled(typed, root, entry.path);
                walk.visit(Visited { spelled, path: entry.path, kind: entry.kind }, entry.depth)
            })?;
        }
    }
    if walk.is_too_long() { Err(Error::TooMany("files")) } else { Ok(walk.matches) }
}

struct FindWalk<'a> {
    query: &'a Query,
    matches: Vec<Vec<String>>,
    /// Where the links that were followed lead.
    followed: FxHashSet<PathBuf>,
    /// Whether the file at hand is sure to be pruned.
    is_pruned: bool,
}

impl FindWalk<'_> {
    fn is_too_long(&self) -> bool {
        self.matches.iter().any(|paths| paths.len() > MOST_WORDS)
    }

    fn visit(&mut self, mut file: Visited, depth: usize) -> Step {
        let is_followed = self.query.follows_links && file.kind == Kind::Link;
        if is_followed && let Ok(Some(kind)) = files::kind(file.path) {
            file.kind = kind;
        }
        self.is_pruned = false;
        if depth >= self.query.shallowest {
            self.evaluate(&self.query.expression, &file, true);
        }
        if self.is_too_long() {
            Step::Stop
        } else if self.is_pruned || self.query.deepest.is_some_and(|deepest| depth >= deepest) {
            Step::Skip
        } else if is_followed && self.followed.insert(resolve(file.path, file.path, true).path) {
            Step::Follow
        } else {
            Step::Enter
        }
    }

    /// `is_certain` says whether find is sure to get this far.
    fn evaluate(
        &mut self,
        expression: &FindExpression,
        file: &Visited,
        mut is_certain: bool,
    ) -> Option<bool> {
        match expression {
            FindExpression::Test(test) => test(file),
            FindExpression::Not(inner) => {
                self.evaluate(inner, file, is_certain).map(|holds| !holds)
            }
            FindExpression::Prune => {
                self.is_pruned |= is_certain;
                Some(true)
            }
            FindExpression::Take(position) => {
                self.matches[*position].push(file.spelled.to_owned());
                Some(true)
            }
            FindExpression::All(terms) | FindExpression::Any(terms) => {
                let deciding = matches!(expression, FindExpression::Any(_));
                let mut result = Some(!deciding);
                for term in terms {
                    match self.evaluate(term, file, is_certain) {
                        Some(holds) if holds == deciding => return Some(deciding),
                        Some(_) => {}
                        None => (result, is_certain) = (None, false),
                    }
                }
                result
            }
        }
    }
}
