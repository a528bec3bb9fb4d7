//! Masks the errors of an MCP server that an agent starts through the wrapper, since no hook can
//! replace them. Its other messages pass as they are.

use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::process::Command;

use memchr::memmem;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::net::{RecvFlags, recv};
use rustix::stdio::stdin;
use serde_json::Value;

use super::masking::Touched;
use crate::agents::Failure;
use crate::host::{Places, child, trace};
use crate::policy::Policy;

/// An agent writes to a hook or a server as soon as it has started it.
const FIRST_MESSAGE_WAIT: Timespec = Timespec { tv_sec: 1, tv_nsec: 0 };

/// If `command` is a server, leaves a process behind that filters its output.
pub fn filter_if_server(command: &mut Command) -> io::Result<()> {
    if !is_spoken_to_as_server() {
        return Ok(());
    }
    let (reader, writer) = io::pipe()?;
    if child::fork()? {
        drop(writer);
        std::process::exit(if filter(reader).is_ok() { 0 } else { 1 });
    }
    command.stdout(writer);
    Ok(())
}

/// Looks at the first message without taking it. In doubt the hooks still stop a leak.
fn is_spoken_to_as_server() -> bool {
    let mut watched = [PollFd::from_borrowed_fd(stdin(), PollFlags::IN)];
    let mut start = [0; 4096];
    let holds = |key: &str, start: &[u8]| memmem::find(start, key.as_bytes()).is_some();
    poll(&mut watched, Some(&FIRST_MESSAGE_WAIT)) == Ok(1)
        && recv(stdin(), &mut start, RecvFlags::PEEK).is_ok()
        && holds(r#""jsonrpc":"2.0""#, &start)
        && !holds(r#""session_id""#, &start)
}

fn filter(output: PipeReader) -> io::Result<()> {
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    while output.read_until(b'\n', &mut line)? > 0 {
        if memmem::find(&line, b"rror\"").is_some()
            && let Ok(mut message) = serde_json::from_slice::<Value>(&line)
        {
            match mask_error(&mut message) {
                Ok(true) => line = format!("{message}\n").into_bytes(),
                Ok(false) => {}
                // The hook that sees this error next fails alike, and stops the run.
                Err(failure) => trace!("an error was not masked: {failure}"),
            }
        }
        io::stdout().write_all(&line)?;
        line.clear();
    }
    io::stdout().flush()
}

/// Whether the message is an error that held a secret.
fn mask_error(message: &mut Value) -> Result<bool, Failure> {
    let part = if message["result"]["isError"] == true { "result" } else { "error" };
    let Some(error) = message.get_mut(part) else { return Ok(false) };
    let cwd = std::env::current_dir().map_err(Failure::NoFolder)?;
    let policy = Policy::open(&cwd, &Places::from_environment())?;
    Ok(!Touched::default().mask(&policy, &Value::Null)?.apply_json(error).is_empty())
}
