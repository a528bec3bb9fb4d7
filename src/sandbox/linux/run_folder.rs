//! The run's own folder: sockets, certificates and shims, in memory and read-only inside.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};

use rustix::io::Errno;
use rustix::mount::MountAttrFlags;

use super::mount_table::MountTable;
use super::placeholders::Placeholders;
use super::view::{self, View};

/// Its file system's name in the mount table, where programs inside find it whatever their
/// variables.
const SOURCE: &str = "readignore-run";
/// A socket's address and a `#!` line must hold the folder's path.
const LONGEST_PARENT: usize = 70;

pub const SERVICE_SOCKET: &str = "service";
pub const SSH_SOCKET: &str = "ssh-agent";
/// A JSON list.
pub const STAND_INS: &str = "stand-ins";

pub struct RunFolder {
    /// As the command sees it.
    pub path: PathBuf,
    writable: OwnedFd,
    read_only: OwnedFd,
    /// Locked, which keeps `systemd-tmpfiles` from removing it and the mount with it.
    mount_point: File,
}

impl RunFolder {
    /// The folder of the sandbox that this process is in.
    pub fn find() -> io::Result<Option<PathBuf>> {
        Ok(MountTable::own()?.whole_mounts_of(SOURCE).last().map(Path::to_owned))
    }

    /// None if there is no temporary folder to mount it in.
    pub fn create(view: &View, placeholders: &mut Placeholders) -> io::Result<Option<Self>> {
        let parents = [std::env::temp_dir(), PathBuf::from("/tmp")];
        let Some(path) = parents.iter().find_map(|parent| mount_point_in(parent)) else {
            return Ok(None);
        };
        let mount_point = File::open(&path)?;
        // Without the lock the folder merely ages.
        let _ = mount_point.try_lock_shared();
        let writable = view::new_tmpfs(SOURCE, MountAttrFlags::empty())?;
        view::attach(&writable, placeholders.scratch_folder()?)?;
        let read_only = view::copy(&writable, "")?;
        view::restrict(&read_only, MountAttrFlags::MOUNT_ATTR_RDONLY, false)?;
        view::attach(&read_only, view.open(&path)?.ok_or(Errno::NOENT)?)?;
        Ok(Some(Self { path, writable, read_only, mount_point }))
    }

    /// The path through which the folder's builders change an entry.
    pub fn writable_path(&self, name: impl AsRef<Path>) -> PathBuf {
        Path::new(&format!("/proc/self/fd/{}", self.writable.as_raw_fd())).join(name)
    }

    /// Writes in place, since a file that is mounted somewhere must keep its inode. Returns the
    /// path that the command sees.
    pub fn write(&self, name: &str, contents: &[u8]) -> io::Result<PathBuf> {
        let mut options = File::options();
        let file =
            options.create(true).write(true).truncate(false).open(self.writable_path(name))?;
        file.write_all_at(contents, 0)?;
        file.set_len(contents.len() as u64)?;
        let mode = if contents.starts_with(b"#!") { 0o755 } else { 0o644 };
        file.set_permissions(fs::Permissions::from_mode(mode))?;
        Ok(self.path.join(name))
    }

    pub fn listen(&self, name: &str) -> io::Result<UnixListener> {
        UnixListener::bind(self.writable_path(name))
    }

    /// Mounts one of the folder's files on a real path, if the command has that.
    pub fn show_at(&self, name: &str, path: &Path, view: &View) -> io::Result<()> {
        let Some(seen) = view.open(path)? else { return Ok(()) };
        let mount = view::copy(&self.read_only, name)?;
        view::make_private(&mount)?;
        view::attach(mount, seen)
    }

    /// Makes what the command sees at `path` readable under a new name in the folder.
    pub fn bind(&self, path: &Path, name: &str, view: &View) -> io::Result<PathBuf> {
        let inside = self.write(name, b"")?;
        let mount = view::copy(view.open(path)?.ok_or(Errno::NOENT)?, "")?;
        view::restrict(&mount, MountAttrFlags::MOUNT_ATTR_RDONLY, false)?;
        view::attach(mount, view.open(&inside)?.ok_or(Errno::NOENT)?)?;
        Ok(inside)
    }

    pub fn descriptors(&self) -> [BorrowedFd<'_>; 3] {
        [self.writable.as_fd(), self.read_only.as_fd(), self.mount_point.as_fd()]
    }
}

/// An empty folder of the user's own, which all their runs share. Another owner could replace it.
fn mount_point_in(parent: &Path) -> Option<PathBuf> {
    let parent = fs::canonicalize(parent).ok()?;
    let text = parent.to_str()?;
    if text.len() > LONGEST_PARENT || text.contains(char::is_whitespace) {
        return None;
    }
    let user = rustix::process::geteuid().as_raw();
    (0..10).map(|attempt| parent.join(format!(".readignore-{user}-{attempt}"))).find(|folder| {
        // If it exists, its owner decides.
        let _ = fs::DirBuilder::new().mode(0o700).create(folder);
        fs::symlink_metadata(folder).is_ok_and(|found| found.is_dir() && found.uid() == user)
    })
}
