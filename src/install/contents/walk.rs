//! The files that are worth a look, and what git says of each.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::host::files::{self, Kind};
use crate::host::{Git, GitError, git_root};
use crate::policy::{Generated, is_bulk_folder};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Versioning {
    Committed,
    /// Tracked, and changed since it was added.
    Modified,
    /// New to git, or in no repository.
    Untracked,
    Ignored,
}

impl Versioning {
    pub fn is_tracked(self) -> bool {
        matches!(self, Self::Committed | Self::Modified)
    }
}

#[derive(Default)]
pub struct Candidates {
    /// The shallowest first.
    pub files: Vec<(PathBuf, Versioning)>,
    /// Each place that could not be looked at, with the reason.
    pub failures: Vec<(PathBuf, String)>,
    known_to_git: FxHashMap<PathBuf, Versioning>,
}

impl Candidates {
    /// Passes over dependencies, caches, and build output that git does not track.
    pub fn of_project(root: &Path, tick: &mut dyn FnMut()) -> Self {
        let mut walk = Self::default();
        let unlisted = walk.ask_git(root, git_root(root).is_some());
        let mut pending = VecDeque::from([(root.to_owned(), unlisted, false)]);
        while let Some((folder, mut unlisted, is_output)) = pending.pop_front() {
            let entries = walk.list(&folder);
            if folder != root && entries.iter().any(|(path, _)| path.ends_with(".git")) {
                unlisted = walk.ask_git(&folder, true);
            }
            if entries.iter().any(|(path, _)| path.ends_with("pyvenv.cfg")) {
                continue;
            }
            for (path, kind) in entries {
                tick();
                let name = path.file_name().map_or(&[][..], OsStr::as_encoded_bytes);
                let versioning = walk.known_to_git.get(&path).copied().unwrap_or(unlisted);
                if kind == Kind::Folder && !is_bulk_folder(name) {
                    // People keep their own notes and downloads in `tmp`.
                    let is_output = is_output || Generated::of(name).is_some() && name != b"tmp";
                    pending.push_back((path, unlisted, is_output));
                } else if kind != Kind::Folder && (!is_output || versioning.is_tracked()) {
                    walk.files.push((path, versioning));
                }
            }
        }
        walk
    }

    /// The places where programs keep their settings: `~/.x`, `~/.x/y` and `~/.config/x/y`.
    pub fn of_home(home: &Path) -> Self {
        let mut walk = Self::default();
        let mut pending = VecDeque::from([home.to_owned()]);
        while let Some(folder) = pending.pop_front() {
            let has_programs_folders = folder == home || folder == home.join(".config");
            for (path, kind) in walk.list(&folder) {
                let name = path.file_name().map_or(&[][..], OsStr::as_encoded_bytes);
                if folder == home && !name.starts_with(b".") || name == b".cache" {
                    continue;
                }
                if kind != Kind::Folder {
                    walk.files.push((path, Versioning::Ignored));
                } else if has_programs_folders {
                    pending.push_back(path);
                }
            }
        }
        walk
    }

    fn list(&mut self, folder: &Path) -> Vec<(PathBuf, Kind)> {
        match files::list(folder) {
            Ok(mut entries) => {
                entries.sort_by(|one, other| one.name.cmp(&other.name));
                entries.into_iter().map(|entry| (folder.join(entry.name), entry.kind)).collect()
            }
            // What is closed to the user is closed to the agent.
            Err(error) if error.is_denied() => Vec::new(),
            Err(error) => {
                self.failures.push((error.path, error.cause.to_string()));
                Vec::new()
            }
        }
    }

    /// Learns which files git knows below a folder, and gives what any other file there is.
    fn ask_git(&mut self, folder: &Path, is_repository: bool) -> Versioning {
        if !is_repository {
            return Versioning::Untracked;
        }
        let mut note = |options: &[&str], versioning| -> Result<(), GitError> {
            Git::new(folder, "ls-files").args(["-z"]).args(options).each_record(&mut |name| {
                let path = folder.join(&*String::from_utf8_lossy(name));
                self.known_to_git.insert(path, versioning);
            })
        };
        let asked = note(&["--cached"], Versioning::Committed)
            .and_then(|()| note(&["--modified"], Versioning::Modified))
            .and_then(|()| note(&["--others", "--exclude-standard"], Versioning::Untracked));
        match asked {
            Ok(()) => Versioning::Ignored,
            Err(error) => {
                self.failures.push((folder.join(".git"), error.to_string()));
                Versioning::Untracked
            }
        }
    }
}
