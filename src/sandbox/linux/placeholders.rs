//! What is mounted over protected files: twins, and sparse files that no one may open.
//!
//! They live in a file system that is mounted beneath the sandbox's root, out of reach.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use rustix::fs::{AtFlags, Dir, Mode, OFlags, Stat};
use rustix::io::Errno;
use rustix::mount::{MountAttrFlags, MountPropagationFlags};

use super::appearance::Appearance;
use super::sys;
use super::view::{self, View};
use crate::sandbox::plan::{Role, Target};

/// Their file system's name in the mount table.
pub const SOURCE: &str = "readignore";
const EMPTY_FOLDER: &str = "empty";
const STAGING: &str = "staging";

pub struct Placeholders {
    writable: OwnedFd,
    /// The same files, through a mount that allows no change. Its copies inherit that.
    sealed: OwnedFd,
    device: u64,
    spare_group: Option<u32>,
    names: FxHashMap<u64, PathBuf>,
    count: u64,
}

impl Placeholders {
    pub fn create(view: &View, spare_group: Option<u32>) -> io::Result<Self> {
        let writable = view::new_tmpfs(SOURCE, MountAttrFlags::MOUNT_ATTR_NOEXEC)?;
        view::attach(&writable, view.hidden_mount_point()?)?;
        for folder in [EMPTY_FOLDER, STAGING, "sealed"] {
            rustix::fs::mkdirat(&writable, folder, Mode::RWXU)?;
        }

        // Pins that come later must pass to nested namespaces.
        sys::set_propagation(&writable, MountPropagationFlags::SHARED)?;
        let sealed = view::copy(&writable, "")?;
        view::restrict(&sealed, MountAttrFlags::MOUNT_ATTR_RDONLY, false)?;
        view::attach(
            &sealed,
            view::open_below(&writable, Path::new("sealed"))?.ok_or(Errno::NOENT)?,
        )?;
        // Attaching made it shared again, and its copies would be peers of one another.
        view::make_private(&sealed)?;
        let device = rustix::fs::fstat(&writable)?.st_dev;
        Ok(Self { writable, sealed, device, spare_group, names: FxHashMap::default(), count: 0 })
    }

    /// The name among the placeholders of something that the command sees, if it is a placeholder.
    pub fn name_of(&self, seen: &Stat) -> Option<&Path> {
        if seen.st_dev != self.device {
            return None;
        }
        self.names.get(&seen.st_ino).map(PathBuf::as_path)
    }

    pub fn new_name(&mut self) -> PathBuf {
        self.count += 1;
        self.count.to_string().into()
    }

    /// A detached, read-only mount of a placeholder.
    pub fn mount_of(&self, name: &Path) -> io::Result<OwnedFd> {
        view::copy(&self.sealed, name)
    }

    /// A new mount to work on, from which no mount passes elsewhere.
    pub fn mount_staging(&self) -> io::Result<OwnedFd> {
        let staging = self.mount_of(Path::new(STAGING))?;
        view::attach(
            &staging,
            view::open_below(&self.sealed, Path::new(STAGING))?.ok_or(Errno::NOENT)?,
        )?;
        Ok(staging)
    }

    /// An empty file or folder to mount on.
    pub fn staging_mount_point(
        &self,
        staging: impl AsFd,
        number: usize,
        is_folder: bool,
    ) -> io::Result<OwnedFd> {
        let name = PathBuf::from(format!("{number}{}", if is_folder { ".d" } else { "" }));
        self.open_or_create(&Path::new(STAGING).join(&name), is_folder)?;
        Ok(view::open_below(staging, &name)?.ok_or(Errno::NOENT)?)
    }

    /// A detached, read-only mount with nothing in it.
    pub fn empty_folder(&self) -> io::Result<OwnedFd> {
        self.mount_of(Path::new(EMPTY_FOLDER))
    }

