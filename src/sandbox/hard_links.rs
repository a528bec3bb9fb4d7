//! Finds the other names of overmounted files.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::plan::{Plan, Restriction, Role, Target};
use crate::host::files::Kind;
use crate::policy::{Policy, Step};

/// How many entries to look at in each folder outside the project.
const MOST_ENTRIES_OUTSIDE: usize = 100_000;

/// The overmounted files by inode, which is all that a folder's listing tells.
#[derive(Default)]
pub struct HardLinks(FxHashMap<u64, Vec<Target>>);

impl HardLinks {
    /// Adds the other names of a plan's files to `found`. Returns the unreadable files that have a
    /// name which was not found.
    pub fn find(
        &mut self,
        plan: &Plan,
        found: &mut Vec<Target>,
        policy: &Policy,
        root: &Path,
    ) -> Vec<PathBuf> {
        let mut wanted = Vec::new();
        // A package manager's store holds a name for each file that it installs.
        for target in plan
            .targets
            .iter()
            .filter(|target| target.metadata.is_file() && target.role != Role::Disposable)
        {
            // Installers link this program to their caches too, and searching doubles the start-up.
            let is_worth_a_search =
                target.restriction > Restriction::ReadOnly || target.name.starts_with(root);
            if self.remember(target) && target.metadata.nlink() > 1 && is_worth_a_search {
                wanted.push(target.clone());
            }
        }
        let outside = [root.parent().unwrap_or(root), &policy.places().home, &std::env::temp_dir()]
            .map(Path::to_owned);
        let searches = [(root.to_owned(), usize::MAX)]
            .into_iter()
            .chain(outside.map(|folder| (folder, MOST_ENTRIES_OUTSIDE)));
        for (folder, most_entries) in searches {
            wanted.retain(|target| self.lacks_a_name(target));
            if !wanted.is_empty() {
                self.search(&folder, most_entries, found, policy);
            }
            wanted.retain(|target| target.restriction > Restriction::ReadOnly);
        }
        wanted
            .into_iter()
            .filter(|target| self.lacks_a_name(target))
            .map(|target| target.name)
            .collect()
    }

    /// The overmount for a path, if it is another name of an overmounted file.
    pub fn other_name(&mut self, name: &Path) -> Option<Target> {
        let metadata =
            fs::symlink_metadata(name).ok().filter(|file| file.is_file() && file.nlink() > 1)?;
        let restriction = self.names_of(&metadata).map(|known| known.restriction).max()?;
        let path = fs::canonicalize(name).ok()?;
        let target =
            Target { path, name: name.to_owned(), metadata, restriction, role: Role::Plain };
        self.remember(&target);
        Some(target)
    }

    /// Says whether the name, its overmount or its file's count of names is new.
    fn remember(&mut self, target: &Target) -> bool {
        let names = self.0.entry(target.metadata.ino()).or_default();
        let Some(known) = names.iter_mut().find(|known| known.path == target.path) else {
            names.push(target.clone());
            return true;
        };
        let is_new = target.restriction > known.restriction
            || target.metadata.nlink() > known.metadata.nlink();
        *known =
            Target { restriction: target.restriction.max(known.restriction), ..target.clone() };
        is_new
    }

    /// Only names that still lead to the file count, as inodes are reused.
    fn names_of<'a>(&'a self, file: &'a Metadata) -> impl Iterator<Item = &'a Target> {
        let is_same = |now: Metadata| (now.dev(), now.ino()) == (file.dev(), file.ino());
        let names = self.0.get(&file.ino()).into_iter().flatten();
        names.filter(move |known| fs::symlink_metadata(&known.path).is_ok_and(is_same))
    }

    fn lacks_a_name(&self, target: &Target) -> bool {
        let protected =
            self.names_of(&target.metadata).filter(|known| known.restriction >= target.restriction);
        (protected.count() as u64) < target.metadata.nlink()
    }

    fn search(
        &mut self,
        folder: &Path,
        most_entries: usize,
        found: &mut Vec<Target>,
        policy: &Policy,
    ) {
        let mut entries = 0;
        // What a failed walk misses is reported as not found.
        let _ = policy.walk(folder, &mut |entry| {
            entries += 1;
            if entry.kind == Kind::File && self.0.contains_key(&entry.inode) {
                found.extend(self.other_name(entry.path));
            }
            match entries {
                _ if entries >= most_entries => Step::Stop,
                _ if most_entries != usize::MAX && entry.is_noise() => Step::Skip,
                _ => Step::Enter,
            }
        });
    }
}

/// Tells the user of files whose contents may be readable under another name.
pub fn warn_of_unfound(files: &[PathBuf]) {
    if let [first, rest @ ..] = files {
        let others =
            if rest.is_empty() { String::new() } else { format!(" (like {} more)", rest.len()) };
        eprintln!(
            "readignore: {}{others} has a hard link that was not found, and that name is not \
             protected. Replace the file with a copy of itself.",
            crate::host::printable(&first.to_string_lossy())
        );
    }
}
