//! Makes the launcher and the command look like one process to the shell that started them.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::{AsFd, BorrowedFd};

use rustix::process::{self, Pid, Resource, Rlimit, WaitOptions, WaitStatus};
use rustix::termios::{tcgetpgrp, tcsetpgrp};

use super::init::Init;
use super::sys::{self, Signals};

/// The controlling terminal, if there is one.
pub struct Terminal(Option<File>);

impl Terminal {
    pub fn open() -> Self {
        Self(File::open("/dev/tty").ok())
    }

    pub fn descriptor(&self) -> Option<BorrowedFd<'_>> {
        self.0.as_ref().map(AsFd::as_fd)
    }

    /// Whether the launcher is a foreground job by itself. The command then leads a group of its
    /// own, as it would outside; in a pipeline or a script it shares ours.
    pub fn is_ours_alone(&self) -> bool {
        self.foreground() == Some(process::getpid())
            && io::stdin().is_terminal()
            && io::stdout().is_terminal()
    }

    /// Puts the calling process in the foreground, in a new group.
    pub fn take(&self) -> io::Result<()> {
        process::setpgid(None, None)?;
        self.give_to(process::getpid());
        Ok(())
    }

    fn foreground(&self) -> Option<Pid> {
        tcgetpgrp(self.0.as_ref()?).ok()
    }

    fn give_to(&self, group: Pid) {
        if let Some(terminal) = &self.0 {
            let _ = tcsetpgrp(terminal, group);
        }
    }
}

/// The running command, as the launcher sees it. The launcher has every signal blocked.
pub struct Job<'a> {
    pub command: Pid,
    pub init: &'a Init,
    pub terminal: &'a Terminal,
}

impl Job<'_> {
    /// Passes signals on and mirrors stops until the command ends.
    pub fn wait(&self) -> io::Result<WaitStatus> {
        loop {
            match Signals::all().wait() {
                Some(libc::SIGCHLD) => {
                    if let Some(status) = self.collect()? {
                        if self.terminal.foreground() == Some(self.command)
                            && let Some(ours) = sys::group_of(process::getpid())
                        {
                            self.terminal.give_to(ours);
                        }
                        return Ok(status);
                    }
                }
                Some(signal) => self.pass_on(signal),
                None => {}
            }
        }
    }

    fn collect(&self) -> io::Result<Option<WaitStatus>> {
        while let Some((child, status)) =
            process::wait(WaitOptions::NOHANG | WaitOptions::UNTRACED)?
        {
            match (child == self.command, status.stopping_signal()) {
                (true, None) => return Ok(Some(status)),
                (true, Some(signal)) => self.mirror_stop(signal),
                // A stopped watcher protects nothing.
                (false, Some(_)) => sys::send(libc::SIGCONT, child.as_raw_pid()),
                (false, None) => {}
            }
        }
        Ok(None)
    }

    fn mirror_stop(&self, signal: i32) {
        let wants_our_terminal =
            matches!(signal, libc::SIGTTIN | libc::SIGTTOU) && self.should_hand_over();
        if !wants_our_terminal {
            sys::raise_by_default(signal);
        }
        Signals::of(&[libc::SIGCONT]).take();
        self.pass_on(libc::SIGCONT);
    }

    fn pass_on(&self, signal: i32) {
        if signal == libc::SIGCONT && self.should_hand_over() {
            self.terminal.give_to(self.command);
        }
        let went_to_group = self.init.also_received(signal).unwrap_or(false);
        let command = self.command.as_raw_pid();
        match (self.leads_group(), went_to_group || signal == libc::SIGCONT) {
            (true, true) => sys::send(signal, -command),
            // It has its own copy, and a second interrupt often means "quit at once".
            (false, true) if went_to_group => {}
            _ => sys::send(signal, command),
        }
    }

    fn leads_group(&self) -> bool {
        sys::group_of(self.command) == Some(self.command)
    }

    fn should_hand_over(&self) -> bool {
        let ours = sys::group_of(process::getpid());
        self.leads_group() && ours.is_some() && self.terminal.foreground() == ours
    }
}

/// Ends this process in the way that the command ended.
pub fn end_like(status: WaitStatus) -> ! {
    let Some(signal) = status.terminating_signal() else {
        sys::exit(status.exit_status().unwrap_or(1))
    };
    // Our core file would replace the command's.
    let _ = process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    sys::raise_by_default(signal);
    sys::exit(128 + signal)
}
