//! How a placeholder looks: as much like the real entry as it can, while it gives nothing away.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::{FileExt, MetadataExt, fchown};

use rustix::fs::{Mode, Timespec, Timestamps};

use super::git_index::Recorded;
use crate::sandbox::plan::{Role, Target};

/// Git tracks this one bit. The mount forbids running the file.
const OWNER_MAY_RUN: u32 = 0o100;
const ALL_MAY_ENTER: u32 = 0o111;
const ALL_MAY_READ: u32 = 0o444;
/// Programs such as `psql` look at these bits. The mount forbids writing.
const ALL_MAY_USE: u32 = 0o666;
const LARGEST_SETTINGS: u64 = 1 << 20;

pub struct Appearance {
    /// None for a folder.
    size: Option<u64>,
    /// None where nobody may open the file.
    contents: Option<Vec<u8>>,
    mode: u32,
    owner: u32,
    /// None if even root must be held to the mode.
    group: Option<u32>,
    modified: Timespec,
}

impl Appearance {
    /// A file that git tracks looks as git has `recorded` it, so that git never opens it.
    pub fn of(target: &Target, mut recorded: Option<Recorded>, twin: Option<String>) -> Self {
        let real = &target.metadata;
        // A twin that has outgrown its entry is left to the shim's clean filter.
        recorded.take_if(|entry| twin.as_ref().is_some_and(|it| it.len() > entry.size as usize));
        let mut modified = Timespec { tv_sec: real.mtime(), tv_nsec: real.mtime_nsec() };
        let mut size = twin.as_ref().map_or(real.len(), |text| text.len() as u64);
        let mut may_run = real.mode() & OWNER_MAY_RUN;
        if let Some(recorded) = recorded {
            modified =
                Timespec { tv_sec: recorded.seconds.into(), tv_nsec: recorded.nanoseconds.into() };
            may_run = recorded.mode & OWNER_MAY_RUN;
            // The index keeps only the low half of a size.
            size = if size as u32 == recorded.size { size } else { recorded.size.into() };
        }
        let is_json = target.name.extension().is_some_and(|end| end == "json" || end == "jsonc");
        let padded = |text: String, padding| {
            let mut bytes = text.into_bytes();
            bytes.resize(size as usize, padding);
            Some(bytes)
        };
        let group = Some(real.gid());
        let (contents, mode, group) = match (twin, target.role) {
            (Some(text), _) => (padded(text, b'\n'), real.mode() & ALL_MAY_USE | may_run, group),
            (_, Role::Closed) => (None, 0, None),
            // Agents find plugins by listing a folder, while git asks for each file by its name.
            (_, Role::Distrusted) if real.is_dir() => (None, ALL_MAY_ENTER, None),
            _ if real.is_dir() => (None, real.mode(), group),
            (_, Role::Distrusted) if is_json && real.is_file() && size <= LARGEST_SETTINGS => {
                (padded("{}".to_owned(), b' '), may_run | ALL_MAY_READ, group)
            }
            _ => (None, may_run, None),
        };
        let size = (!real.is_dir()).then_some(size);
        Self { size, contents, mode, owner: real.uid(), group, modified }
    }

    pub fn give_to(&self, placeholder: &File, spare_group: Option<u32>) -> io::Result<()> {
        // `write` and `ftruncate` set the time too, and git could see that before it is put back.
        if let Some(contents) = &self.contents {
            let mut before = Vec::new();
            (&*placeholder).read_to_end(&mut before)?;
            if before != *contents {
                placeholder.write_all_at(contents, 0)?;
            }
        }
        let before = placeholder.metadata()?.len();
        if let Some(size) = self.size.filter(|&size| size != before) {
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
