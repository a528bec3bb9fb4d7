//! Lets `rm -rf node_modules` succeed when a package in it holds, say, a test key.
//!
//! The kernel refuses to remove a mount point from inside its namespace. So a seccomp filter
//! reports each removal to the watcher, which carries out those of disposable files from another
//! namespace. Every other one goes on to the kernel, so no protection rests on this.

use std::ffi::{OsStr, OsString};
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use rustix::fs::{AtFlags, Mode, OFlags, Stat};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};

use super::filter;
use super::view::View;

/// `SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP`: caller and watcher take turns on one processor.
const TAKE_TURNS: libc::c_ulong = 1;

/// The placeholders whose real files may be removed.
#[derive(Default)]
pub struct Disposable {
    names: FxHashSet<OsString>,
    placeholders: FxHashSet<(u64, u64)>,
}

impl Disposable {
    pub fn add(&mut self, path: &Path, placeholder: &Stat) {
        self.names.extend(path.file_name().map(OsStr::to_owned));
        self.placeholders.insert((placeholder.st_dev, placeholder.st_ino));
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

/// Has the removals of this process and its descendants reported to the other end of `watcher`.
pub fn report_to(watcher: impl AsFd) -> io::Result<()> {
    let install = |more: libc::c_ulong| {
        let listener = filter::install(
            &filter::reporting_removals(),
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | more,
        );
        // SAFETY: with that flag the call returns a new descriptor, which has no other owner.
        listener.map(|listener| unsafe { OwnedFd::from_raw_fd(listener as RawFd) })
    };
    // The flag keeps signals from interrupting a removal, from Linux 5.19. Both attempts fail below
    // another listener, and the overmounted files then simply stay.
    let listener = install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(0));
    let sent: Vec<_> = listener.iter().map(AsFd::as_fd).collect();
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&sent));
    rustix::net::sendmsg(watcher, &[IoSlice::new(&[0])], &mut control, SendFlags::NOSIGNAL)?;
    Ok(())
}

/// The watcher's end of the filter.
pub struct Removals(OwnedFd);

impl Removals {
    /// Waits until the command has installed its filter, or has started without one.
    pub fn receive(command: impl AsFd) -> Option<Self> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        rustix::net::recvmsg(
            command,
            &mut [IoSliceMut::new(&mut [0])],
            &mut control,
            RecvFlags::empty(),
        )
        .ok()?;
        let RecvAncillaryMessage::ScmRights(mut received) = control.drain().next()? else {
            return None;
        };
        let listener = received.next()?;
        // SAFETY: this request takes its argument by value. Before Linux 6.6 it merely fails.
        unsafe {
            libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, TAKE_TURNS)
        };
        Some(Self(listener))
    }

    /// Answers one waiting removal.
    pub fn answer(&self, disposable: &Disposable, view: &View) -> io::Result<()> {
        // SAFETY: the kernel demands a zeroed structure of this type, and fills it.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: as above. It fails if the caller has been interrupted meanwhile.
        if unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) } < 0
        {
            return Ok(());
        }
        let is_done = match disposable_file(&call, disposable) {
            Some((folder, name)) => view
                .without_overmounts(|| rustix::fs::unlinkat(folder, name, AtFlags::empty()))?
                .is_ok(),
            None => false,
        };
        let flags = if is_done { 0 } else { libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32 };
        let reply = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags };
        // SAFETY: the structure has the type that the request expects. The caller may be gone.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &reply) };
        Ok(())
    }
}

impl AsFd for Removals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// The folder, as the caller sees it, and the name that a call removes, if that file is disposable.
fn disposable_file(
    call: &libc::seccomp_notif,
    disposable: &Disposable,
) -> Option<(OwnedFd, OsString)> {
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
    disposable.placeholders.contains(&(seen.st_dev, seen.st_ino)).then(|| (folder, name.to_owned()))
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
