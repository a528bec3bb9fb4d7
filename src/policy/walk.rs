//! The one tree walker.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::error::Error;
use super::generated::is_bulk_folder;
use super::rule::{Hit, Protection, Rule, Section};
use super::scope::Scope;
use super::sources::{Marks, Policy};
use crate::host::files::{self, Kind, Listed};
use crate::host::paths::{normalize, slashed};

/// Something below the root of a walk.
pub struct Entry<'a> {
    pub path: &'a Path,
    pub kind: Kind,
    /// 0 where the system does not tell it.
    pub inode: u64,
    /// 1 for the root's own entries.
    pub depth: usize,
    /// By its path alone: the inventory knows other names.
    pub protection: Protection,
    name: &'a OsStr,
    scope: &'a Scope,
}

impl Entry<'_> {
    pub fn name(&self) -> &OsStr {
        self.name
    }

    pub fn rule(&self, section: Section) -> Option<Rule> {
        self.scope.rule(&slashed(self.path), self.kind == Kind::Folder, &[section])
    }

    /// By the first of `sections` that matches it.
    pub fn hit(&self, sections: &[Section]) -> Option<Hit> {
        let section = sections.iter().find(|&&section| self.protection.has(section))?;
        Some(Hit { path: self.path.to_owned(), rule: self.rule(*section)? })
    }

    /// Whether it is a dependency, cache or version-control folder that no rule keeps secret.
    pub fn is_noise(&self) -> bool {
        self.kind == Kind::Folder
            && is_bulk_folder(self.name.as_encoded_bytes())
            && !self.protection.is_unreadable()
    }
}

/// What the walk does after an entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// Go on, into the entry if it is a folder.
    Enter,
    Skip,
    /// Go on, into the entry even if it is a link to a folder. The visitor must avoid cycles.
    Follow,
    Stop,
}

/// A folder that could not be listed, or whose own policy is broken.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unjudged {
    pub folder: PathBuf,
    pub error: Error,
    /// Whether it is closed to this user, and so to the agent's programs too.
    pub is_denied: bool,
}

impl Unjudged {
    /// A folder's entries, or why they are not known.
    pub fn or_list(folder: &Path) -> Result<Vec<Listed>, Self> {
        match files::list(folder) {
            Ok(entries) => Ok(entries),
            // A process may end while its folder is read.
            Err(_) if folder.starts_with("/proc") => Ok(Vec::new()),
            Err(error) => Err(Self::unlisted(&error)),
        }
    }

    pub fn unlisted(error: &files::LookupError) -> Self {
        let cause = format_args!("cannot be listed: {}", error.cause);
        Self {
            folder: error.path.clone(),
            error: Error::about(&error.path, cause, "name a folder that does not hold it"),
            is_denied: error.is_denied(),
        }
    }

    /// The folder is closed as if it stood under `[read]`, with the cause in place of a pattern.
    pub fn as_hit(&self) -> Hit {
        let problem = self.error.problems.first();
        let rule = Rule {
            section: Section::Read,
            text: problem.map_or_else(String::new, |problem| problem.cause.clone()),
            file: problem.map_or(&self.folder, |problem| &problem.file).as_path().into(),
            line: problem.and_then(|problem| problem.line).unwrap_or(0),
            negated: false,
            glob: "*".to_owned(),
            base: self.folder.as_path().into(),
            anchored: true,
            folders_only: false,
            classified: false,
        };
        Hit { path: self.folder.clone(), rule }
    }

    pub fn broken(folder: &Path, error: Error) -> Self {
        Self { folder: folder.to_owned(), error, is_denied: false }
    }
}

struct Walker<'a> {
    policy: &'a Policy,
    visit: &'a mut dyn FnMut(&Entry) -> Step,
    unjudged: Vec<Unjudged>,
}

impl Policy {
    /// Visits everything below `root`, each folder just before its contents, in no other order.
    /// Policy files met on the way take effect. A folder that cannot be judged is an error, unless
    /// it is closed to the agent's programs too.
    pub fn walk(&self, root: &Path, visit: &mut dyn FnMut(&Entry) -> Step) -> Result<(), Error> {
        let unjudged = self.walk_past_faults(root, visit);
        unjudged.into_iter().find(|folder| !folder.is_denied).map_or(Ok(()), |it| Err(it.error))
    }

    /// As [`Self::walk`]. Returns the folders that it could not judge, and so did not enter.
    #[must_use]
    pub fn walk_past_faults(
        &self,
        root: &Path,
        visit: &mut dyn FnMut(&Entry) -> Step,
    ) -> Vec<Unjudged> {
        let root = normalize(&self.cwd().join(root));
        let mut walker = Walker { policy: self, visit, unjudged: Vec::new() };
        walker.descend(&root, 1, &|_| Scope::clone(&self.scope_in(&root)));
        walker.unjudged
    }
}

impl Walker<'_> {
    fn descend(&mut self, folder: &Path, depth: usize, scope: &dyn Fn(Marks) -> Scope) -> Step {
        let opened = Unjudged::or_list(folder).and_then(|entries| {
            let scope = scope(Marks::of(&entries));
            scope.sound().map_err(|error| Unjudged::broken(folder, error))?;
            Ok((entries, scope))
        });
        match opened {
            Ok((entries, scope)) => self.visit_all(folder, &entries, depth, &scope),
            Err(unjudged) => {
                self.unjudged.push(unjudged);
                Step::Skip
            }
        }
    }

    fn visit_all(&mut self, folder: &Path, all: &[Listed], depth: usize, scope: &Scope) -> Step {
        let (policy, mut path) = (self.policy, PathBuf::new());
        for &Listed { ref name, kind, inode } in all {
            folder.clone_into(&mut path);
            path.push(name);
            let protection = scope.protection(&slashed(&path), kind == Kind::Folder);
            let entry = Entry { path: &path, kind, inode, depth, protection, name, scope };
            let step = match ((self.visit)(&entry), kind) {
                (Step::Enter, Kind::Folder) | (Step::Follow, Kind::Folder | Kind::Link) => {
                    self.descend(&path, depth + 1, &|marks| policy.scope_below(scope, &path, marks))
                }
                (step, _) => step,
            };
            if step == Step::Stop {
                return step;
            }
        }
        Step::Enter
    }
}
