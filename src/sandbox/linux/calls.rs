//! System calls that wait for the watcher, through seccomp's user notification.
//!
//! Each call that the watcher does not carry out goes on to the kernel and meets the mounts. So a
//! program that changes its arguments meanwhile gains nothing.

use std::ffi::OsStr;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::c_long;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags};

use super::channel::Channel;
use super::filter;

/// `SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP`: caller and watcher take turns on one processor.
const TAKE_TURNS: libc::c_ulong = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallKind {
    Remove,
    Rename,
    Open,
    Connect,
}

/// Whether a call's paths each follow a folder's descriptor, as in `unlinkat`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Plain,
    At,
}

const CALLS: &[(c_long, CallKind, Form)] = &[
    (libc::SYS_unlinkat, CallKind::Remove, Form::At),
    (libc::SYS_renameat2, CallKind::Rename, Form::At),
    (libc::SYS_openat, CallKind::Open, Form::At),
    (libc::SYS_openat2, CallKind::Open, Form::At),
    (libc::SYS_connect, CallKind::Connect, Form::Plain),
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    (RENAME_AT, CallKind::Rename, Form::At),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_unlink, CallKind::Remove, Form::Plain),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_rename, CallKind::Rename, Form::Plain),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, CallKind::Open, Form::Plain),
];
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
const RENAME_AT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };

/// Has these calls of this process and its descendants reported to `watcher`. Says whether they
/// are: a chain of filters may have only one listener, and an outer sandbox may hold it.
pub fn report(kinds: &[CallKind], watcher: &Channel) -> io::Result<bool> {
    let numbers = CALLS.iter().filter(|(_, kind, _)| kinds.contains(kind)).map(|call| call.0);
    let steps = filter::reporting(numbers);
    let install = |more: libc::c_ulong| {
        let listener = filter::install(&steps, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | more);
        // SAFETY: with that flag the call returns a new descriptor, which has no other owner.
        listener.map(|listener| unsafe { OwnedFd::from_raw_fd(listener as RawFd) })
    };
    // From Linux 5.19 this flag keeps signals from interrupting a call that the watcher has taken.
    let listener = install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| install(0));
    let sent: Vec<_> = listener.iter().map(AsFd::as_fd).collect();
    watcher.send(&(), &sent)?;
    Ok(listener.is_ok())
}

/// The answering end of the filter.
pub struct Calls(pub OwnedFd);

/// How a call ends.
#[derive(Clone, Copy)]
pub enum Completion {
    ByKernel,
    Done(Result<(), Errno>),
}

impl Calls {
    /// Waits until the command has installed its filter, or has started without one.
    pub fn receive(command: &Channel) -> Option<Self> {
        let listener = command.receive::<()>().ok()?.1.pop()?;
        // SAFETY: this request takes its argument by value. Before Linux 6.6 it merely fails.
        unsafe {
            libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, TAKE_TURNS)
        };
        Some(Self(listener))
    }

    /// The next waiting call, unless its caller has been interrupted meanwhile.
    pub fn next(&self) -> Option<Call> {
        // SAFETY: the kernel demands a zeroed structure of this type, and fills it.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: as above.
        if unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) } < 0
        {
            return None;
        }
        let known = CALLS.iter().find(|(number, ..)| *number == c_long::from(call.data.nr));
        let Some(&(_, kind, form)) = known else {
            self.complete(call.id, Completion::ByKernel);
            return None;
        };
        Some(Call { id: call.id, kind, form, thread: call.pid, arguments: call.data.args })
    }

    pub fn complete(&self, id: u64, completion: Completion) {
        let (error, flags) = match completion {
            Completion::ByKernel => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Completion::Done(outcome) => (outcome.err().map_or(0, |it| -it.raw_os_error()), 0),
        };
        let reply = libc::seccomp_notif_resp { id, val: 0, error, flags };
        // SAFETY: the structure has the type that the request expects. The caller may be gone.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &reply) };
    }
}

