//! Reads and writes the real file beneath an overmount.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, MetadataExt};

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};

use crate::sandbox::plan::Target;

/// Fails if the path has since come to name another file, as after a folder was swapped for a link.
pub fn open_real(target: &Target, access: OFlags) -> io::Result<File> {
    let flags = access | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let opened =
        rustix::fs::openat2(CWD, &target.path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS);
    let file = File::from(opened?);
    let found = file.metadata()?;
    if found.is_file() && (found.dev(), found.ino()) == target.identity() {
        Ok(file)
    } else {
        Err(ErrorKind::NotFound.into())
    }
}

/// Writes in place: a `rename` over the file would detach its overmount, and show the new file
/// inside. The file grows first, so that a full disk leaves the old contents whole.
pub fn rewrite(file: &File, old: &[u8], new: &[u8]) -> io::Result<()> {
    let (start, growth) = new.split_at(old.len().min(new.len()));
    if let Err(error) = file.write_all_at(growth, start.len() as u64) {
        file.set_len(old.len() as u64)?;
        return Err(error);
    }
    file.write_all_at(start, 0)?;
    file.set_len(new.len() as u64)?;
    file.sync_data()
}
