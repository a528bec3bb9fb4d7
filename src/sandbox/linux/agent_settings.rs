//! Lets an agent save its own choices to a settings file that holds our hooks.
//!
//! Agents write a draft and rename it, which gives `EBUSY` on the read-only overmount. If the draft
//! leaves our hooks as they are, the watcher writes it into the real file in the caller's place.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;

use rustix::fs::{AtFlags, Mode, OFlags};
use rustix::io::Errno;

use super::calls::{Call, Completion};
use super::real_files::{open_real, rewrite};
use super::view;
use crate::guard::{HookFileKind, keeps_hooks};
use crate::sandbox::plan::{Role, Target};

const LARGEST_SETTINGS: u64 = 16 << 20;

#[derive(Default)]
pub struct AgentSettings(Vec<(Target, HookFileKind)>);

impl AgentSettings {
    pub fn note(&mut self, target: &Target) {
        if let Role::Settings(kind) = target.role
            && target.metadata.is_file()
        {
            self.0.retain(|(known, _)| known.path != target.path);
            self.0.push((target.clone(), kind));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `is_fixed` says whether another rule holds the file too.
    pub fn save(&self, rename: &Call, is_fixed: impl Fn(&Target) -> bool) -> Completion {
        let Some((target, kind)) = self.destination_of(rename) else { return Completion::ByKernel };
        let Some(path) = rename.path(0) else { return Completion::ByKernel };
        match (rename.folder_of(0, &path), path.file_name()) {
            (Some(folder), Some(name)) if !is_fixed(target) => {
                let saved = take_draft(&folder, name, target, *kind);
                Completion::Done(saved.map_err(|it| Errno::from_io_error(&it).unwrap_or(Errno::IO)))
            }
            _ => Completion::ByKernel,
        }
    }

    fn destination_of(&self, rename: &Call) -> Option<&(Target, HookFileKind)> {
        let path = rename.path(1)?;
        let name = path.file_name()?;
        self.0.iter().find(|(known, _)| known.path.file_name() == Some(name))?;
        let folder = rename.folder_of(1, &path)?;
        // An agent's own sandbox may have made the whole folder read-only.
        if view::is_read_only(&folder).ok()? {
            return None;
        }
        let seen = rustix::fs::statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        self.0.iter().find(|(known, _)| known.identity() == (seen.st_dev, seen.st_ino))
    }
}

fn take_draft(folder: &OwnedFd, name: &OsStr, to: &Target, kind: HookFileKind) -> io::Result<()> {
    let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let draft = File::from(rustix::fs::openat(folder, name, flags, Mode::empty())?);
    let real = open_real(to, OFlags::RDWR)?;
    let (of_draft, of_real) = (draft.metadata()?, real.metadata()?);
    // As `rename` would refuse them: a draft that is itself protected, or on another file system.
    if !of_draft.is_file() || view::is_read_only(&draft)? || of_draft.dev() != of_real.dev() {
        return Err(Errno::BUSY.into());
    }
    if of_draft.len().max(of_real.len()) > LARGEST_SETTINGS {
        return Err(Errno::FBIG.into());
    }
    let text_of = |file: &File| io::read_to_string(file.take(LARGEST_SETTINGS));
    let (old, new) = (text_of(&real)?, text_of(&draft)?);
    if !keeps_hooks(kind, &old, &new) {
        return Err(Errno::PERM.into());
    }
    rewrite(&real, old.as_bytes(), new.as_bytes())?;
    Ok(rustix::fs::unlinkat(folder, name, AtFlags::empty())?)
}
