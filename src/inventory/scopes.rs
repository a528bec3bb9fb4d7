//! The rules for a long list of paths, such as git's, on a file system of any speed.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};

use super::queries::Inventory;
use crate::host::pace::Pace;
use crate::policy::{Marks, Scope};

/// Looks for policy files in each folder. Where that proves slow, it takes the index's word.
pub struct Scopes<'a> {
    inventory: &'a Inventory<'a>,
    root: &'a Path,
    pace: Pace,
    last: Option<(PathBuf, Arc<Scope>)>,
    with_policy: Option<FxHashSet<PathBuf>>,
    from_index: FxHashMap<PathBuf, Arc<Scope>>,
}

impl<'a> Scopes<'a> {
    /// For paths below `root`.
    pub fn new(inventory: &'a Inventory<'a>, root: &'a Path) -> Self {
        let (pace, last, with_policy, from_index) = Default::default();
        Self { inventory, root, pace, last, with_policy, from_index }
    }

    /// The rules in force inside an absolute, normalized folder.
    pub fn inside(&mut self, folder: &Path) -> Arc<Scope> {
        if let Some((last, scope)) = &self.last
            && last.as_os_str() == folder.as_os_str()
        {
            return scope.clone();
        }
        let scope =
            if self.pace.is_slow() { self.by_index(folder) } else { self.by_looking(folder) };
        self.last = Some((folder.to_owned(), scope.clone()));
        scope
    }

    fn by_looking(&mut self, folder: &Path) -> Arc<Scope> {
        let start = Instant::now();
        let scope = self.inventory.policy.scope_in(folder);
        self.pace.add(start.elapsed(), 8);
        scope
    }

    fn by_index(&mut self, folder: &Path) -> Arc<Scope> {
        let Self { inventory, root, .. } = *self;
        let Some(parent) = folder.parent().filter(|parent| parent.starts_with(root)) else {
            return inventory.policy.scope_in(folder);
        };
        if let Some(scope) = self.from_index.get(folder) {
            return scope.clone();
        }
        let outer = self.by_index(parent);
        let with_policy = self.with_policy.get_or_insert_with(|| {
            let files = inventory.for_call(&[root.to_owned()]).policy_files;
            files.iter().filter_map(|file| Some(file.parent()?.to_owned())).collect()
        });
        let marks = Marks { has_policy: with_policy.contains(folder), is_repository: false };
        let scope = Arc::new(inventory.policy.scope_below(&outer, folder, marks));
        self.from_index.insert(folder.to_owned(), scope.clone());
        scope
    }
}
