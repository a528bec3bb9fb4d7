//! Where a message's body ends, and reading and writing it piece by piece.

use std::io::{self, BufRead, Read, Write};

use super::head::{Fields, read_head};
use crate::broker::net::channel::{invalid, read_line};

const LONGEST_CHUNK_LINE: usize = 4 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    Length(u64),
    Chunked,
    UntilClose,
}

impl Framing {
    /// Refuses what two readers could frame differently, which would let a request hide in a body.
    pub fn of(fields: &Fields, otherwise: Self) -> io::Result<Self> {
        let has = |name| fields.all(name).next().is_some();
        let framing = match (has("transfer-encoding"), has("content-length")) {
            (false, false) => Some(otherwise),
            (true, false) => {
                let coding = fields.single("transfer-encoding");
                coding.filter(|it| it.eq_ignore_ascii_case("chunked")).map(|_| Self::Chunked)
            }
            (false, true) => {
                let digits = fields.single("content-length").filter(|it| !it.starts_with('+'));
                digits.and_then(|digits| digits.parse().ok()).map(Self::Length)
            }
            (true, true) => None,
        };
        framing.ok_or_else(|| invalid("a message's length is ambiguous"))
    }

    /// Sends one piece of a body.
    pub fn write(self, writer: &mut impl Write, piece: &[u8]) -> io::Result<()> {
        match self {
            _ if piece.is_empty() => Ok(()),
            Self::Chunked => {
                let size = format!("{:x}\r\n", piece.len());
                writer.write_all(&[size.as_bytes(), piece, b"\r\n"].concat())
            }
            Self::Length(_) | Self::UntilClose => writer.write_all(piece),
        }
    }

    /// Ends a body. `trailers` end in an empty line.
    pub fn finish(self, writer: &mut impl Write, trailers: &[u8]) -> io::Result<()> {
        match self {
            Self::Chunked => writer.write_all(&[b"0\r\n", trailers].concat()),
            Self::Length(_) | Self::UntilClose => Ok(()),
        }
    }
}

/// A body's bytes, without their framing.
pub struct Body<'a, R> {
    reader: &'a mut R,
    /// What is left of the body, or of its current chunk.
    left: u64,
    next: Next,
    pub trailers: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    End,
    Close,
    FirstChunk,
    LaterChunk,
}

impl<'a, R: BufRead> Body<'a, R> {
    pub fn new(reader: &'a mut R, framing: Framing) -> Self {
        let (left, next) = match framing {
            Framing::Length(length) => (length, Next::End),
            Framing::Chunked => (0, Next::FirstChunk),
            Framing::UntilClose => (u64::MAX, Next::Close),
        };
        Self { reader, left, next, trailers: b"\r\n".to_vec() }
    }

    /// All of it, which must be within a limit.
    pub fn read_whole(&mut self, most_bytes: u64) -> io::Result<Vec<u8>> {
        let mut whole = Vec::new();
        self.take(most_bytes + 1).read_to_end(&mut whole)?;
        if whole.len() as u64 > most_bytes {
            return Err(invalid("the body is too large to be examined or signed"));
        }
        Ok(whole)
    }

    fn start_chunk(&mut self) -> io::Result<()> {
        if self.next == Next::LaterChunk && read_line(self.reader, 2)? != b"\r\n" {
            return Err(invalid("a chunk is longer than it says"));
        }
        let line = read_line(self.reader, LONGEST_CHUNK_LINE)?;
        let Ok(httparse::Status::Complete((_, size))) = httparse::parse_chunk_size(&line) else {
            return Err(invalid("a chunk has no size"));
        };
        (self.left, self.next) = (size, Next::LaterChunk);
        if size == 0 {
            self.trailers = read_head(self.reader)?.ok_or_else(|| invalid("a body was cut off"))?;
            self.next = Next::End;
        }
        Ok(())
    }
}

impl<R: BufRead> BufRead for Body<'_, R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.left == 0 && matches!(self.next, Next::FirstChunk | Next::LaterChunk) {
            self.start_chunk()?;
        }
        if self.left == 0 {
            return Ok(&[]);
        }
        let piece = self.reader.fill_buf()?;
        if piece.is_empty() && self.next != Next::Close {
            return Err(invalid("a body was cut off"));
        }
        Ok(&piece[..self.left.min(piece.len() as u64) as usize])
    }

    fn consume(&mut self, length: usize) {
        self.reader.consume(length);
        self.left -= length as u64;
    }
}

impl<R: BufRead> Read for Body<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