impl AsFd for Calls {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// A waiting call. What cannot be read of it is left to the kernel to refuse.
pub struct Call {
    pub id: u64,
    pub kind: CallKind,
    form: Form,
    thread: u32,
    arguments: [u64; 6],
}

impl Call {
    /// Its first or second path, as the caller wrote it.
    pub fn path(&self, position: usize) -> Option<PathBuf> {
        let address =
            self.arguments[if self.form == Form::At { 2 * position + 1 } else { position }];
        let mut bytes = [0; libc::PATH_MAX as usize];
        let bytes = self.read(address, &mut bytes)?;
        Some(OsStr::from_bytes(&bytes[..memchr::memchr(0, bytes)?]).into())
    }

    /// The folder that holds that path, in the caller's view.
    pub fn folder_of(&self, position: usize, path: &Path) -> Option<OwnedFd> {
        let start = match self.form {
            Form::At => self.arguments[2 * position] as i32,
            Form::Plain => libc::AT_FDCWD,
        };
        let open = |path: &Path| {
            let path = Path::new(&format!("/proc/{}", self.thread)).join(path);
            rustix::fs::open(path, OFlags::PATH | OFlags::DIRECTORY, Mode::empty()).ok()
        };
        let folder = path.parent()?;
        match folder.strip_prefix("/") {
            Ok(folder) => open(&Path::new("root").join(folder)),
            Err(_) if start == libc::AT_FDCWD => open(&Path::new("cwd").join(folder)),
            Err(_) => open(&Path::new(&format!("fd/{start}")).join(folder)),
        }
    }

    /// Where a `connect` leads, if that is an internet address.
    pub fn address(&self) -> Option<SocketAddr> {
        let mut bytes = [0; size_of::<libc::sockaddr_in6>()];
        let length = bytes.len().min(self.arguments[2] as usize);
        let bytes = self.read(self.arguments[1], &mut bytes[..length])?;
        let ip: IpAddr = match i32::from(u16::from_ne_bytes(*bytes.first_chunk()?)) {
            libc::AF_INET => Ipv4Addr::from(*bytes.get(4..)?.first_chunk::<4>()?).into(),
            libc::AF_INET6 => Ipv6Addr::from(*bytes.get(8..)?.first_chunk::<16>()?).into(),
            _ => return None,
        };
        Some(SocketAddr::new(ip, u16::from_be_bytes(*bytes.get(2..)?.first_chunk()?)))
    }

    /// The socket of a `connect`, unless the caller has a network namespace of its own.
    pub fn socket(&self) -> Option<OwnedFd> {
        let network = |process: &str| std::fs::read_link(format!("/proc/{process}/ns/net")).ok();
        if network(&self.thread.to_string())? != network("self")? {
            return None;
        }
        self.descriptor(self.arguments[0] as RawFd)
    }

    /// A duplicate of one of the caller's descriptors.
    pub fn descriptor(&self, number: RawFd) -> Option<OwnedFd> {
        // Before Linux 6.9 `pidfd_open` takes only the id of a process, not of its other threads.
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.thread)).ok()?;
        let id = status.lines().find_map(|line| line.strip_prefix("Tgid:"))?.trim().parse().ok()?;
        let process = rustix::process::pidfd_open(Pid::from_raw(id)?, PidfdFlags::empty()).ok()?;
        rustix::process::pidfd_getfd(process, number, PidfdGetfdFlags::empty()).ok()
    }

    fn read<'a>(&self, address: u64, bytes: &'a mut [u8]) -> Option<&'a [u8]> {
        let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
        let theirs = libc::iovec { iov_base: address as *mut libc::c_void, iov_len: bytes.len() };
        // SAFETY: only our own buffer is written. The read stops at the end of the caller's
        // mapping.
        let length = unsafe { libc::process_vm_readv(self.thread as i32, &ours, 1, &theirs, 1, 0) };
        bytes.get(..usize::try_from(length).ok()?)
    }
}
