//! The relay on Unix: one thread that waits for output, keys and the program's end.

use std::fmt::Display;
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::process::{Child, Command, ExitCode, ExitStatus};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};
use rustix::stdio::{stderr, stdout};
use rustix::termios::isatty;

use super::freshness::Freshness;
use super::job::{Error, Job, Secrets};
use super::streams::{Buffers, Channel, wait};
use super::terminal::Terminal;
use crate::host::{child, trace};
use crate::secrets::Stream;

/// More than a pipe holds. Past it, what arrives after the program's end is a background job's.
const MOST_LEFT_BYTES: usize = 2 << 20;

/// A running program, whose output waits in its pipes.
pub struct Relay {
    child: Child,
    /// Can be read after the program has ended, or our terminal has changed its size.
    wake: PipeReader,
    channels: Vec<Channel>,
    terminal: Option<Terminal>,
    phase: Phase,
    buffers: Buffers,
    freshness: Freshness,
}

#[derive(Clone, Copy)]
enum Phase {
    Running,
    /// The program has ended. Its agent reads the output as soon as we end too.
    Draining {
        status: ExitStatus,
        bytes: usize,
    },
    /// We are a copy that has stayed behind for the program's background jobs.
    Detached,
}

/// Why a mask is no longer needed.
enum Ending {
    Exit(ExitStatus),
    NewSecrets,
    Unmaskable(String),
}

pub fn start(job: Job) -> Result<Relay, Error> {
    let Job { mut command, masks_stdout, keeps_terminal } = job;
    let (channels, terminal) = connect(&mut command, masks_stdout, keeps_terminal)?;
    let wake = child::wake_pipe()?;
    child::tie_to_us(&mut command, terminal.as_ref().is_some_and(Terminal::takes_keys));
    let freshness = Freshness::new();
    let child = command.spawn().map_err(|cause| Error::starting(&command, cause))?;
    child::forward_signals(&child);
    let (phase, buffers) = (Phase::Running, Buffers::new());
    Ok(Relay { child, wake, channels, terminal, phase, buffers, freshness })
}

/// Passes the output on until the program ends, and ends as it did. Without secrets to look for,
/// the output is withheld.
pub fn run(mut relay: Relay, secrets: Result<Secrets, impl Display>) -> Result<ExitCode, Error> {
    let mut secrets = secrets.map_err(|error| error.to_string());
    let status = loop {
        let ending = match &mut secrets {
            Ok(secrets) => relay.pass_on(Some(secrets))?,
            Err(cause) => {
                eprintln!("readignore: the output is withheld, as it cannot be masked: {cause}");
                relay.pass_on(None)?
            }
        };
        match ending {
            Ending::Exit(status) => break status,
            Ending::NewSecrets => trace!("the program has made new secrets"),
            Ending::Unmaskable(cause) => secrets = Err(cause),
        }
    };
    drop(relay);
    Ok(child::exit_like(status))
}

impl Relay {
    fn pass_on(&mut self, mut secrets: Option<&mut Secrets>) -> io::Result<Ending> {
        let masker = secrets.as_deref().map(Secrets::masker);
        let stream = |_| masker.as_ref().map(|(masker, kind)| masker.stream_of(*kind));
        let mut masks: Vec<Option<Stream>> = self.channels.iter().map(stream).collect();
        loop {
            let ready = self.wait()?;
            if let Some(secrets) = &mut secrets
                && self.freshness.is_due()
                && !self.channels.iter().any(Channel::is_mid_secret)
                && self.mark_new_output()?
            {
                match self.freshness.look(|| secrets.refresh()) {
                    Ok(false) => {}
                    Ok(true) => {
                        return self.release(&mut masks, |_| true).map(|()| Ending::NewSecrets);
                    }
                    Err(error) => return Ok(Ending::Unmaskable(error.to_string())),
                }
            }
            for (index, mask) in masks.iter_mut().enumerate().filter(|(index, _)| ready[*index]) {
                let length = self.channels[index].pump(mask.as_mut(), &mut self.buffers)?;
                if let Phase::Draining { bytes, .. } = &mut self.phase {
                    *bytes += length;
                }
                self.freshness.saw_output();
            }
            if !ready.contains(&true) || self.channels.len() > 1 {
                let now = Instant::now();
                let is_due = |index: usize, channel: &Channel| {
                    !ready[index] && channel.release_at().is_some_and(|time| time <= now)
                };
                self.release_where(&mut masks, is_due)?;
            }
            let is_open = self.channels.iter().any(|channel| channel.source().is_some());
            match self.phase {
                Phase::Draining { status, .. } if !is_open => return Ok(Ending::Exit(status)),
                Phase::Draining { status, bytes }
                    if !ready.contains(&true) || bytes > MOST_LEFT_BYTES =>
                {
                    self.release(&mut masks, |channel| !channel.is_mid_secret())?;
                    self.terminal = None;
                    if !child::leave_a_copy()? {
                        return Ok(Ending::Exit(status));
                    }
                    self.phase = Phase::Detached;
                }
                Phase::Detached if !is_open => return Ok(Ending::Exit(ExitStatus::default())),
                _ => {}
            }
        }
    }

