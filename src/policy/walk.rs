//! The one tree walker.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::generated::is_bulk_folder;
use super::scope::Scope;
use super::{Error, POLICY_FILE_NAMES, Policy, Protection, Rule, Section};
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
    /// By its path alone: see [`Policy::judge`] for links.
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

/// A folder that is closed to us is closed to the agent's programs too, and shows them nothing.
pub(super) fn list(folder: &Path) -> Result<Vec<Listed>, Error> {
    match files::list(folder) {
        Ok(entries) => Ok(entries),
        // A process may end while its folder is read.
        Err(error) if error.is_denied() || folder.starts_with("/proc") => Ok(Vec::new()),
        Err(error) => Err(Error::about(
            folder,
            format_args!("cannot be listed: {}", error.cause),
            "name a folder that does not hold it",
        )),
    }
}

impl Policy {
    /// Visits everything below `root`, each folder just before its contents, in no other order.
    /// Policy files met on the way take effect.
    pub fn walk(&self, root: &Path, visit: &mut dyn FnMut(&Entry) -> Step) -> Result<(), Error> {
        let mut path = normalize(&self.cwd().join(root));
        let scope = Scope::clone(&*self.scope_in(&path)?);
        self.descend(&mut path, scope, 1, visit).map(drop)
    }

    fn descend(
        &self,
        path: &mut PathBuf,
        mut scope: Scope,
        depth: usize,
        visit: &mut dyn FnMut(&Entry) -> Step,
    ) -> Result<Step, Error> {
        let entries = list(path)?;
        let is_policy = |entry: &Listed| {
            POLICY_FILE_NAMES.iter().any(|name| entry.name.eq_ignore_ascii_case(name))
        };
        if entries.iter().any(is_policy) {
            self.files_in(path)?.into_iter().for_each(|file| scope.add(file));
        }
        let folder = path.clone();
        for Listed { name, kind, inode } in &entries {
            path.clone_from(&folder);
            path.push(name);
            let protection = scope.protection(&slashed(path), *kind == Kind::Folder);
            let step = match (
                visit(&Entry {
                    path,
                    kind: *kind,
                    inode: *inode,
                    depth,
                    protection,
                    name,
                    scope: &scope,
                }),
                kind,
            ) {
                (Step::Enter, Kind::Folder) | (Step::Follow, Kind::Folder | Kind::Link) => {
                    let inner = scope.enter(&slashed(path));
                    self.descend(path, inner, depth + 1, visit)?
                }
                (step, _) => step,
            };
            if step == Step::Stop {
                return Ok(step);
            }
        }
        Ok(Step::Enter)
    }
}
