//! Closes the ways to a file's contents that do not lead through its path.

use std::os::unix::fs::{DirBuilderExt, FileTypeExt};
use std::path::Path;
use std::{fs, io};

use rustix::fs::Access;
use rustix::mount::MountAttrFlags;

use super::placeholders::Placeholders;
use super::view::{self, View};

/// Shows a folder as empty and read-only. It is created first, lest it appear unprotected.
pub fn show_as_empty(folder: &Path, view: &View, placeholders: &Placeholders) -> io::Result<()> {
    let made = fs::DirBuilder::new().recursive(true).mode(0o700).create(folder);
    let Ok(folder) = made.and_then(|()| fs::canonicalize(folder)) else { return Ok(()) };
    view.open(&folder)?.map_or(Ok(()), |seen| view::attach(placeholders.empty_folder()?, seen))
}

/// Closes the disks, on which root or a member of `disk` could read any file's contents.
pub fn close_block_devices(view: &View) -> io::Result<()> {
    for folder in ["/dev", "/dev/mapper"] {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let is_open = entry.file_type()?.is_block_device()
                && rustix::fs::access(entry.path(), Access::READ_OK).is_ok();
            if is_open && let Some(seen) = view.open(&entry.path())? {
                let copy = view::copy(&seen, "")?;
                view::restrict(
                    &copy,
                    MountAttrFlags::MOUNT_ATTR_NODEV | MountAttrFlags::MOUNT_ATTR_RDONLY,
                    false,
                )?;
                view::attach(copy, seen)?;
            }
        }
    }
    Ok(())
}
