//! Serves one HTTPS connection from inside the sandbox.

mod body;
pub mod head;
pub mod request;
pub mod response;
mod sigv4;
mod swap;
mod upstream;

use std::io::{self, ErrorKind, Write};

use self::head::Request;
use self::request::Prepared;
use self::response::{Afterwards, Reply};
use super::credential::Lender;
use super::endpoint::Endpoint;
use super::net::channel::{self, Channel};
use super::scrub::Scrubber;

/// A shorter value would also be found in ordinary text.
const SHORTEST_SCRUBBED_BYTES: usize = 8;

pub fn serve(client: &mut Channel, endpoint: &Endpoint, lender: &dyn Lender) -> io::Result<()> {
    let mut connection = None;
    loop {
        let mut scrubber = Scrubber::default();
        let (reply, mut server) =
            match forward(client, connection.take(), endpoint, lender, &mut scrubber) {
                Ok(Some(forwarded)) => forwarded,
                Ok(None) => return Ok(()),
                Err(error) => return client.writer.write_all(&bad_gateway(endpoint, &error)),
            };
        match reply.pass_on(&mut server.reader, &mut client.writer, &mut scrubber)? {
            Afterwards::KeepAlive => connection = Some(server),
            Afterwards::Close => return Ok(()),
            Afterwards::Upgrade => {
                return channel::splice((client, &mut server), channel::copy, |from, to| {
                    channel::for_each_piece(from, |piece| to.write_all(scrubber.feed(piece)))
                });
            }
        }
    }
}

/// Sends the client's next request, if there is one, and reads the head of its reply.
fn forward(
    client: &mut Channel,
    connection: Option<Channel>,
    endpoint: &Endpoint,
    lender: &dyn Lender,
    scrubber: &mut Scrubber,
) -> io::Result<Option<(Reply, Channel)>> {
    let Some(mut request) = Request::read(&mut client.reader)? else { return Ok(None) };
    if request.fields.lists("expect", "100-continue") {
        client.writer.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
    }
    let mut keys = lender.keyring();
    for credential in keys.credentials() {
        if credential.real.len() >= SHORTEST_SCRUBBED_BYTES {
            scrubber.add_credential(credential);
        }
    }
    let tls = upstream::tls_for(&mut request, endpoint, &mut keys);
    let prepared = Prepared::new(request, &mut client.reader, endpoint, &mut keys, scrubber)?;
    let mut server = match connection {
        Some(server) if server.is_idle() => server,
        _ => upstream::connect(endpoint, &tls)?,
    };
    let sent = prepared.send(&mut client.reader, &mut server.writer);
    lender.log_use(&mut keys);
    let reply = match sent {
        Ok(()) => Reply::read(&mut server.reader, &prepared.request)?,
        // A server may answer and hang up before it has taken the whole body.
        Err(error)
            if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) =>
        {
            Reply::read(&mut server.reader, &prepared.request)?.closing()
        }
        Err(error) => return Err(error),
    };
    Ok(Some((reply, server)))
}

fn bad_gateway(endpoint: &Endpoint, error: &io::Error) -> Vec<u8> {
    let text = format!("readignore could not pass this request on to {endpoint}: {error}\n");
    let fields = format!("Content-Length: {}\r\nConnection: close", text.len());
    format!("HTTP/1.1 502 Bad Gateway\r\nContent-Type: text/plain\r\n{fields}\r\n\r\n{text}").into()
}
