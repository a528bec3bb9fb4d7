//! The rules in force inside one folder.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHasher;

use super::error::Error;
use super::file::{Exclusions, LISTS, PolicyFile};
use super::rule::{Protection, Rule, Section};

/// Paths are given to it as [`slashed`](crate::host::paths::slashed) bytes.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    /// Each policy file that applies, with what it has already said about the folders above.
    layers: Vec<(Arc<PolicyFile>, Exclusions)>,
    has_project_policy: bool,
    /// What is wrong with a policy file here or above. Its valid lines are in `layers`.
    error: Option<Arc<Error>>,
}

impl Scope {
    /// The scope, unless a broken policy file has closed the folder.
    pub fn sound(&self) -> Result<&Self, Error> {
        self.error.as_deref().map_or(Ok(self), |error| Err(error.clone()))
    }

    pub fn files(&self) -> impl Iterator<Item = &Arc<PolicyFile>> {
        self.layers.iter().map(|(file, _)| file)
    }

    pub(super) fn add(&mut self, file: Arc<PolicyFile>) {
        if !self.files().any(|known| Arc::ptr_eq(known, &file)) {
            self.layers.push((file, Exclusions::default()));
        }
    }

    /// Adds a folder's own policy files. Those of a project take the starter's place.
    pub(super) fn add_written(
        &mut self,
        files: Vec<Arc<PolicyFile>>,
        error: Option<Error>,
        is_of_project: bool,
    ) {
        if is_of_project {
            self.has_project_policy = true;
            self.drop_starter();
        }
        files.into_iter().for_each(|file| self.add(file));
        self.error = self.error.take().or(error.map(Arc::new));
    }

    pub(super) fn add_starter(&mut self, starter: Arc<PolicyFile>) {
        self.drop_starter();
        self.add(starter);
    }

    /// Nothing is re-allowed below a folder that the starter has excluded.
    fn drop_starter(&mut self) {
        self.layers.retain(|(file, above)| !file.is_starter() || above.iter().any(Option::is_some));
    }

    pub(super) fn lacks_project_policy(&self) -> bool {
        !self.has_project_policy
    }

    pub(super) fn has_starter(&self) -> bool {
        self.files().any(|file| file.is_starter())
    }

    /// The scope inside a folder of this one, before its own policy files are added.
    pub(super) fn enter(&self, folder: &[u8]) -> Self {
        let enter = |(file, above): &(Arc<PolicyFile>, _)| {
            (file.clone(), file.exclusions(folder, true, *above))
        };
        let layers = self.layers.iter().map(enter).collect();
        Self { layers, has_project_policy: self.has_project_policy, error: self.error.clone() }
    }

    /// A user's `tmp/` or `build/` is not meant to hide a whole project that lies below one.
    pub(super) fn forget_global_noise(&mut self) {
        for (_, exclusions) in self.layers.iter_mut().filter(|(file, _)| file.is_global) {
            exclusions[Section::Hide as usize..].fill(None);
        }
    }

    /// Each file is judged alone, and the strictest wins.
    pub fn protection(&self, path: &[u8], is_folder: bool) -> Protection {
        strictest(self.layers.iter().map(|(file, above)| file.verdict(path, is_folder, *above)))
    }

    /// As [`Self::protection`], for a path in any folder.
    pub(super) fn protection_from_top(&self, path: &Path, is_folder: bool) -> Protection {
        strictest(self.files().map(|file| file.exclusions_from_top(path, is_folder)))
    }

    /// The sections that match the folder itself, and so all that it holds.
    pub fn inherited(&self) -> Protection {
        strictest(self.layers.iter().map(|(_, above)| *above))
    }

    /// The nearest file's rule, from the first of `sections` that matches the path.
    pub fn rule(&self, path: &[u8], is_folder: bool, sections: &[Section]) -> Option<Rule> {
        self.rule_where(path, is_folder, sections, &|_| true)
    }

    pub(super) fn rule_where(
        &self,
        path: &[u8],
        is_folder: bool,
        sections: &[Section],
        holds: &dyn Fn(&Rule) -> bool,
    ) -> Option<Rule> {
        let layers = self.layers.iter().rev();
        let judged: Vec<_> =
            layers.map(|(file, above)| (file, file.verdict(path, is_folder, *above))).collect();
        sections.iter().find_map(|&section| {
            judged.iter().filter_map(|(file, found)| file.rule_in(found, section)).find(holds)
        })
    }

    /// Whether any rule is a `[hide]` rule.
    pub fn hides_noise(&self) -> bool {
        self.files().any(|file| file.hides_noise())
    }

    /// Whether a rule protects something by a path that has this folder as one of its steps.
    pub fn leads_through(&self, folder: &[u8]) -> bool {
        self.files().any(|file| file.leads_through(folder))
    }

    /// Whether an anchored rule spells out a path through this folder.
    pub fn names_something_below(&self, folder: &Path) -> bool {
        self.files().any(|file| file.names_something_below(folder))
    }

    /// Git's index, if verdicts here depend on what it tracks.
    pub fn git_index(&self) -> Option<PathBuf> {
        self.files().filter_map(|file| file.tracked.as_ref()).last()?.index_file()
    }

    /// Differs if a rule does.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = FxHasher::default();
        for file in self.files() {
            (file.base.as_os_str(), &file.sources, file.ignore_case).hash(&mut hasher);
        }
        hasher.finish()
    }
}

fn strictest(by_file: impl Iterator<Item = Exclusions>) -> Protection {
    let mut protection = Protection::default();
    for exclusions in by_file {
        for (section, position) in LISTS.into_iter().zip(exclusions) {
            if position.is_some() {
                protection.add(section);
            }
        }
    }
    protection
}