    /// Creates or updates the placeholder for a target.
    pub fn imitate(
        &mut self,
        name: &Path,
        target: &Target,
        appearance: &Appearance,
    ) -> io::Result<()> {
        let real = &target.metadata;
        if real.is_symlink() {
            self.remove(name)?;
            return Ok(rustix::fs::symlinkat(fs::read_link(&target.path)?, &self.writable, name)?);
        }
        let placeholder = match self.open_or_create(name, real.is_dir()) {
            Err(Errno::ISDIR | Errno::NOTDIR | Errno::LOOP) => {
                self.remove(name)?;
                self.open_or_create(name, real.is_dir())?
            }
            opened => opened?,
        };
        if real.is_dir() && target.role == Role::Distrusted {
            // An agent may give up if it cannot create one. Git cannot list the folder to see it.
            self.open_or_create(&name.join(".gitignore"), false)?;
        }
        appearance.give_to(&placeholder, self.spare_group)?;
        self.names.insert(placeholder.metadata()?.ino(), name.to_owned());
        Ok(())
    }

    /// Makes the folders above a placeholder in a closed folder, and lets programs pass through
    /// them.
    pub fn open_way_to(&self, name: &Path, closed: &Path) -> io::Result<()> {
        let folders: Vec<_> =
            name.ancestors().skip(1).take_while(|it| it.starts_with(closed)).collect();
        for folder in folders.into_iter().rev() {
            rustix::fs::fchmod(self.open_or_create(folder, true)?, Mode::from_raw_mode(0o555))?;
        }
        Ok(())
    }

    fn open_or_create(&self, name: &Path, is_folder: bool) -> rustix::io::Result<File> {
        if is_folder {
            // If it exists, opening it tells whether it is a folder.
            let _ = rustix::fs::mkdirat(&self.writable, name, Mode::RWXU);
        }
        let access = if is_folder { OFlags::DIRECTORY } else { OFlags::RDWR | OFlags::CREATE };
        rustix::fs::openat(
            &self.writable,
            name,
            access | OFlags::NOFOLLOW | OFlags::CLOEXEC,
            Mode::empty(),
        )
        .map(File::from)
    }

    /// Removes a placeholder and all below it.
    pub fn remove(&self, name: &Path) -> io::Result<()> {
        match rustix::fs::unlinkat(&self.writable, name, AtFlags::empty()) {
            Ok(()) | Err(Errno::NOENT) => Ok(()),
            Err(Errno::ISDIR) => {
                for entry in
                    Dir::new(self.open_or_create(name, true)?)?.collect::<Result<Vec<_>, _>>()?
                {
                    let inner = OsStr::from_bytes(entry.file_name().to_bytes());
                    if inner != "." && inner != ".." {
                        self.remove(&name.join(inner))?;
                    }
                }
                Ok(rustix::fs::unlinkat(&self.writable, name, AtFlags::REMOVEDIR)?)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Keeps a folder from being renamed or removed.
    ///
    /// `rename` and `rmdir` give `EBUSY` for a mount point, through whichever mount it is reached.
    /// So the mount is made on a hidden copy: one on the folder itself would make every `rename`
    /// and `link` across its edge fail with `EXDEV`.
    pub fn pin(&mut self, folder: impl AsFd) -> io::Result<()> {
        let name = self.new_name();
        let mount_point = self.open_or_create(&name, true)?;
        let copy = view::copy(folder, "")?;
        view::make_private(&copy)?;
        view::attach(&copy, mount_point)?;
        view::attach(self.empty_folder()?, copy)
    }

    /// A new folder that can be written to or mounted on.
    pub fn scratch_folder(&mut self) -> io::Result<File> {
        let name = self.new_name();
        Ok(self.open_or_create(&name, true)?)
    }

    pub fn descriptors(&self) -> [BorrowedFd<'_>; 2] {
        [self.writable.as_fd(), self.sealed.as_fd()]
    }
}
