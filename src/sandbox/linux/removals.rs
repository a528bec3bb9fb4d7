//! Lets `rm -rf node_modules` succeed when a package in it holds, say, a test key.
//!
//! The kernel refuses to remove a mount point from inside its namespace. So the seccomp filter
//! reports each removal to the watcher, which carries out those of disposable files from another
//! namespace. Every other one goes on to the kernel, so no protection rests on this.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use rustix::fs::{AtFlags, Mode, OFlags, Stat};

use super::calls::Answer;
use super::view::View;

/// The stand-ins whose real files may be removed.
#[derive(Default)]
pub struct Disposable {
    names: FxHashSet<OsString>,
    stand_ins: FxHashSet<(u64, u64)>,
}

impl Disposable {
    pub fn add(&mut self, path: &Path, stand_in: &Stat) {
        self.names.extend(path.file_name().map(OsStr::to_owned));
        self.stand_ins.insert((stand_in.st_dev, stand_in.st_ino));
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }
}

/// Whether a project has dependencies that are not installed yet.
pub fn awaits_packages(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).exists();
    has("package.json") && !has("node_modules")
        || (has("pyproject.toml") || has("requirements.txt")) && !has(".venv") && !has("venv")
}

/// Removes the file that a call names, if that is disposable.
pub fn judge(call: &libc::seccomp_notif, disposable: &Disposable, view: &View) -> io::Result<Answer> {
    let Some((folder, name)) = disposable_file(call, disposable) else { return Ok(Answer::Proceed) };
    let removed = view.without_covers(|| rustix::fs::unlinkat(folder, name, AtFlags::empty()))?;
    Ok(if removed.is_ok() { Answer::Done } else { Answer::Proceed })
}

/// The folder, as the caller sees it, and the name that a call removes, if that file is disposable.
fn disposable_file(call: &libc::seccomp_notif, disposable: &Disposable) -> Option<(OwnedFd, OsString)> {
    let (start, address) = match call.data.args {
        [start, address, ..] if libc::c_long::from(call.data.nr) == libc::SYS_unlinkat => {
            (start as i32, address)
        }
        [address, ..] => (libc::AT_FDCWD, address),
    };
    let path = read_path(call.pid, address)?;
    let name = path.file_name().filter(|name| disposable.names.contains(*name))?;
    let (start, folder) = match path.parent()?.strip_prefix("/") {
        Ok(folder) => ("root".to_owned(), folder),
        Err(_) if start == libc::AT_FDCWD => ("cwd".to_owned(), path.parent()?),
        Err(_) => (format!("fd/{start}"), path.parent()?),
    };
    let folder = Path::new(&format!("/proc/{}/{start}", call.pid)).join(folder);
    let folder = rustix::fs::open(folder, OFlags::PATH | OFlags::DIRECTORY, Mode::empty()).ok()?;
    let seen = rustix::fs::statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
    disposable.stand_ins.contains(&(seen.st_dev, seen.st_ino)).then(|| (folder, name.to_owned()))
}

fn read_path(process: u32, address: u64) -> Option<PathBuf> {
    let mut bytes = [0_u8; libc::PATH_MAX as usize];
    let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
    let theirs = libc::iovec { iov_base: address as *mut libc::c_void, iov_len: bytes.len() };
    // SAFETY: only our own buffer is written. The read stops at the end of the caller's mapping.
    let length = unsafe { libc::process_vm_readv(process as i32, &ours, 1, &theirs, 1, 0) };
    let bytes = bytes.get(..usize::try_from(length).ok()?)?;
    Some(OsStr::from_bytes(&bytes[..memchr::memchr(0, bytes)?]).into())
}
