//! Lets `rm -rf node_modules` succeed when a package in it holds, say, a test key.
//!
//! `unlink` gives `EBUSY` for a mount point of the caller's namespace. So the watcher removes such
//! a disposable file for the caller, from a namespace without the overmounts.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustc_hash::FxHashSet;
use rustix::fs::{AtFlags, Stat};

use super::calls::{Call, Completion};
use super::view::View;

/// The overmounts whose real files may be removed.
#[derive(Default)]
pub struct Disposable {
    names: FxHashSet<OsString>,
    overmounts: FxHashSet<(u64, u64)>,
}

impl Disposable {
    pub fn add(&mut self, path: &Path, overmount: &Stat) {
        self.names.extend(path.file_name().map(OsStr::to_owned));
        self.overmounts.insert((overmount.st_dev, overmount.st_ino));
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn remove(&self, call: &Call, view: &View) -> io::Result<Completion> {
        let Some((folder, name)) = self.file_of(call) else { return Ok(Completion::ByKernel) };
        let remove = || rustix::fs::unlinkat(folder, name, AtFlags::empty());
        Ok(Completion::Done(view.without_overmounts(remove)?))
    }

    /// The folder, as the caller sees it, and the name that a call removes, if that is disposable.
    fn file_of(&self, call: &Call) -> Option<(OwnedFd, OsString)> {
        let path = call.path(0)?;
        let name = path.file_name().filter(|name| self.names.contains(*name))?;
        let folder = call.folder_of(0, &path)?;
        let seen = rustix::fs::statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        self.overmounts.contains(&(seen.st_dev, seen.st_ino)).then(|| (folder, name.to_owned()))
    }
}

/// Whether a project has dependencies that are not installed yet.
pub fn awaits_packages(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).exists();
    has("package.json") && !has("node_modules")
        || (has("pyproject.toml") || has("requirements.txt")) && !has(".venv") && !has("venv")
}
