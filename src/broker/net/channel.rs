//! A TCP connection, with or without TLS, whose two directions can be used by two threads.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustls::Connection;

const BUFFER_BYTES: usize = 64 << 10;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(30);

type Session = Arc<Mutex<Connection>>;
pub type Reader = BufReader<Decrypter>;

pub struct Channel {
    pub reader: Reader,
    pub writer: Writer,
}

impl Channel {
    pub fn plain(socket: TcpStream) -> io::Result<Self> {
        Self::new(socket, None)
    }

    /// Completes the handshake.
    pub fn encrypted(mut socket: TcpStream, session: impl Into<Connection>) -> io::Result<Self> {
        let mut session = session.into();
        socket.set_read_timeout(Some(HANDSHAKE_TIMEOUT))?;
        while session.is_handshaking() || session.wants_write() {
            session.complete_io(&mut socket)?;
        }
        socket.set_read_timeout(None)?;
        session.set_buffer_limit(None);
        Self::new(socket, Some(Arc::new(Mutex::new(session))))
    }

    fn new(socket: TcpStream, session: Option<Session>) -> io::Result<Self> {
        let wire = BufReader::with_capacity(BUFFER_BYTES, socket.try_clone()?);
        let decrypter = Decrypter { wire, session: session.clone() };
        Ok(Self {
            reader: BufReader::with_capacity(BUFFER_BYTES, decrypter),
            writer: Writer { socket, session, records: Vec::new() },
        })
    }

    /// False once the peer has closed the connection, or has sent what nobody asked for.
    pub fn is_idle(&self) -> bool {
        let mut socket = [PollFd::new(&self.writer.socket, PollFlags::IN)];
        self.reader.buffer().is_empty()
            && self.reader.get_ref().wire.buffer().is_empty()
            && poll(&mut socket, Some(&Timespec::default())) == Ok(0)
    }
}

fn lock(session: &Session) -> MutexGuard<'_, Connection> {
    session.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Decrypter {
    wire: BufReader<TcpStream>,
    session: Option<Session>,
}

impl Read for Decrypter {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(session) = &self.session else { return self.wire.read(buffer) };
        loop {
            match lock(session).reader().read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                // Many peers skip `close_notify`. Each protocol's framing shows a real cut.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(0),
                outcome => return outcome,
            }
            // The session is not locked while this waits, so the other direction goes on.
            let mut records = self.wire.fill_buf()?;
            let mut session = lock(session);
            let taken = session.read_tls(&mut records)?;
            self.wire.consume(taken);
            session.process_new_packets().map_err(io::Error::other)?;
        }
    }
}

pub struct Writer {
    socket: TcpStream,
    session: Option<Session>,
    records: Vec<u8>,
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(session) = &self.session else { return self.socket.write(bytes) };
        let taken = lock(session).writer().write(bytes)?;
        self.flush()?;
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Some(session) = &self.session {
            let mut session = lock(session);
            self.records.clear();
            while session.wants_write() {
                session.write_tls(&mut self.records)?;
            }
        }
        self.socket.write_all(&self.records)
    }
}

impl Writer {
    /// Tells the peer that nothing more will come. It may be gone already, which is as good.
    pub fn close(&mut self, direction: Shutdown) {
        if let Some(session) = &self.session {
            lock(session).send_close_notify();
        }
        let _ = self.flush();
        let _ = self.socket.shutdown(direction);
    }
}

/// Hands each piece that arrives to `take`, until the stream ends.
pub fn for_each_piece(
    reader: &mut impl BufRead,
    mut take: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    loop {
        let piece = reader.fill_buf()?;
        if piece.is_empty() {
            return Ok(());
        }
        take(piece)?;
        let length = piece.len();
        reader.consume(length);
    }
}

pub fn copy(reader: &mut Reader, writer: &mut Writer) -> io::Result<()> {
    for_each_piece(reader, |piece| writer.write_all(piece))
}

/// Runs both directions between two channels until the server's ends.
pub fn splice(
    (client, server): (&mut Channel, &mut Channel),
    to_server: impl FnOnce(&mut Reader, &mut Writer) -> io::Result<()> + Send,
    to_client: impl FnOnce(&mut Reader, &mut Writer) -> io::Result<()>,
) -> io::Result<()> {
    thread::scope(|scope| {
        let (from_client, into_server) = (&mut client.reader, &mut server.writer);
        thread::Builder::new().spawn_scoped(scope, move || {
            let has_ended_well = to_server(from_client, into_server).is_ok();
            into_server.close(if has_ended_well { Shutdown::Write } else { Shutdown::Both });
        })?;
        let outcome = to_client(&mut server.reader, &mut client.writer);
        client.writer.close(Shutdown::Both);
        outcome
    })
}

/// An error for input that breaks a protocol or a limit. It quotes nothing from the input.
pub fn invalid(cause: &'static str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause)
}

/// Reads through the next line feed. Gives nothing at the end of the stream.
pub fn read_line(reader: &mut impl BufRead, most_bytes: usize) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    reader.take(most_bytes as u64).read_until(b'\n', &mut line)?;
    if line.is_empty() && most_bytes > 0 || line.ends_with(b"\n") {
        Ok(line)
    } else {
        Err(invalid("a line is too long, or was cut off"))
    }
}
