//! The names below a folder that a rule may concern.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::host::files::{self, Kind};
use crate::inventory::Inventory;
use crate::policy::Policy;

#[derive(Default)]
pub struct NotableNames {
    /// Of what is protected, and of each folder on the way to it.
    names: FxHashSet<String>,
    /// Of the folders that are protected with all that they hold.
    folders: FxHashSet<String>,
    /// Of symbolic links, which may lead anywhere.
    links: FxHashSet<String>,
}

impl NotableNames {
    /// `None` where names do not tell: a folder cannot be judged, or a protected file has a hard
    /// link, which may have any name.
    pub fn below(policy: &Policy, folder: &Path) -> Option<Self> {
        let spellings = policy.spellings(folder, true);
        let root = spellings.resolved();
        let inventory = Inventory::new(policy);
        let (listing, around) =
            (inventory.below(root, &mut |_| {}), inventory.for_call(&[root.to_owned()]));
        let mut files =
            listing.protected.iter().chain(&around.protected).filter(|it| it.kind == Kind::File);
        if !listing.unjudged.is_empty() || files.any(|file| has_hard_link(file.real_path())) {
            return None;
        }
        let names = listing.links.iter().filter_map(|link| link.file_name());
        let links = names.map(|name| name.to_string_lossy().into_owned()).collect();
        let mut notable = Self { links, ..Self::default() };
        for protected in &listing.protected {
            for path in [&protected.path, protected.real_path()] {
                let Ok(inside) = path.strip_prefix(root) else { continue };
                notable.names.extend(inside.iter().map(|name| name.to_string_lossy().into_owned()));
                if protected.kind == Kind::Folder
                    && let Some(name) = inside.file_name()
                {
                    notable.folders.insert(name.to_string_lossy().into_owned());
                }
            }
        }
        Some(notable)
    }

    /// Whether a path below the folder may be protected or hold something that is. The guard's own
    /// files are in no inventory: they start with a dot, or lie just below a folder that does.
    pub fn may_match(&self, inside: &str) -> bool {
        let mut names = inside.trim_end_matches('/').rsplit('/');
        inside.contains("../")
            || names.clone().take(3).any(|name| name.starts_with('.'))
            || names.clone().any(|name| self.links.contains(name))
            || names.next().is_none_or(|name| self.names.contains(name))
    }

    /// The name of the innermost protected folder that a path may lie in.
    pub fn folder_around<'a>(&self, inside: &'a str) -> Option<&'a str> {
        inside.rsplit('/').find(|name| self.folders.contains(*name))
    }
}

#[cfg(unix)]
fn has_hard_link(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    files::metadata(path).map_or(true, |file| file.is_some_and(|file| file.nlink() > 1))
}

#[cfg(not(unix))]
fn has_hard_link(path: &Path) -> bool {
    files::metadata(path).is_err()
}
