//! Whether the plugin is at work. Cline goes on in silence without one that is slow to load.
//!
//! Ahead of each call the hook file leaves a mark, which the plugin, running next, takes away.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::host::{Places, trace};

fn mark(cwd: &Path, places: &Places) -> PathBuf {
    let folder = fs::canonicalize(cwd).unwrap_or_else(|_| cwd.to_owned());
    let digest = Sha256::digest(folder.as_os_str().as_encoded_bytes());
    places.cache.join(format!("awaiting-plugin-{}", hex::encode(digest)))
}

pub fn call(cwd: &Path, places: &Places) {
    let left = fs::create_dir_all(&places.cache).and_then(|()| fs::write(mark(cwd, places), ""));
    trace!("leaving a mark for the plugin: {left:?}");
}

pub fn answer(cwd: &Path, places: &Places) {
    let taken = fs::remove_file(mark(cwd, places));
    trace!("taking the hook file's mark: {taken:?}");
}

pub fn is_unanswered(cwd: &Path, places: &Places) -> bool {
    mark(cwd, places).exists()
}