    /// Whether there is output that no look for secrets has followed. The caller must make one.
    fn mark_new_output(&mut self) -> io::Result<bool> {
        let mut has_new = false;
        for channel in &mut self.channels {
            has_new |= channel.mark_waiting()?;
        }
        Ok(has_new)
    }

    fn release(
        &mut self,
        masks: &mut [Option<Stream>],
        is_chosen: impl Fn(&Channel) -> bool,
    ) -> io::Result<()> {
        self.release_where(masks, |_, channel| is_chosen(channel))
    }

    fn release_where(
        &mut self,
        masks: &mut [Option<Stream>],
        is_chosen: impl Fn(usize, &Channel) -> bool,
    ) -> io::Result<()> {
        for (index, (channel, mask)) in self.channels.iter_mut().zip(masks).enumerate() {
            if let Some(mask) = mask
                && is_chosen(index, channel)
            {
                channel.release(mask, &mut self.buffers)?;
            }
        }
        Ok(())
    }

    /// Waits for anything to happen, deals with all but output, and says which channels have some.
    fn wait(&mut self) -> io::Result<[bool; 2]> {
        let timeout = match self.phase {
            Phase::Draining { .. } => Some(Duration::ZERO),
            _ => (self.channels.iter().filter_map(Channel::release_at).min())
                .map(|time| time.saturating_duration_since(Instant::now())),
        };
        let is_running = matches!(self.phase, Phase::Running);
        let output = |index: usize| {
            self.channels.get(index)?.source().map(|source| PollFd::new(source, PollFlags::IN))
        };
        let mut awaited = [output(0), output(1), None, None];
        if is_running {
            awaited[2] = Some(PollFd::new(&self.wake, PollFlags::IN));
            awaited[3] = self.terminal.as_ref().and_then(Terminal::awaited);
        }
        let mut watched: Vec<_> = awaited.iter().flatten().cloned().collect();
        wait(&mut watched, timeout)?;
        let mut results = watched.iter().map(|watched| !watched.revents().is_empty());
        let [first, second, is_woken, has_keys] =
            awaited.map(|awaited| awaited.is_some() && results.next() == Some(true));
        if has_keys && let Some(terminal) = &mut self.terminal {
            terminal.pass_keys();
        }
        if is_woken {
            let _signals = self.wake.read(&mut [0; 64])?;
            self.terminal.iter().for_each(Terminal::copy_size);
            if let Some(status) = self.child.try_wait()? {
                child::stop_forwarding();
                self.phase = Phase::Draining { status, bytes: 0 };
                // Its last output may have come after the wait ended.
                return self.wait();
            }
        }
        Ok([first, second])
    }
}

/// Gives the program a pipe or terminal for each stream, or one for both where they go to the same
/// place, which keeps their order.
fn connect(
    command: &mut Command,
    masks_stdout: bool,
    keeps_terminal: bool,
) -> io::Result<(Vec<Channel>, Option<Terminal>)> {
    let (mut channels, mut terminal) = (Vec::new(), None);
    if masks_stdout {
        // An agent's sandbox may have no terminals to give, and then a pipe must do.
        let (source, writer) = if keeps_terminal
            && isatty(stdout())
            && let Ok((opened, device)) = Terminal::open()
        {
            if opened.takes_keys() {
                command.stdin(device.try_clone()?);
            }
            (terminal.insert(opened).output()?, device)
        } else {
            pipe()?
        };
        channels.push(Channel::new(source, stdout())?);
        if identity(stdout())? == identity(stderr())? {
            command.stderr(writer.try_clone()?).stdout(writer);
            return Ok((channels, terminal));
        }
        command.stdout(writer);
    }
    let (source, writer) = pipe()?;
    channels.push(Channel::new(source, stderr())?);
    command.stderr(writer);
    Ok((channels, terminal))
}

fn pipe() -> io::Result<(OwnedFd, OwnedFd)> {
    let (reader, writer) = io::pipe()?;
    // Fewer switches between the program and us. A refusal only costs speed.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&reader, 256 << 10);
    Ok((reader.into(), writer.into()))
}

fn identity(stream: BorrowedFd) -> io::Result<impl PartialEq> {
    let file = rustix::fs::fstat(stream.as_fd())?;
    Ok((file.st_dev, file.st_ino))
}
