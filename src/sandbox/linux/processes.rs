//! The processes in the sandbox, and the views of the file system that each holds.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::fs::{AtFlags, Dir, Mode, OFlags, StatxFlags, makedev, openat, readlinkat, statat, statx};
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

    /// The mount namespace of each thread.
    pub fn own_namespaces(&self) -> impl Iterator<Item = File> {
        let threads = numbers_in(&self.0, "task").into_iter();
        threads.filter_map(|id| open(&self.0, &format!("task/{id}/ns/mnt"), OFlags::RDONLY).map(File::from))
    }

    /// The mount namespaces that it has open.
    pub fn held_namespaces(&self) -> impl Iterator<Item = File> {
        let is_namespace = |link: &String| {
            readlinkat(&self.0, link, Vec::new()).is_ok_and(|name| name.as_bytes().starts_with(b"mnt:["))
        };
        self.descriptors()
            .filter(is_namespace)
            .filter_map(|link| open(&self.0, &link, OFlags::RDONLY))
            .map(File::from)
    }

    /// Its root, its working folder and each folder that it has open.
    pub fn folders(&self) -> impl Iterator<Item = Folder> {
        let links = ["root", "cwd"].map(str::to_owned).into_iter().chain(self.descriptors());
        links.filter_map(|link| Folder::open(&self.0, &link))
    }

    /// The device and inode of its program file.
    pub fn program(&self) -> Option<(u64, u64)> {
        statat(&self.0, "exe", AtFlags::empty()).ok().map(|file| (file.st_dev, file.st_ino))
    }

    /// Whether it is running, or waits for the processor or inside the kernel.
    pub fn is_busy(&self) -> bool {
        let status = open(&self.0, "status", OFlags::RDONLY)
            .and_then(|file| io::read_to_string(File::from(file)).ok());
        status.is_some_and(|status| ["\nState:\tR", "\nState:\tD"].iter().any(|state| status.contains(state)))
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
