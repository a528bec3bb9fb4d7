//! Serves one Redis connection from inside the sandbox.

use std::io::{self, BufRead, BufWriter, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use super::credential::{Keyring, Lender};
use super::endpoint::{Endpoint, Protocol};
use super::net::channel::{self, Channel, Reader, Writer, invalid, read_line};
use super::net::tls::Verification;
use super::net::{dial, local_server, tls};
use super::scrub::Scrubber;

/// The server's own limit for a command that is typed as one line.
const LONGEST_LINE: usize = 64 << 10;
/// Longer arguments are passed on unread.
const LONGEST_PASSWORD: u64 = 4 << 10;
/// A shorter password, such as `redis`, is also part of ordinary replies.
const SHORTEST_ALWAYS_SCRUBBED: usize = 12;

pub fn serve(client: &mut Channel, endpoint: &Endpoint, lender: &dyn Lender) -> io::Result<()> {
    let (mut server, mut keys) = match connect(endpoint, lender) {
        Ok(connected) => connected,
        Err(error) => {
            let text = format!("-ERR readignore could not connect to {endpoint}: {error}\r\n");
            return client.writer.write_all(text.as_bytes());
        }
    };
    let mut scrubber = Scrubber::default();
    keys.credentials().iter().for_each(|it| scrubber.add(&it.real, &it.stand_in));
    let is_distinct = keys.credentials().iter().all(|it| it.real.len() >= SHORTEST_ALWAYS_SCRUBBED);
    let scrubs = AtomicBool::new(is_distinct);

    let to_server = |from: &mut Reader, to: &mut Writer| {
        let mut to = BufWriter::new(to);
        while let Some(command) = pass_command(from, &mut to, &mut keys)? {
            match command {
                Command::Login => lender.log_use(&mut keys),
                Command::Config => scrubs.store(true, Ordering::SeqCst),
                Command::Other => {}
            }
            // Commands of a pipeline go out together.
            if from.buffer().is_empty() {
                to.flush()?;
            }
        }
        to.flush()
    };
    channel::splice((client, &mut server), to_server, |from, to| {
        channel::for_each_piece(from, |piece| {
            to.write_all(if scrubs.load(Ordering::SeqCst) { scrubber.feed(piece) } else { piece })
        })
    })
}

fn connect(endpoint: &Endpoint, lender: &dyn Lender) -> io::Result<(Channel, Keyring)> {
    let socket = dial::open(endpoint)?;
    if endpoint.protocol == Protocol::Rediss {
        let server = tls::connect(socket, &endpoint.host, &Verification::Full, None)?;
        return Ok((server, lender.keyring()));
    }
    let is_outside = local_server::is_outside_sandbox(&socket)?;
    let keys = if is_outside { lender.keyring() } else { Keyring::new(Vec::new()) };
    Ok((Channel::plain(socket)?, keys))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Login,
    /// Its reply may hold the server's password.
    Config,
    Other,
}

impl Command {
    fn named(name: &[u8]) -> Self {
        match name.to_ascii_uppercase().as_slice() {
            b"AUTH" | b"HELLO" => Self::Login,
            b"CONFIG" => Self::Config,
            _ => Self::Other,
        }
    }
}

/// Copies one command, with the real password if it is a login. None at the end of the stream.
pub fn pass_command(
    from: &mut impl BufRead,
    to: &mut impl Write,
    keys: &mut Keyring,
) -> io::Result<Option<Command>> {
    let line = read_line(from, LONGEST_LINE)?;
    to.write_all(&line)?;
    let count = match line.split_first() {
        None => return Ok(None),
        Some((b'*', count)) => number(count)?,
        // One that is typed as a line may quote its name in many ways, and no client logs in so.
        Some(_) => return Ok(Some(Command::Config)),
    };
    let (mut command, mut previous) = (Command::Other, [Vec::new(), Vec::new()]);
    for position in 0..count {
        let header = read_line(from, LONGEST_LINE)?;
        let length = number(header.strip_prefix(b"$").unwrap_or(b""))?;
        to.write_all(&header)?;
        let mut argument = Vec::new();
        if length > LONGEST_PASSWORD || position > 0 && command != Command::Login {
            io::copy(&mut from.take(length), to)?;
        } else {
            from.take(length).read_to_end(&mut argument)?;
            if position == 0 {
                command = Command::named(&argument);
            }
            // `AUTH password`, `AUTH user password`, or `HELLO 3 AUTH user password ...`
            let follows_auth = |at: usize| previous[at].eq_ignore_ascii_case(b"AUTH");
            let is_password = follows_auth(0) || follows_auth(1) && count == 2;
            let real = if is_password { keys.real_for(&argument) } else { None };
            to.write_all(real.as_ref().map_or(&argument, String::as_bytes))?;
        }
        previous = [std::mem::take(&mut previous[1]), argument];
        to.write_all(&read_line(from, 2)?)?;
    }
    Ok(Some(command))
}

fn number(line: &[u8]) -> io::Result<u64> {
    let parsed = str::from_utf8(line.trim_ascii_end()).ok().and_then(|text| text.parse().ok());
    parsed.ok_or_else(|| invalid("a command is malformed"))
}
