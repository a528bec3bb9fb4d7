//! From a reported change to the paths that must be looked at again.

use std::fs;
use std::os::fd::AsRawFd;
use std::path::Path;

use super::Watcher;
use crate::sandbox::error::{Attempt, Result};
use crate::sandbox::linux::drafts::is_draft_of_exception;
use crate::sandbox::linux::watches::Change;

impl Watcher {
    pub(super) fn follow_changes(&mut self, changes: Vec<Change>) -> Result<()> {
        let mut brings_rules = false;
        for change in changes {
            brings_rules |= self.follow(change)?;
        }
        // Reading the policy again takes a survey of everything, which must not hold these up.
        self.overmounts.spread()?;
        if brings_rules { self.reread_policy() } else { Ok(()) }
    }

    /// Says whether the change may have added a rule.
    fn follow(&mut self, change: Change) -> Result<bool> {
        match change {
            Change::Arrived(path) if is_draft_of_exception(&self.policies[0], &path) => Ok(false),
            Change::Arrived(path) | Change::Edited(path) => self.examine(&path),
            Change::Left(path) if fs::symlink_metadata(&path).is_err() => {
                self.overmounts.forget(&path).to(format_args!("unlist {}", path.display()))?;
                Ok(false)
            }
            Change::Moved(folder) if self.rules.root.starts_with(&folder) => {
                let link = format!("/proc/self/fd/{}", self.project.as_raw_fd());
                self.rules.root = fs::read_link(link).to("find the renamed project")?;
                self.protect_everything().map(|()| true)
            }
            Change::Left(_) | Change::Moved(_) => Ok(false),
            Change::Overflow => {
                self.protect_everything()?;
                for index in self.overmounts.repositories.index_paths() {
                    self.examine(&index)?;
                }
                Ok(true)
            }
        }
    }

    /// Overmounts a path and all that depends on it, and says whether it may have added a rule.
    pub(super) fn examine(&mut self, path: &Path) -> Result<bool> {
        let mut names = vec![path.to_owned()];
        if let Some(folder) = path.parent()
            && self.overmounts.new_folders.take_empty(folder)
        {
            names.push(folder.to_owned());
        }
        names.extend(self.links.get(path).into_iter().flatten().cloned());
        names.extend(self.overmounts.repositories.changed_by(path));
        let mut brings_rules = false;
        for name in &names {
            let is_source = name.ancestors().take(2).any(|source| self.sources.contains(source));
            brings_rules |= self.protect_at(name)? || is_source && name.exists();
        }
        Ok(brings_rules)
    }
}
