//! Process 1 of the sandbox. Nothing inside can signal it, and when it ends the kernel ends
//! everything inside. It ends when the watcher does, so nothing outlives its protection.

use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use rustix::mount::MountFlags;
use rustix::process::WaitOptions;
use rustix::thread::UnshareFlags;

use super::sys::{self, Signals};

/// The launcher's line to process 1.
pub struct Init(UnixStream);

impl Init {
    /// Starts a process namespace for every later child. `watcher` closes when the watcher ends.
    pub fn start(watcher: UnixStream) -> io::Result<Self> {
        let (mut ours, mut theirs) = UnixStream::pair()?;
        let launcher = std::process::id();
        sys::unshare(UnshareFlags::NEWPID)?;
        sys::fork(move || {
            sys::close_all_except(&[theirs.as_fd(), watcher.as_fd()]);
            let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
            let failure = rustix::mount::mount("proc", "/proc", "proc", flags, None).err();
            // The command gets the launcher's id. Programs name sockets and locks after theirs, and
            // would collide if it were 2 in every sandbox.
            if failure.is_none() {
                let _ = std::fs::write(
                    "/proc/sys/kernel/ns_last_pid",
                    (launcher.max(2) - 1).to_string(),
                );
            }
            let _ =
                theirs.write_all(&failure.map_or(0, |errno| errno.raw_os_error()).to_ne_bytes());
            i32::from(failure.is_some() || serve(theirs, &watcher).is_err())
        })?;
        let mut errno = [0; 4];
        ours.read_exact(&mut errno)?;
        match i32::from_ne_bytes(errno) {
            0 => Ok(Self(ours)),
            errno => Err(io::Error::from_raw_os_error(errno)),
        }
    }

    /// Whether a signal that the launcher received went to its whole process group, which process
    /// 1 shares. An error means that process 1 has ended.
    pub fn also_received(&self, signal: i32) -> io::Result<bool> {
        let mut message = [signal as u8];
        (&self.0).write_all(&message)?;
        (&self.0).read_exact(&mut message)?;
        Ok(message == [1])
    }

    pub fn has_ended(&self) -> bool {
        self.also_received(0).is_err()
    }
}

impl AsFd for Init {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Reaps orphans until the watcher ends, or the launcher and every background process have.
fn serve(launcher: UnixStream, watcher: &UnixStream) -> io::Result<()> {
    std::env::set_current_dir("/")?;
    let child_ended = Signals::of(&[libc::SIGCHLD]);
    let children = child_ended.descriptor()?;
    let mut launcher = Some(launcher);
    loop {
        let sources = [watcher.as_fd(), children.as_fd()]
            .into_iter()
            .chain(launcher.as_ref().map(AsFd::as_fd));
        let [watcher_ended, _, asked] = sys::wait_for(sources, None)?;
        if !watcher_ended.is_empty() {
            return Ok(());
        }
        if !asked.is_empty() && launcher.as_ref().is_some_and(|line| answer(line).is_err()) {
            launcher = None;
            let _ = rustix::process::setsid();
        }
        child_ended.take();
        if !reap() && launcher.is_none() {
            return Ok(());
        }
    }
}

fn answer(mut launcher: &UnixStream) -> io::Result<()> {
    let mut signal = [0];
    launcher.read_exact(&mut signal)?;
    launcher.write_all(&[Signals::of(&[signal[0].into()]).take().into()])
}

/// Collects the children that have ended, and says whether any is left.
fn reap() -> bool {
    loop {
        match rustix::process::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => {}
            Ok(None) => return true,
            Err(_) => return false,
        }
    }
}
