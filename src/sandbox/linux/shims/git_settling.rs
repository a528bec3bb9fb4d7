//! Holds git back while its index is too new for it to trust a protected file's size and time.
//!
//! Git would try to read the file, and mark it as modified for good. The watcher moves the index's
//! time on once that second is over.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};
use std::{fs, thread};

use crate::sandbox::linux::git_index::Index;
use crate::sandbox::linux::mount_table::MountTable;
use crate::sandbox::linux::placeholders;

/// From the start of the index's second.
const PATIENCE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(10);

pub fn wait(root: &Path) {
    let index = crate::host::git_folder(root).join("index");
    let second_of_index = || fs::metadata(&index).ok().map(|metadata| metadata.mtime());
    let Some(written) = second_of_index() else { return };
    let start = UNIX_EPOCH + Duration::from_secs(written.unsigned_abs());
    let is_recent = || start.elapsed().is_ok_and(|age| age < PATIENCE);
    if is_recent() && distrusts_a_placeholder(root, &index, written) {
        while is_recent() && second_of_index() == Some(written) {
            thread::sleep(PAUSE);
        }
    }
}

fn distrusts_a_placeholder(root: &Path, index: &Path, written: i64) -> bool {
    let Ok(table) = MountTable::own() else { return false };
    let is_new = |file: &&Path| fs::metadata(file).is_ok_and(|it| it.mtime() >= written);
    let below = table.mounts_of(placeholders::SOURCE).filter(|file| file.starts_with(root));
    let new: Vec<_> = below.filter(is_new).flat_map(|file| file.strip_prefix(root)).collect();
    if new.is_empty() {
        return false;
    }
    let Some(index) = fs::read(index).ok().and_then(|bytes| Index::parse(&bytes)) else {
        return false;
    };
    let mut entries = new.iter().filter_map(|name| index.get(name.as_os_str().as_bytes()));
    entries.any(|recorded| i64::from(recorded.seconds) >= written)
}
