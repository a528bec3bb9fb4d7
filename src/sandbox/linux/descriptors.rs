//! Keeps inherited descriptors from being a way round the mounts.
//!
//! A descriptor keeps the view in which it was opened: a folder's leads to every real file, and a
//! file's can be reopened for writing through `/proc/self/fd`.

use std::fs;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::path::Path;

use rustix::fs::{FileType, Mode, OFlags, SeekFrom, StatVfsMountFlags, fstat, seek};
use rustix::io::FdFlags;

use super::sys;
use crate::sandbox::error::{Attempt, Error, Result};

/// Reopens folders and overmounted files through the sandbox's view, and withholds what it refuses.
/// Pipes, sockets, terminals and other files pass as they are.
pub fn confine() -> Result<()> {
    let action = "check the inherited descriptors";
    for entry in fs::read_dir("/proc/self/fd").to(action)? {
        let link = entry.to(action)?.path();
        let number = link.file_name().and_then(|name| name.to_str()?.parse().ok());
        let Some(descriptor) = number.and_then(sys::inherited) else { continue };
        let path = fs::read_link(&link).to(action)?;
        if !needs_reopening(descriptor, &path).to(action)? || reopen(descriptor, &path).is_ok() {
            continue;
        }
        if descriptor.as_raw_fd() <= libc::STDERR_FILENO {
            return Err(Error::Unavailable {
                cause: format!("a standard stream is the protected file {}", path.display()),
                cure: "Remove the redirection, or use a pipe if the command is meant to have it.",
            });
        }
        rustix::io::fcntl_setfd(descriptor, FdFlags::CLOEXEC).to(action)?;
    }
    Ok(())
}

fn needs_reopening(descriptor: BorrowedFd, path: &Path) -> io::Result<bool> {
    let is_protected = || {
        rustix::fs::statvfs(path)
            .is_ok_and(|mount| mount.f_flag.contains(StatVfsMountFlags::RDONLY))
    };
    Ok(match FileType::from_raw_mode(fstat(descriptor)?.st_mode) {
        FileType::Directory => true,
        FileType::RegularFile | FileType::BlockDevice => path.is_absolute() && is_protected(),
        _ => false,
    })
}

fn reopen(descriptor: BorrowedFd, path: &Path) -> io::Result<()> {
    let flags = rustix::fs::fcntl_getfl(descriptor)? & (OFlags::RWMODE | OFlags::PATH);
    let inside = rustix::fs::open(path, flags | OFlags::CLOEXEC, Mode::empty())?;
    if let Ok(offset) = seek(descriptor, SeekFrom::Current(0)) {
        seek(&inside, SeekFrom::Start(offset))?;
    }
    sys::replace(descriptor, inside)
}
