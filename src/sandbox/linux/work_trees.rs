//! Removes a work tree that was made during the run, whose protected files are mount points.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use rustix::fs::{AtFlags, CWD, Dir, Mode, OFlags, ResolveFlags};

use super::git_index::Recorded;
use super::view::View;
use crate::sandbox::plan::{Restriction, Role, Target};

const DEEPEST: usize = 200;

/// Every file and folder that has been protected, by device and inode.
#[derive(Default)]
pub struct History(FxHashMap<(u64, u64), Record>);

struct Record {
    /// Inodes are reused.
    created: Option<SystemTime>,
    first_path: PathBuf,
    /// A rule forbids changing it even through `set`.
    is_fixed: bool,
    /// It holds a secret that git could not bring back.
    is_irreplaceable: bool,
}

impl History {
    pub fn note(&mut self, target: &Target) {
        let created = target.metadata.created().ok();
        let new = || {
            let first_path = target.path.clone();
            Record { created, first_path, is_fixed: false, is_irreplaceable: false }
        };
        let record = self.0.entry(target.identity()).or_insert_with(new);
        if record.created != created {
            *record = new();
        }
        record.is_fixed |= match target.role {
            Role::Settings(_) => false,
            Role::Fixed => true,
            _ => target.restriction != Restriction::Twin,
        };
    }

    pub fn note_contents(&mut self, target: &Target, may_be_secret: bool, git: Option<Recorded>) {
        if let Some(record) = self.0.get_mut(&target.identity()) {
            let is_checkout = git.is_some_and(|recorded| recorded.describes(&target.metadata));
            record.is_irreplaceable =
                may_be_secret && !is_checkout && target.role != Role::Disposable;
        }
    }

    pub fn is_fixed(&self, target: &Target) -> bool {
        self.0.get(&target.identity()).is_none_or(|record| record.is_fixed)
    }
}

/// One work tree, on its way out.
pub struct Removal<'a> {
    pub history: &'a History,
    pub started: SystemTime,
    pub folder: &'a Path,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Check,
    /// It checks again, since a program may have moved a folder in meanwhile.
    Remove,
}

impl Removal<'_> {
    pub fn carry_out(&self, view: &View) -> io::Result<io::Result<()>> {
        let prepare = || {
            let (Some(parent), Some(name)) = (self.folder.parent(), self.folder.file_name()) else {
                return Err(io::ErrorKind::InvalidInput.into());
            };
            let flags = OFlags::DIRECTORY | OFlags::CLOEXEC;
            let parent =
                rustix::fs::openat2(CWD, parent, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)?;
            let is_linked = self.folder.join(".git").is_file();
            let seen = view.open(self.folder)?.ok_or(io::ErrorKind::NotFound)?;
            if !is_linked || super::view::is_read_only(seen)? {
                return Err(io::Error::other("it is no work tree that may be changed"));
            }
            self.visit(parent.as_fd(), name, 0, Pass::Check)?;
            Ok((parent, name))
        };
        match prepare() {
            // `unlinkat` gives `EBUSY` only for a mount point of the caller's own namespace.
            Ok((parent, name)) => {
                view.without_overmounts(|| self.visit(parent.as_fd(), name, 0, Pass::Remove))
            }
            Err(error) => Ok(Err(error)),
        }
    }

    fn visit(&self, parent: BorrowedFd, name: &OsStr, depth: usize, pass: Pass) -> io::Result<()> {
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let entry = rustix::fs::openat2(parent, name, flags, Mode::empty(), ResolveFlags::NO_XDEV)?;
        let entry = File::from(entry);
        let metadata = entry.metadata()?;
        self.check(&metadata, depth)?;
        if metadata.is_dir() {
            let flags = OFlags::DIRECTORY | OFlags::CLOEXEC;
            let listing = Dir::new(rustix::fs::openat(&entry, ".", flags, Mode::empty())?)?;
            for inner in listing.collect::<Result<Vec<_>, _>>()? {
                let inner = OsStr::from_bytes(inner.file_name().to_bytes());
                if inner != "." && inner != ".." {
                    self.visit(entry.as_fd(), inner, depth + 1, pass)?;
                }
            }
        }
        if pass == Pass::Remove {
            let flags = if metadata.is_dir() { AtFlags::REMOVEDIR } else { AtFlags::empty() };
            rustix::fs::unlinkat(parent, name, flags)?;
        }
        Ok(())
    }

    fn check(&self, entry: &Metadata, depth: usize) -> io::Result<()> {
        let created = entry.created().ok();
        let is_new = created.is_some_and(|created| created >= self.started);
        let record = self.history.0.get(&(entry.dev(), entry.ino()));
        let fault = match record.filter(|record| record.created == created) {
            _ if depth == 0 && !is_new => "it was there before the sandbox started".to_owned(),
            _ if depth > DEEPEST => "its folders are nested too deeply".to_owned(),
            Some(record) if !is_new || !record.first_path.starts_with(self.folder) => {
                format!("{} was moved into it", record.first_path.display())
            }
            Some(record) if record.is_irreplaceable => {
                format!("{} holds a secret that git does not have", record.first_path.display())
            }
            _ => return Ok(()),
        };
        Err(io::Error::other(fault))
    }
}
