//! Which files git tracks, for the starter's sake.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::host::paths::{below, slashed};
use crate::host::unicode::folded;
use crate::host::{Git, git_folder};

/// Git is asked once, when a rule first matches.
#[derive(Debug)]
pub(super) struct Tracked {
    /// `None` outside git.
    repository: Option<PathBuf>,
    /// Of each tracked path and each folder above one, in order. A million take 8 MB.
    hashes: OnceLock<Vec<u64>>,
}

impl Tracked {
    pub fn new(repository: Option<&Path>) -> Self {
        Self { repository: repository.map(Path::to_owned), hashes: OnceLock::new() }
    }

    /// Whether an absolute path is a tracked file, or a folder that holds one.
    pub fn holds(&self, path: &[u8]) -> bool {
        let Some(root) = &self.repository else { return false };
        below(path, &slashed(root), false).is_some_and(|relative| {
            self.hashes.get_or_init(|| ask(root)).binary_search(&hash(relative)).is_ok()
        })
    }

    pub fn index_file(&self) -> Option<PathBuf> {
        Some(git_folder(self.repository.as_ref()?).join("index"))
    }
}

fn ask(root: &Path) -> Vec<u64> {
    let (mut hashes, mut previous) = (Vec::new(), Vec::new());
    let answer = Git::new(root, "ls-files").args(["-z"]).each_record(&mut |name| {
        let folders = memchr::memrchr_iter(b'/', name);
        let new = folders.take_while(|&end| !previous.starts_with(&name[..=end]));
        hashes.extend(new.map(|end| hash(&name[..end])).chain([hash(name)]));
        name.clone_into(&mut previous);
    });
    // A file that is not known to be tracked keeps the stricter section.
    if let Err(error) = answer {
        crate::trace!("{error}, so no more files count as tracked in {}", root.display());
    }
    hashes.sort_unstable();
    hashes
}

fn hash(path: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    // On macOS git lists a name in one normal form, and the folder may have the other.
    hasher.write(&folded(path, false));
    hasher.finish()
}
