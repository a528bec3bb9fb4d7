//! Passes one reply on to the program, with real values taken out as it flows.

use std::io::{self, BufRead, BufReader, Write};

use flate2::bufread::{MultiGzDecoder, ZlibDecoder};

use super::body::{Body, Framing};
use super::head::{Request, Response};
use crate::broker::net::channel::{for_each_piece, invalid};
use crate::broker::scrub::Scrubber;

const SWITCHING_PROTOCOLS: u16 = 101;
const DECODED_PIECE_BYTES: usize = 64 << 10;

/// What becomes of the connection after a reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Afterwards {
    KeepAlive,
    Close,
    /// It carries a WebSocket from here on.
    Upgrade,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Coding {
    Identity,
    Gzip,
    Deflate,
}

/// A reply whose head has been read, and whose body can be scrubbed.
pub struct Reply {
    response: Response,
    framing: Framing,
    coding: Coding,
    is_last: bool,
}

impl Reply {
    /// Reads past informational replies, which the program can do without.
    pub fn read(server: &mut impl BufRead, request: &Request) -> io::Result<Self> {
        let mut response = Response::read(server)?;
        while response.status < 200 && response.status != SWITCHING_PROTOCOLS {
            response = Response::read(server)?;
        }
        let framing = match response.status {
            SWITCHING_PROTOCOLS | 204 | 304 => Framing::Length(0),
            _ if request.method == "HEAD" => Framing::Length(0),
            _ => Framing::of(&response.fields, Framing::UntilClose)?,
        };
        let codings: Vec<_> = response.fields.all("content-encoding").collect();
        let coding = match codings.concat().to_ascii_lowercase().as_slice() {
            _ if framing == Framing::Length(0) => Coding::Identity,
            b"" | b"identity" | b"aws-chunked" | b"utf-8" => Coding::Identity,
            b"gzip" | b"x-gzip" => Coding::Gzip,
            b"deflate" => Coding::Deflate,
            _ => return Err(invalid("the reply is compressed in a way that cannot be checked")),
        };
        let is_last = framing == Framing::UntilClose
            || request.minor_version.min(response.minor_version) == 0
            || [&request.fields, &response.fields].iter().any(|it| it.lists("connection", "close"));
        Ok(Self { response, framing, coding, is_last })
    }

    /// Makes this the connection's last reply.
    pub fn closing(self) -> Self {
        Self { is_last: true, ..self }
    }

    pub fn pass_on(
        mut self,
        server: &mut impl BufRead,
        client: &mut impl Write,
        scrubber: &mut Scrubber,
    ) -> io::Result<Afterwards> {
        let outgoing = self.reframe();
        let mut head = self.response.to_bytes();
        scrubber.scrub_whole(&mut head);
        client.write_all(&head)?;

        let mut body = Body::new(server, self.framing);
        let mut decoded: Box<dyn BufRead> = match self.coding {
            Coding::Identity => Box::new(&mut body),
            Coding::Gzip => buffered(MultiGzDecoder::new(&mut body)),
            Coding::Deflate => buffered(ZlibDecoder::new(&mut body)),
        };
        for_each_piece(&mut decoded, |piece| outgoing.write(client, scrubber.feed(piece)))?;
        drop(decoded);
        io::copy(&mut body, &mut io::sink())?;
        outgoing.write(client, scrubber.finish())?;
        scrubber.scrub_whole(&mut body.trailers);
        outgoing.finish(client, &body.trailers)?;

        Ok(match self.response.status {
            SWITCHING_PROTOCOLS => Afterwards::Upgrade,
            _ if self.is_last => Afterwards::Close,
            _ => Afterwards::KeepAlive,
        })
    }

    /// A body that is sent on decompressed has a length that is not known beforehand.
    fn reframe(&mut self) -> Framing {
        if self.coding == Coding::Identity {
            return self.framing;
        }
        for name in ["content-encoding", "content-length", "transfer-encoding"] {
            self.response.fields.remove(name);
        }
        if self.is_last {
            return Framing::UntilClose;
        }
        self.response.fields.set("Transfer-Encoding", "chunked");
        Framing::Chunked
    }
}

fn buffered<'a>(decoder: impl io::Read + 'a) -> Box<dyn BufRead + 'a> {
    Box::new(BufReader::with_capacity(DECODED_PIECE_BYTES, decoder))
}
