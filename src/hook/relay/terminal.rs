//! A second terminal for the program, since what it writes to ours could not be masked.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::OwnedFd;

use rustix::event::{PollFd, PollFlags};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::stdio::{stdin, stdout};
use rustix::termios::{self, OptionalActions, OutputModes, Termios};

use super::streams::is_passing;

pub struct Terminal {
    controller: File,
    /// The modes of our own terminal, while we pass its keys on.
    own_modes: Option<Termios>,
    /// Keys that the program has not taken yet.
    typed: Vec<u8>,
    takes_keys: bool,
}

impl Terminal {
    /// Opens one like our standard output, and gives the program's end with it.
    pub fn open() -> io::Result<(Self, OwnedFd)> {
        let controller = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        rustix::io::fcntl_setfd(&controller, rustix::io::FdFlags::CLOEXEC)?;
        rustix::io::ioctl_fionbio(&controller, true)?;
        pty::grantpt(&controller)?;
        pty::unlockpt(&controller)?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let device = rustix::fs::open(pty::ptsname(&controller, [])?, flags, Mode::empty())?;
        let (mut modes, takes_keys) = (termios::tcgetattr(stdout())?, termios::isatty(stdin()));
        let own_modes = if takes_keys { Some(termios::tcgetattr(stdin())?) } else { None };
        match own_modes.clone() {
            Some(mut raw) => {
                raw.make_raw();
                termios::tcsetattr(stdin(), OptionalActions::Now, &raw)?;
            }
            // Our own terminal still adds the carriage returns.
            None => modes.output_modes.remove(OutputModes::OPOST),
        }
        let terminal = Self { controller: controller.into(), own_modes, typed: vec![], takes_keys };
        termios::tcsetattr(&device, OptionalActions::Now, &modes)?;
        terminal.copy_size();
        Ok((terminal, device))
    }

    pub fn output(&self) -> io::Result<OwnedFd> {
        Ok(self.controller.try_clone()?.into())
    }

    /// Whether it stands in for our standard input too.
    pub fn takes_keys(&self) -> bool {
        self.takes_keys
    }

    pub fn copy_size(&self) {
        // A terminal that has gone has no size.
        let _ = termios::tcgetwinsize(stdout())
            .and_then(|size| termios::tcsetwinsize(&self.controller, size));
    }

    /// What to wait for before calling [`Self::pass_keys`].
    pub fn awaited(&self) -> Option<PollFd<'_>> {
        match (self.takes_keys, self.typed.is_empty()) {
            (false, _) => None,
            (true, true) => Some(PollFd::from_borrowed_fd(stdin(), PollFlags::IN)),
            (true, false) => Some(PollFd::new(&self.controller, PollFlags::OUT)),
        }
    }

    pub fn pass_keys(&mut self) {
        if self.typed.is_empty() {
            let mut keys = [0; 4096];
            match rustix::io::read(stdin(), &mut keys).map_err(io::Error::from) {
                Ok(length @ 1..) => self.typed.extend(&keys[..length]),
                Err(error) if is_passing(&error) => {}
                _ => self.takes_keys = false,
            }
        }
        match self.controller.write(&self.typed) {
            Ok(length) => drop(self.typed.drain(..length)),
            Err(error) if is_passing(&error) => {}
            Err(_) => self.takes_keys = false,
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Some(modes) = &self.own_modes {
            // It fails only if the terminal has gone.
            let _ = termios::tcsetattr(stdin(), OptionalActions::Now, modes);
        }
    }
}
