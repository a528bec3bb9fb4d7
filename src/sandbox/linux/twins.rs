//! The twins that are mounted, and the real file beneath each.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use rustix::fs::{AtFlags, Mode, OFlags, fstat};

use super::calls::{Call, Completion};
use super::channel::Channel;
use super::messages::{Order, TwinText};
use super::placeholders::Placeholders;
use super::real_files::open_real;
use crate::host::trace;
use crate::sandbox::plan::{Restriction, Role, Target};

const LARGEST_COMPARED: u64 = 1 << 20;

#[derive(Default)]
pub struct Twins {
    /// By placeholder. None once any rule has denied the file.
    files: FxHashMap<PathBuf, Option<Target>>,
    /// Whether one has been made since the routes were last asked for.
    pub has_new: bool,
}

impl Twins {
    /// None if the file is to be denied, as it is when the process outside has died.
    pub fn make(&mut self, name: &Path, target: &Target, outside: &Channel) -> Option<TwinText> {
        if target.restriction == Restriction::Unreadable {
            self.files.insert(name.to_owned(), None);
        }
        // An older version of the policy may have the file under [edit], and a newer one under
        // [use].
        let known = self.files.entry(name.to_owned()).or_insert_with(|| Some(target.clone()));
        known.as_mut()?.clone_from(target);
        let file = open_real(target, OFlags::RDONLY).ok()?;
        let path = target.path.clone().into();
        let order = Order::Twin { path, is_brokered: target.role != Role::Disposable };
        self.has_new = true;
        let twin: Option<TwinText> = outside.ask(&order, &[file.as_fd()]).ok()?;
        trace!("{} has {} twin", target.path.display(), if twin.is_some() { "a" } else { "no" });
        twin
    }

    /// The real file beneath a twin that a program has open.
    pub fn beneath(&self, twin: impl AsFd, placeholders: &Placeholders) -> Option<&Target> {
        self.files.get(placeholders.name_of(&fstat(twin).ok()?)?)?.as_ref()
    }

    /// Lets a program save a twin with the lines that it has, as git's credential store does after
    /// each login. The draft is dropped. None for any other `rename`.
    pub fn save_unchanged(&self, rename: &Call, placeholders: &Placeholders) -> Option<Completion> {
        let (from, to) = (rename.path(0)?, rename.path(1)?);
        // Git's drafts are named so. Other renames are spared the work.
        if from != to.with_added_extension("lock") {
            return None;
        }
        let folder = rename.folder_of(1, &to)?;
        let twin = open_in(&folder, to.file_name()?)?;
        self.beneath(&twin, placeholders)?;
        let draft = open_in(&folder, from.file_name()?)?;
        // Our own power to read must not tell a program what a protected file holds.
        if super::view::is_read_only(&draft).ok()? || lines_of(&draft)? != lines_of(&twin)? {
            return None;
        }
        Some(Completion::Done(rustix::fs::unlinkat(folder, from.file_name()?, AtFlags::empty())))
    }
}

fn open_in(folder: &OwnedFd, name: &OsStr) -> Option<File> {
    let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    rustix::fs::openat(folder, name, flags, Mode::empty()).ok().map(File::from)
}

/// Sorted, and without the empty ones.
fn lines_of(file: &File) -> Option<Vec<String>> {
    file.metadata().ok().filter(|it| it.is_file() && it.len() <= LARGEST_COMPARED)?;
    let text = io::read_to_string(file.take(LARGEST_COMPARED)).ok()?;
    let mut lines: Vec<_> = text.lines().filter(|it| !it.is_empty()).map(str::to_owned).collect();
    lines.sort();
    Some(lines)
}
