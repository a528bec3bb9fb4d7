//! Process 1 of the sandbox. Nothing inside can signal it, and when it ends the kernel ends
//! everything inside. It ends when the watcher does, so nothing outlives its protection.
//!
//! It starts our program afresh, so that it keeps none of the launcher's memory and variables.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::mount::MountFlags;
use rustix::process::WaitOptions;
use rustix::thread::UnshareFlags;

use super::channel::Channel;
use super::sys::{self, Signals};
use crate::sandbox::request::HELPER_ARGUMENT;

/// The launcher's line to process 1.
pub struct Init(Channel);

impl Init {
    /// Starts a process namespace for every later child. `watcher` closes when the watcher ends.
    pub fn start(watcher: Channel) -> io::Result<Self> {
        let (ours, theirs) = Channel::pair()?;
        let launcher = std::process::id();
        sys::unshare(UnshareFlags::NEWPID)?;
        sys::fork(move || i32::from(become_init(&theirs, &watcher, launcher).is_err()))?;
        match ours.receive()? {
            (None, _) => Ok(Self(ours)),
            (Some(errno), _) => Err(io::Error::from_raw_os_error(errno)),
        }
    }

    /// Whether a signal that the launcher received went to its whole process group, which process
    /// 1 shares. An error means that process 1 has ended.
    pub fn also_received(&self, signal: i32) -> io::Result<bool> {
        self.0.ask(&signal, &[])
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

fn become_init(launcher: &Channel, watcher: &Channel, launcher_id: u32) -> io::Result<()> {
    rustix::stdio::dup2_stdin(launcher)?;
    rustix::stdio::dup2_stdout(watcher)?;
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    let mounted = rustix::mount::mount("proc", "/proc", "proc", flags, None);
    if mounted.is_ok() {
        // The command gets the launcher's id. Programs name sockets and locks after theirs, and
        // would collide if it were 2 in every sandbox.
        let last_id = (launcher_id.max(2) - 1).to_string();
        let _ = std::fs::write("/proc/sys/kernel/ns_last_pid", last_id);
    }
    launcher.send(&mounted.err().map(|errno| errno.raw_os_error()), &[])?;
    mounted?;
    sys::close_all_except(&[rustix::stdio::stdin(), rustix::stdio::stdout()]);
    // `execve` keeps the blocked signals, and those that are pending.
    Err(Command::new("/proc/self/exe").arg0("readignore").arg(HELPER_ARGUMENT).env_clear().exec())
}

/// Reaps orphans until the watcher ends, or the launcher and every background process have.
pub fn serve() -> io::Result<()> {
    let launcher = Channel::from(UnixStream::from(rustix::stdio::stdin().try_clone_to_owned()?));
    let watcher = rustix::stdio::stdout();
    std::env::set_current_dir("/")?;
    let child_ended = Signals::of(&[libc::SIGCHLD]);
    let children = child_ended.descriptor()?;
    let mut launcher = Some(launcher);
    loop {
        let sources =
            [watcher, children.as_fd()].into_iter().chain(launcher.as_ref().map(AsFd::as_fd));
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

fn answer(launcher: &Channel) -> io::Result<()> {
    let (signal, _) = launcher.receive()?;
    launcher.send(&Signals::of(&[signal]).take(), &[])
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
