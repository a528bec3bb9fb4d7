//! Keeps a copy of a twin, as from `cp .env ../tree/.env`, from passing for a real file afterwards.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustix::fs::{Mode, OFlags, RenameFlags, renameat_with};

use crate::host::{self, files};

const ENDING: &str = ".stand-ins";
const MOST_NAMES: usize = 100;
const MOST_NEIGHBOURS: usize = 1000;

#[derive(Default)]
pub struct Copies {
    found: BTreeMap<PathBuf, Contents>,
    /// The files whose twins hold stand-ins.
    originals: BTreeSet<PathBuf>,
}

enum Contents {
    OnlyStandIns(Vec<u8>),
    /// Under another name, no rule might protect its real secrets.
    Mixed,
}

impl Copies {
    /// `copied` is the file's contents, if a stand-in is among them.
    pub fn note(&mut self, path: &Path, copied: Option<&Vec<u8>>, has_real_secret: bool) {
        if has_real_secret {
            self.originals.insert(path.to_owned());
        }
        match copied {
            Some(_) if is_set_aside(path) => None,
            Some(_) if has_real_secret => self.found.insert(path.to_owned(), Contents::Mixed),
            Some(bytes) => {
                self.found.insert(path.to_owned(), Contents::OnlyStandIns(bytes.clone()))
            }
            None => self.found.remove(path),
        };
    }

    /// The files that were written during the run at a twin's place in one of the project's work
    /// trees, or in a folder beside it. The watcher does not see those.
    pub fn suspects_beside(&mut self, project: &Path, started: SystemTime) -> Vec<(PathBuf, File)> {
        let originals = std::mem::take(&mut self.originals);
        let places: Vec<_> = originals.iter().flat_map(|it| it.strip_prefix(project)).collect();
        if places.is_empty() {
            return Vec::new();
        }
        let open_if_new = |path: PathBuf| {
            let found = fs::symlink_metadata(&path).ok().filter(fs::Metadata::is_file)?;
            // `cp -p` keeps the time of the last change.
            found.created().into_iter().chain(found.modified()).find(|time| *time >= started)?;
            let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
            let file = rustix::fs::open(&path, flags, Mode::empty()).ok()?;
            Some((path, file.into()))
        };
        let folders = folders_beside(project);
        let paths = folders.iter().flat_map(|folder| places.iter().map(|it| folder.join(it)));
        paths.filter_map(open_if_new).collect()
    }

    /// Renames the copies, and returns what to tell the user.
    pub fn set_aside(&mut self) -> Vec<String> {
        let copies = std::mem::take(&mut self.found).into_iter().filter(|(path, _)| path.exists());
        let report = |(path, contents): (PathBuf, Contents)| {
            let renamed = match contents {
                Contents::OnlyStandIns(bytes) => rename(&path, &bytes).ok(),
                Contents::Mixed => None,
            };
            let outcome = match renamed {
                Some(name) => format!("It is now named {name}; copy the real file in its place"),
                None => "Put the real values in their place".to_owned(),
            };
            format!("{} was copied from a twin, and holds stand-ins. {outcome}.", path.display())
        };
        copies.map(report).collect()
    }
}

fn folders_beside(project: &Path) -> BTreeSet<PathBuf> {
    let entries = |folder: &Path| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.take(MOST_NEIGHBOURS).map(|entry| entry.path())
    };
    let main = host::main_checkout(project).unwrap_or_else(|| project.to_owned());
    let work_trees = entries(&main.join(".git/worktrees")).filter_map(|record| {
        let pointer = host::read_text(&record.join("gitdir")).ok()?;
        fs::canonicalize(record.join(pointer.trim_end()).parent()?).ok()
    });
    let neighbours = project.parent().into_iter().flat_map(entries);
    work_trees.chain(neighbours).filter(|folder| folder != project).collect()
}

pub fn is_set_aside(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(ENDING))
}

fn rename(path: &Path, contents: &[u8]) -> io::Result<String> {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    // Both steps go through one descriptor, so that a renamed folder cannot swap the file.
    let folder = File::open(folder)?;
    let file = Path::new(&format!("/proc/self/fd/{}", folder.as_raw_fd())).join(name);
    if files::read(&file, contents.len() + 1).map_err(io::Error::other)?.as_deref()
        != Some(contents)
    {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let numbers = [String::new()].into_iter().chain((2..MOST_NAMES).map(|it| format!("-{it}")));
    numbers
        .map(|number| format!("{}{ENDING}{number}", name.display()))
        .find(|new| renameat_with(&folder, name, &folder, new, RenameFlags::NOREPLACE).is_ok())
        .ok_or(io::ErrorKind::AlreadyExists.into())
}
