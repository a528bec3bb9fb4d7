//! Finds the `[read]` folders that are too large to get a placeholder for each entry.

use std::fs::{self, Metadata};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

pub type Links = Vec<(PathBuf, Metadata)>;

const MOST_ENTRIES: usize = 2000;
const MOST_LEVELS: usize = 64;

/// If a folder can be closed as a whole, the links in it: they lead to names that need an
/// overmount.
pub fn links_if_large(folder: &Path, must_stay: impl Fn(&Path, bool) -> bool) -> Option<Links> {
    let (mut links, mut entries, mut levels) = (Vec::new(), 0, 0);
    let mut pending = vec![(folder.to_owned(), 0)];
    while let Some((folder, level)) = pending.pop() {
        levels = level.max(levels);
        // What cannot be listed is closed with the rest.
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            entries += 1;
            let kind = entry.file_type().ok()?;
            if kind.is_socket() || must_stay(&entry.path(), kind.is_dir()) {
                return None;
            } else if kind.is_dir() {
                pending.push((entry.path(), level + 1));
            } else if let Ok(metadata) = entry.metadata()
                && (kind.is_symlink() || metadata.nlink() > 1)
            {
                links.push((entry.path(), metadata));
            }
        }
    }
    (entries > MOST_ENTRIES || levels > MOST_LEVELS).then_some(links)
}
