//! A path to the rules that match it by name. The inventory adds the names that links give it.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::error::Error;
use super::rule::{Hit, Protection, Rule, Section};
use super::sources::Policy;
use crate::host::paths::{normalize, resolve, slashed};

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

    /// What matches a path by its name alone, with no link followed.
    pub fn protection(&self, path: &Path, is_folder: bool) -> Result<Protection, Error> {
        let path = normalize(&self.cwd().join(path));
        let Some(folder) = path.parent() else { return Ok(Protection::default()) };
        Ok(self.scope_in(folder).sound()?.protection(&slashed(&path), is_folder))
    }

    /// The rule from the first of `sections` that matches an absolute, normalized path by name.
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
