//! Copies one of a program's streams through the mask.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::time::{Duration, Instant};

use super::platform;
use crate::secrets::Masker;

/// Small enough to stay in the processor's cache between reading, searching and writing.
const CHUNK_BYTES: usize = 64 * 1024;
/// How long a pipe may outlive the program before we take its writer for a background process.
const LINGER: Duration = Duration::from_millis(200);

/// One of our own streams.
#[derive(Clone, Copy)]
pub enum Target {
    Stdout,
    Stderr,
}

impl Target {
    /// The stream without the standard library's line buffer.
    pub fn open(self) -> io::Result<File> {
        match self {
            Self::Stdout => platform::duplicate(&io::stdout()),
            Self::Stderr => platform::duplicate(&io::stderr()),
        }
    }
}

pub enum Ending {
    Closed,
    /// The program has ended, but something that it started holds the pipe.
    StillOpen,
}

/// What ended a wait.
#[cfg_attr(not(unix), expect(dead_code, reason = "only Unix can wait on two pipes"))]
pub enum Wake {
    Input,
    Timeout,
    ProgramEnded,
}

/// Copies until the pipe closes, or is idle some time after `running` has closed.
pub fn copy(
    mut pipe: &PipeReader,
    target: Target,
    masker: &Masker,
    mut running: Option<&PipeReader>,
) -> io::Result<Ending> {
    let (mut target, mut stream) = (target.open()?, masker.stream());
    let (mut chunk, mut output) = (vec![0; CHUNK_BYTES], Vec::new());
    let mut leave_at: Option<Instant> = None;
    loop {
        let patience = stream.patience();
        // With no need to wait, the held tail goes out in the same write as the rest of its line.
        if patience != Some(Duration::ZERO) {
            target.write_all(&std::mem::take(&mut output))?;
        }
        let linger = leave_at.map(|time| time.saturating_duration_since(Instant::now()));
        let ending = match platform::wait(pipe, running, patience.or(linger))? {
            Wake::ProgramEnded => {
                (running, leave_at) = (None, Some(Instant::now() + LINGER));
                continue;
            }
            Wake::Timeout if patience.is_some() => None,
            Wake::Timeout => Some(Ending::StillOpen),
            Wake::Input => match pipe.read(&mut chunk) {
                Ok(0) => Some(Ending::Closed),
                Ok(length) => {
                    target.write_all(&output)?;
                    output.clear();
                    stream.push(&chunk[..length], &mut output);
                    continue;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            },
        };
        stream.release(&mut output);
        if let Some(ending) = ending {
            return target.write_all(&output).map(|()| ending);
        }
    }
}
