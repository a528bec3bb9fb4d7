//! How a placeholder looks: as much like the real entry as it can, while it gives nothing away.

use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, fchown};

use rustix::fs::{Mode, Timespec, Timestamps};

use super::git_index::Recorded;
use crate::sandbox::plan::{Role, Target};

/// Git tracks this one bit. The mount forbids running the file.
const OWNER_MAY_RUN: u32 = 0o100;
const ALL_MAY_ENTER: u32 = 0o111;
const ALL_MAY_READ: u32 = 0o444;
const LARGEST_SETTINGS: u64 = 1 << 20;

pub struct Appearance {
    /// `None` for a folder.
    size: Option<u64>,
    mode: u32,
    owner: u32,
    /// `None` if even root must be held to the mode.
    group: Option<u32>,
    modified: Timespec,
    holds_empty_settings: bool,
}

impl Appearance {
    /// A file that git tracks looks as git has `recorded` it, so that git never opens it.
    pub fn of(target: &Target, recorded: Option<Recorded>) -> Self {
        let real = &target.metadata;
        let mut modified = Timespec { tv_sec: real.mtime(), tv_nsec: real.mtime_nsec() };
        let (mut size, mut mode) = (real.len(), real.mode());
        if let Some(recorded) = recorded {
            modified =
                Timespec { tv_sec: recorded.seconds.into(), tv_nsec: recorded.nanoseconds.into() };
            mode = recorded.mode;
            // The index keeps only the low half of a size.
            size = if size as u32 == recorded.size { size } else { recorded.size.into() };
        }
        let is_distrusted = target.role == Role::Distrusted;
        let is_json = target.name.extension().is_some_and(|end| end == "json" || end == "jsonc");
        let holds_empty_settings =
            is_distrusted && is_json && real.is_file() && size <= LARGEST_SETTINGS;
        let (mode, group) = match (real.is_dir(), is_distrusted) {
            (true, false) => (mode, Some(real.gid())),
            // Agents find plugins by listing a folder, while git asks for each file by its name.
            (true, true) => (ALL_MAY_ENTER, None),
            _ if holds_empty_settings => (mode & OWNER_MAY_RUN | ALL_MAY_READ, Some(real.gid())),
            _ => (mode & OWNER_MAY_RUN, None),
        };
        let size = (!real.is_dir()).then_some(size);
        Self { size, mode, owner: real.uid(), group, modified, holds_empty_settings }
    }

    pub fn give_to(&self, placeholder: &File, spare_group: Option<u32>) -> io::Result<()> {
        // Resizing sets the time too, and git could see that before it is put back.
        let before = placeholder.metadata()?.len();
        if let Some(size) = self.size.filter(|&size| size != before) {
            if self.holds_empty_settings {
                let mut text = b"{}".to_vec();
                text.resize(size as usize, b' ');
                placeholder.write_all_at(&text, 0)?;
            }
            placeholder.set_len(size)?;
        }
        if spare_group.is_some() {
            fchown(placeholder, Some(self.owner), self.group.or(spare_group))
                .or_else(|_| fchown(placeholder, None, spare_group))?;
        }
        rustix::fs::fchmod(placeholder, Mode::from_raw_mode(self.mode))?;
        let times = Timestamps { last_access: self.modified, last_modification: self.modified };
        Ok(rustix::fs::futimens(placeholder, &times)?)
    }
}
