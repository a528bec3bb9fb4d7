//! A path and an operation to a verdict.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::{Error, Hit, Operation, Policy, Protection, Rule, Section, Verdict};
use crate::host::paths::{normalize, resolve, shared_identity, slashed};

/// The names by which one path reaches a file.
#[derive(Debug)]
pub struct Spellings {
    /// As written first, and fully resolved last.
    pub names: Vec<PathBuf>,
    pub metadata: Option<Metadata>,
}

impl Spellings {
    pub fn resolved(&self) -> &Path {
        &self.names[self.names.len() - 1]
    }

    pub fn is_folder(&self) -> bool {
        self.metadata.as_ref().is_some_and(Metadata::is_dir)
    }
}

impl Policy {
    /// Judges a path as written, as resolved, and by each other name that links give its file.
    /// Deleting concerns a link itself, not what it leads to.
    pub fn judge(&self, path: &Path, operation: Operation) -> Result<Verdict, Error> {
        let spellings = self.spellings(path, operation != Operation::Delete);
        self.judge_spellings(
            &spellings,
            spellings.is_folder() || slashed(path).ends_with(b"/"),
            operation,
        )
    }

    /// As [`Self::judge`], for a path that is already resolved.
    pub fn judge_spellings(
        &self,
        spellings: &Spellings,
        is_folder: bool,
        operation: Operation,
    ) -> Result<Verdict, Error> {
        let sections = operation.forbidden_by();
        if let Some(hit) = self.first_hit(&spellings.names, is_folder, sections)? {
            return Ok(Verdict::Forbidden(hit));
        }
        if operation != Operation::Delete
            && (spellings.metadata.is_some() || operation == Operation::Write)
        {
            let mut others = self.names_by_symlink(spellings.resolved())?;
            if let Some(identity) = spellings.metadata.as_ref().and_then(shared_identity) {
                others.extend(self.names_by_hard_link(spellings.resolved(), identity)?);
            }
            if let Some(hit) = self.first_hit(&others, is_folder, sections)? {
                return Ok(Verdict::Forbidden(hit));
            }
        }
        let noise = if operation == Operation::Read {
            self.first_hit(&spellings.names, is_folder, &[Section::Hide])?
        } else {
            None
        };
        Ok(noise.map_or(Verdict::Allowed, Verdict::Hidden))
    }

    /// The rule from the first of `sections` that matches a file by any of its names.
    pub fn hit(
        &self,
        spellings: &Spellings,
        is_folder: bool,
        sections: &[Section],
    ) -> Result<Option<Hit>, Error> {
        let mut names = spellings.names.clone();
        names.extend(self.names_by_symlink(spellings.resolved())?);
        if let Some(identity) = spellings.metadata.as_ref().and_then(shared_identity) {
            names.extend(self.names_by_hard_link(spellings.resolved(), identity)?);
        }
        self.first_hit(&names, is_folder, sections)
    }

    /// Each name on the way from a path, absolute or relative to the working folder, to its file.
    pub fn spellings(&self, path: &Path, follow_last: bool) -> Spellings {
        let absolute = self.cwd().join(path);
        let written = normalize(&absolute);
        let mut resolved = resolve(&absolute, self.cwd(), follow_last);
        let mut names = vec![written.clone()];
        if !resolved.through.is_empty()
            && absolute.components().any(|part| part.as_os_str() == "..")
        {
            // Some agents fold `..` before the kernel sees the links.
            let folded = resolve(&written, self.cwd(), follow_last);
            names.extend(folded.through.into_iter().chain([folded.path]));
        }
        names.append(&mut resolved.through);
        names.push(resolved.path);
        names.dedup();
        Spellings { names, metadata: resolved.metadata }
    }

    /// What covers a path by its name alone, with no link followed.
    pub fn protection(&self, path: &Path, is_folder: bool) -> Result<Protection, Error> {
        let path = normalize(&self.cwd().join(path));
        let Some(folder) = path.parent() else { return Ok(Protection::default()) };
        Ok(self.scope_in(folder).sound()?.protection(&slashed(&path), is_folder))
    }

    /// The rule from the first of `sections` that covers an absolute, normalized path by name.
    pub fn rule_for(
        &self,
        path: &Path,
        is_folder: bool,
        sections: &[Section],
    ) -> Result<Option<Rule>, Error> {
        let Some(folder) = path.parent() else { return Ok(None) };
        Ok(self.scope_in(folder).sound()?.rule(&slashed(path), is_folder, sections))
    }

    /// As [`Self::rule_for`], less the rules that do not hold a test's own key.
    pub fn holding_rule(
        &self,
        path: &Path,
        is_folder: bool,
        sections: &[Section],
    ) -> Result<Option<Rule>, Error> {
        let Some(folder) = path.parent() else { return Ok(None) };
        let holds = |rule: &Rule| is_folder || !self.is_test_key(path, rule);
        Ok(self.scope_in(folder).sound()?.rule_where(&slashed(path), is_folder, sections, &holds))
    }

    /// The first of a file's names that a rule holds.
    pub fn first_hit(
        &self,
        names: &[PathBuf],
        is_folder: bool,
        sections: &[Section],
    ) -> Result<Option<Hit>, Error> {
        for path in names {
            if let Some(rule) = self.holding_rule(path, is_folder, sections)? {
                return Ok(Some(Hit { path: path.clone(), rule }));
            }
        }
        Ok(None)
    }
}
