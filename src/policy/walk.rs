//! The one tree walker.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::scope::Scope;
use super::{Error, POLICY_FILE_NAMES, Policy, Protection, Rule, Section, noise};
use crate::host::paths::{normalize, slashed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    Other,
}

impl From<fs::FileType> for Kind {
    fn from(kind: fs::FileType) -> Self {
        match kind {
            kind if kind.is_file() => Self::File,
            kind if kind.is_dir() => Self::Folder,
            kind if kind.is_symlink() => Self::Link,
            _ => Self::Other,
        }
    }
}

/// Something below the root of a walk.
pub struct Entry<'a> {
    pub path: &'a Path,
    pub kind: Kind,
    /// 0 where the system does not tell it.
    pub inode: u64,
    /// 1 for the root's own entries.
    pub depth: usize,
    /// By its path alone: see [`Policy::judge`] for links.
    pub protection: Protection,
    name: &'a OsStr,
    scope: &'a Scope,
}

impl Entry<'_> {
    pub fn name(&self) -> &OsStr {
        self.name
    }

    pub fn rule(&self, section: Section) -> Option<Rule> {
        self.scope.rule(&slashed(self.path), self.kind == Kind::Folder, &[section])
    }

    /// Whether it is a dependency, cache or version-control folder that no rule keeps secret.
    pub fn is_noise(&self) -> bool {
        self.kind == Kind::Folder
            && noise::is_bulk_folder(self.name.as_encoded_bytes())
            && !self.protection.is_unreadable()
    }
}

/// What the walk does after an entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// Go on, into the entry if it is a folder.
    Enter,
    Skip,
    /// Go on, into the entry even if it is a link to a folder. The visitor must avoid cycles.
    Follow,
    Stop,
}

pub(super) struct Listed {
    pub name: OsString,
    pub kind: Kind,
    inode: u64,
}

/// A folder's entries. One that is gone or closed to us is closed to the agent too, and has none.
pub(super) fn list(folder: &Path) -> Result<Vec<Listed>, Error> {
    read_folder(folder).or_else(|error: io::Error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied => {
            Ok(Vec::new())
        }
        _ if folder.starts_with("/proc")
            || fs::metadata(folder).is_err() && folder.is_symlink() =>
        {
            Ok(Vec::new())
        }
        _ => Err(Error::about(
            folder,
            format_args!("cannot be listed: {error}"),
            "name a folder that does not hold it",
        )),
    })
}

/// Without libc's extra system call and allocations, since every hook call lists a small project.
#[cfg(target_os = "linux")]
fn read_folder(folder: &Path) -> io::Result<Vec<Listed>> {
    use std::os::unix::ffi::OsStrExt;

    use rustix::fs::{FileType, Mode, OFlags, RawDir};

    let descriptor = rustix::fs::open(
        folder,
        OFlags::DIRECTORY | OFlags::CLOEXEC | OFlags::NONBLOCK,
        Mode::empty(),
    )?;
    let mut buffer = [std::mem::MaybeUninit::uninit(); 4096];
    let (mut entries, mut listed) = (RawDir::new(descriptor, &mut buffer), Vec::new());
    while let Some(entry) = entries.next().transpose()? {
        let name = OsStr::from_bytes(entry.file_name().to_bytes());
        let kind = match entry.file_type() {
            _ if name == "." || name == ".." => continue,
            FileType::RegularFile => Kind::File,
            FileType::Directory => Kind::Folder,
            FileType::Symlink => Kind::Link,
            FileType::Unknown => fs::symlink_metadata(folder.join(name))
                .map_or(Kind::Other, |file| file.file_type().into()),
            _ => Kind::Other,
        };
        listed.push(Listed { name: name.to_owned(), kind, inode: entry.ino() });
    }
    Ok(listed)
}

#[cfg(not(target_os = "linux"))]
fn read_folder(folder: &Path) -> io::Result<Vec<Listed>> {
    let listed = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::DirEntryExt::ino(&entry);
        #[cfg(not(unix))]
        let inode = 0;
        Ok(Listed {
            kind: entry.file_type().map_or(Kind::Other, Kind::from),
            name: entry.file_name(),
            inode,
        })
    };
    fs::read_dir(folder)?.map(listed).collect()
}

impl Policy {
    /// Visits everything below `root`, each folder just before its contents, in no other order.
    /// Policy files met on the way take effect.
    pub fn walk(&self, root: &Path, visit: &mut dyn FnMut(&Entry) -> Step) -> Result<(), Error> {
        let mut path = normalize(&self.cwd().join(root));
        let scope = Scope::clone(&*self.scope_in(&path)?);
        self.descend(&mut path, scope, 1, visit).map(drop)
    }

    fn descend(
        &self,
        path: &mut PathBuf,
        mut scope: Scope,
        depth: usize,
        visit: &mut dyn FnMut(&Entry) -> Step,
    ) -> Result<Step, Error> {
        let entries = list(path)?;
        let is_policy = |entry: &Listed| {
            POLICY_FILE_NAMES.iter().any(|name| entry.name.eq_ignore_ascii_case(name))
        };
        if entries.iter().any(is_policy) {
            self.files_in(path)?.into_iter().for_each(|file| scope.add(file));
        }
        let folder = path.clone();
        for Listed { name, kind, inode } in &entries {
            path.clone_from(&folder);
            path.push(name);
            let protection = scope.protection(&slashed(path), *kind == Kind::Folder);
            let step = match (
                visit(&Entry {
                    path,
                    kind: *kind,
                    inode: *inode,
                    depth,
                    protection,
                    name,
                    scope: &scope,
                }),
                kind,
            ) {
                (Step::Enter, Kind::Folder) | (Step::Follow, Kind::Folder | Kind::Link) => {
                    let inner = scope.enter(&slashed(path));
                    self.descend(path, inner, depth + 1, visit)?
                }
                (step, _) => step,
            };
            if step == Step::Stop {
                return Ok(step);
            }
        }
        Ok(Step::Enter)
    }
}
