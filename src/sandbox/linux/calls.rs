//! The line on which the filter's reports reach the watcher, and are answered.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags,
};

use super::filter::{self, Reports};
use super::sys::checked;

/// `SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP`: caller and watcher take turns on one processor.
const TAKE_TURNS: libc::c_ulong = 1;

pub enum Answer {
    /// The kernel carries the call out, with its own checks.
    Proceed,
    Done,
    Refused,
}

/// Puts this process and its descendants under the filter, which reports to the other end of `watcher`.
pub fn report_to(watcher: impl AsFd, reports: Reports) -> io::Result<()> {
    let listen = |more| {
        // SAFETY: with this flag the call returns a new descriptor, which has no other owner.
        let own = |listener| unsafe { OwnedFd::from_raw_fd(listener as RawFd) };
        install(reports, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | more).map(own)
    };
    // The flag keeps signals from interrupting a call, from Linux 5.19.
    let listener = match listen(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|_| listen(0)) {
        // A process can have only one listener.
        Err(error) if error.kind() == io::ErrorKind::ResourceBusy => {
            install(Reports::Nothing, 0).and(Ok(None))
        }
        listener => listener.map(Some),
    }?;
    let sent: Vec<_> = listener.iter().map(AsFd::as_fd).collect();
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&sent));
    rustix::net::sendmsg(watcher, &[IoSlice::new(&[0])], &mut control, SendFlags::NOSIGNAL)?;
    Ok(())
}

fn install(reports: Reports, flags: libc::c_ulong) -> io::Result<i64> {
    let mut steps = filter::program(reports);
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    let flags = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW | flags;
    // SAFETY: the program outlives the call.
    checked(unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) })
}

/// The watcher's end of the filter.
pub struct Calls(OwnedFd);

impl Calls {
    /// Waits until the command has installed its filter. `None` if that reports nothing.
    pub fn receive(command: impl AsFd) -> Option<Self> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        rustix::net::recvmsg(command, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::empty())
            .ok()?;
        let RecvAncillaryMessage::ScmRights(mut received) = control.drain().next()? else { return None };
        let listener = received.next()?;
        // SAFETY: this request takes its argument by value. Before Linux 6.6 it merely fails.
        unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, TAKE_TURNS) };
        Some(Self(listener))
    }

    /// Answers one waiting call.
    pub fn answer(&self, judge: impl FnOnce(&libc::seccomp_notif) -> io::Result<Answer>) -> io::Result<()> {
        // SAFETY: the kernel demands a zeroed structure of this type, and fills it.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: as above. It fails if the caller has been interrupted meanwhile.
        if unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) } < 0 {
            return Ok(());
        }
        let (error, flags) = match judge(&call)? {
            Answer::Proceed => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Done => (0, 0),
            Answer::Refused => (-libc::EPERM, 0),
        };
        let reply = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags };
        // SAFETY: the structure has the type that the request expects. The caller may be gone.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &reply) };
        Ok(())
    }
}

impl AsFd for Calls {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
