//! The relay on Windows: a thread for each stream. The console delivers Ctrl-C by itself.

use std::fmt::Display;
use std::io::{self, Read, Write};
use std::process::{Child, ExitCode, Stdio};
use std::thread;

use super::job::{Error, Job, Secrets};
use crate::secrets::Stream;

pub struct Relay(Child);

pub fn start(job: Job) -> Result<Relay, Error> {
    let Job { mut command, masks_stdout, keeps_terminal: _never } = job;
    if masks_stdout {
        command.stdout(Stdio::piped());
    }
    let child = command.stderr(Stdio::piped()).spawn();
    child.map(Relay).map_err(|cause| Error::starting(&command, cause))
}

/// Passes the output on until its pipes close, and ends as the program did.
pub fn run(relay: Relay, secrets: Result<Secrets, impl Display>) -> Result<ExitCode, Error> {
    let Relay(mut child) = relay;
    let (masker, kind) = secrets.map_err(|cause| io::Error::other(cause.to_string()))?.masker();
    let (output, errors) = (child.stdout.take(), child.stderr.take());
    thread::scope(|scope| {
        let errors = scope.spawn(|| copy(errors, io::stderr(), masker.stream_of(kind)));
        copy(output, io::stdout(), masker.stream_of(kind))?;
        errors.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    // Statuses have 32 bits here, which `ExitCode` cannot carry.
    std::process::exit(child.wait()?.code().unwrap_or(1))
}

/// An anonymous pipe cannot be waited on with a time limit, so no short tail is held back.
fn copy(source: Option<impl Read>, mut target: impl Write, mut mask: Stream) -> io::Result<()> {
    let Some(mut source) = source else { return Ok(()) };
    let (mut input, mut output) = (vec![0; 64 << 10], Vec::new());
    loop {
        let length = source.read(&mut input)?;
        mask.push(&input[..length], &mut output);
        if length == 0 || mask.patience().is_some() {
            mask.release(&mut output);
        }
        match target.write_all(&output).and_then(|()| target.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(()),
            written => written?,
        }
        if length == 0 {
            return Ok(());
        }
        output.clear();
    }
}
