//! One of a program's outputs, on its way to one of ours.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::secrets::Stream;

pub struct Channel {
    /// `None` once either end has closed.
    source: Option<File>,
    target: File,
    /// When the mask is to give up the text that it holds back.
    release_at: Option<Instant>,
    /// Whether it holds back any.
    is_holding: bool,
    /// How many of the waiting bytes were there before the last look for secrets.
    marked: usize,
}

/// Buffers that all channels share.
pub struct Buffers {
    input: Vec<u8>,
    output: Vec<u8>,
}

impl Buffers {
    pub fn new() -> Self {
        // Small enough to stay in the processor's cache between reading, searching and writing.
        Self { input: vec![0; 64 << 10], output: Vec::new() }
    }
}

impl Channel {
    pub fn new(source: OwnedFd, target: impl AsFd) -> io::Result<Self> {
        let target = target.as_fd().try_clone_to_owned()?.into();
        Ok(Self {
            source: Some(source.into()),
            target,
            release_at: None,
            is_holding: false,
            marked: 0,
        })
    }

    pub fn source(&self) -> Option<&File> {
        self.source.as_ref()
    }

    pub fn release_at(&self) -> Option<Instant> {
        self.release_at
    }

    /// Whether the text so far plainly ends inside a secret.
    pub fn is_mid_secret(&self) -> bool {
        self.is_holding && self.release_at.is_none()
    }

    /// Marks the bytes that wait, unless marked ones are left, and says whether it marked any. They
    /// are passed on by themselves, since later ones may hold a newer secret.
    pub fn mark_waiting(&mut self) -> io::Result<bool> {
        let (Some(source), 0) = (&self.source, self.marked) else { return Ok(false) };
        self.marked = rustix::io::ioctl_fionread(source)? as usize;
        Ok(self.marked > 0)
    }

    /// Passes on one chunk, which must be ready, and gives its length. With no mask it is dropped.
    pub fn pump(&mut self, mask: Option<&mut Stream>, buffers: &mut Buffers) -> io::Result<usize> {
        let Some(source) = &mut self.source else { return Ok(0) };
        let room = buffers.input.len();
        let most = if self.marked == 0 { room } else { self.marked.min(room) };
        let length = match source.read(&mut buffers.input[..most]) {
            // A terminal's way to say that nothing holds it open.
            Err(error) if error.raw_os_error() == Some(libc::EIO) => 0,
            Err(error) if is_passing(&error) => return Ok(0),
            read => read?,
        };
        self.marked = self.marked.saturating_sub(length);
        if length == 0 {
            self.source = None;
        }
        let Some(mask) = mask else { return Ok(length) };
        if length == 0 {
            return self.release(mask, buffers).map(|()| 0);
        }
        mask.push(&buffers.input[..length], &mut buffers.output);
        (self.is_holding, self.release_at) = (true, mask.patience().map(|it| Instant::now() + it));
        // With no need to wait, the held tail goes out in the same write as the rest of its line.
        if mask.patience() == Some(Duration::ZERO) && length < room {
            return self.release(mask, buffers).map(|()| length);
        }
        self.send(buffers).map(|()| length)
    }

    pub fn release(&mut self, mask: &mut Stream, buffers: &mut Buffers) -> io::Result<()> {
        if self.is_holding {
            mask.release(&mut buffers.output);
        }
        (self.is_holding, self.release_at) = (false, None);
        self.send(buffers)
    }

    fn send(&mut self, buffers: &mut Buffers) -> io::Result<()> {
        let written = write_all(&self.target, &buffers.output);
        buffers.output.clear();
        match written {
            // The program meets the closed pipe in its turn, and its status tells.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.source = None,
            written => written?,
        }
        Ok(())
    }
}

pub fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::Interrupted | io::ErrorKind::WouldBlock)
}

/// An agent may have made its end of a pipe non-blocking, and with it ours.
fn write_all(mut target: &File, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match target.write(bytes) {
            Ok(length) => bytes = &bytes[length..],
            Err(error) if is_passing(&error) => {
                wait(&mut [PollFd::new(target, PollFlags::OUT)], None)?
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

pub fn wait(watched: &mut [PollFd], timeout: Option<Duration>) -> io::Result<()> {
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    rustix::io::retry_on_intr(|| poll(watched, timeout.as_ref()))?;
    Ok(())
}
