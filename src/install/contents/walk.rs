//! The files that are worth a look, and what git says of each.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::host::files::{self, Kind};
use crate::host::{Git, GitError, git_root};
use crate::policy::{Generated, is_bulk_folder};

const DEEPEST_IN_HOME: usize = 4;
const MOST_IN_SETTINGS_FOLDER: usize = 500;
const OTHER_SETTINGS_FOLDERS: [&str; 4] = [
    "Library/Application Support",
    "AppData/Roaming",
    "Documents/PowerShell",
    ".cache/huggingface",
];
#[rustfmt::skip]
const SETTINGS_NAME_PARTS: [&str; 11] = [
    "auth", "config", "credential", "env", "key", "mcp", "profile.ps1", "secret",
    "settings", "token", ".fish",
];
/// Folders below a program's own that hold what it has installed or recorded.
#[rustfmt::skip]
const INSTALLED_OR_RECORDED: [&str; 22] = [
    "_cacache", "_npx", "backups", "bin", "caches", "completions", "envs", "extensions",
    "file-history", "hub", "installs", "lib", "pkgs", "plugins", "projects", "registry",
    "repository", "sessions", "src", "test", "toolchains", "versions",
];

fn holds_programs_or_data(name: &str) -> bool {
    INSTALLED_OR_RECORDED.contains(&name) || is_bulk_folder(name.as_bytes())
}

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

    /// The places where programs keep their settings: all of `~/.x`, `~/.x/y` and `~/.config/x/y`,
    /// and further down the files whose names speak of them.
    pub fn of_home(home: &Path) -> Self {
        let mut walk = Self::default();
        let mut pending = VecDeque::from([(home.to_owned(), 1)]);
        for place in OTHER_SETTINGS_FOLDERS {
            pending.push_back((home.join(place), 3));
        }
        while let Some((folder, depth)) = pending.pop_front() {
            let takes_all = depth <= 2 || folder.parent() == Some(&home.join(".config"));
            let entries = walk.list(&folder);
            if !takes_all && entries.len() > MOST_IN_SETTINGS_FOLDER {
                continue;
            }
            for (path, kind) in entries {
                let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
                if depth == 1 && !name.starts_with('.') || name == ".cache" {
                    continue;
                }
                if kind != Kind::Folder {
                    if takes_all || SETTINGS_NAME_PARTS.iter().any(|part| name.contains(part)) {
                        walk.files.push((path, Versioning::Ignored));
                    }
                } else if depth == 1 || depth < DEEPEST_IN_HOME && !holds_programs_or_data(&name) {
                    pending.push_back((path, depth + 1));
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
