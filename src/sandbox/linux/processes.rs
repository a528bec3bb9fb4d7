//! The processes in the sandbox, and the views of the file system that each holds.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use rustc_hash::FxHashSet;
use rustix::fs::{AtFlags, Dir, Mode, OFlags, StatxFlags, makedev, openat, readlinkat, statx};
use rustix::process::{Signal, pidfd_send_signal};

use super::view::View;

/// A process's folder in `/proc`. What has ended meanwhile holds nothing.
pub struct Process(OwnedFd);

impl Process {
    /// Opens one at a time, since there may be more than we can have open.
    pub fn all(view: &View) -> io::Result<impl Iterator<Item = Self>> {
        let folder = view.open(Path::new("/proc"))?.ok_or(io::ErrorKind::NotFound)?;
        let ids = numbers_in(&folder, ".").into_iter();
        Ok(ids.filter_map(move |id| open(&folder, &id.to_string(), OFlags::DIRECTORY).map(Self)))
    }

    /// The mount namespaces that its threads are in or that it has open, but for the `known`
    /// inodes.
    pub fn namespaces(&self, known: &FxHashSet<u64>) -> impl Iterator<Item = File> {
        let is_new = |link: &String| {
            let name = readlinkat(&self.0, link, Vec::new()).ok();
            let inode = name.and_then(|name| {
                name.to_str().ok()?.strip_prefix("mnt:[")?.strip_suffix(']')?.parse().ok()
            });
            inode.is_some_and(|inode| !known.contains(&inode))
        };
        let own =
            numbers_in(&self.0, "task").into_iter().map(|thread| format!("task/{thread}/ns/mnt"));
        own.chain(self.descriptors())
            .filter(is_new)
            .filter_map(|link| open(&self.0, &link, OFlags::RDONLY))
            .map(File::from)
    }

    /// Its root, its working folder and each folder that it has open.
    pub fn folders(&self) -> impl Iterator<Item = Folder> {
        let links = ["root", "cwd"].map(str::to_owned).into_iter().chain(self.descriptors());
        links.filter_map(|link| Folder::open(&self.0, &link))
    }

    pub fn end(&self) {
        // It fails only if the process has ended by itself.
        let _ = pidfd_send_signal(&self.0, Signal::KILL);
    }

    fn descriptors(&self) -> impl Iterator<Item = String> {
        numbers_in(&self.0, "fd").into_iter().map(|number| format!("fd/{number}"))
    }
}

/// A folder as one process has it open, in mounts that may be part of no namespace any more.
pub struct Folder {
    handle: OwnedFd,
    /// Its mount's id, and its device and inode.
    pub place: (u64, (u64, u64)),
}

impl Folder {
    fn open(start: impl AsFd, path: &str) -> Option<Self> {
        let handle = open(start, path, OFlags::PATH | OFlags::DIRECTORY)?;
        // A network folder must not make us wait for its server.
        let flags = AtFlags::EMPTY_PATH | AtFlags::STATX_DONT_SYNC;
        let found = statx(&handle, "", flags, StatxFlags::MNT_ID | StatxFlags::INO).ok()?;
        let device = makedev(found.stx_dev_major, found.stx_dev_minor);
        Some(Self { handle, place: (found.stx_mnt_id, (device, found.stx_ino)) })
    }

    /// `None` at the top of its mounts.
    pub fn parent(&self) -> Option<Self> {
        Self::open(self, "..").filter(|parent| parent.place != self.place)
    }
}

impl AsFd for Folder {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.handle.as_fd()
    }
}

fn open(folder: impl AsFd, path: &str, flags: OFlags) -> Option<OwnedFd> {
    openat(folder, path, flags | OFlags::CLOEXEC, Mode::empty()).ok()
}

fn numbers_in(folder: impl AsFd, path: &str) -> Vec<u32> {
    let entries = open(folder, path, OFlags::DIRECTORY).and_then(|folder| Dir::new(folder).ok());
    entries
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str().ok()?.parse().ok())
        .collect()
}
