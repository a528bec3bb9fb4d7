//! Serves one PostgreSQL connection from inside the sandbox. After the login it only copies.

pub mod login;
pub mod message;

use std::io::{self, Read, Write};
use std::net::TcpStream;

use self::login::Login;
use super::credential::{Keyring, Lender};
use super::endpoint::{Endpoint, SslMode};
use super::net::channel::{self, Channel};
use super::net::tls::{Identity, Verification};
use super::net::{dial, local_server, tls};

const TLS_REQUEST: [u8; 4] = 80_877_103_u32.to_be_bytes();
const GSS_REQUEST: [u8; 4] = 80_877_104_u32.to_be_bytes();

pub fn serve(
    socket: TcpStream,
    identity: &Identity,
    endpoint: &Endpoint,
    lender: &dyn Lender,
) -> io::Result<()> {
    let (mut client, startup) = accept(socket, identity)?;
    match log_in(&mut client, &startup, endpoint, lender) {
        Ok(mut server) => channel::splice((&mut client, &mut server), channel::copy, channel::copy),
        Err(error) => {
            let text = format!("readignore could not connect to {endpoint}: {error}");
            message::write_fatal(&mut client.writer, &text)
        }
    }
}

/// Gives the client's start-up packet, after any switch to TLS.
fn accept(mut socket: TcpStream, identity: &Identity) -> io::Result<(Channel, Vec<u8>)> {
    let mut first = message::read_packet(&mut socket)?;
    if first == GSS_REQUEST {
        socket.write_all(b"N")?;
        first = message::read_packet(&mut socket)?;
    }
    if first != TLS_REQUEST {
        return Ok((Channel::plain(socket)?, first));
    }
    socket.write_all(b"S")?;
    let mut client = identity.accept(socket)?;
    let startup = message::read_packet(&mut client.reader)?;
    Ok((client, startup))
}

fn log_in(
    client: &mut Channel,
    startup: &[u8],
    endpoint: &Endpoint,
    lender: &dyn Lender,
) -> io::Result<Channel> {
    let mut verification = Verification::Full;
    let (mut server, is_outside) = match connect(endpoint, &verification) {
        Err(error) if tls::is_certificate_error(&error) && endpoint.ssl_mode < SslMode::Verify => {
            verification = Verification::None;
            connect(endpoint, &verification)?
        }
        outcome => outcome?,
    };
    server.writer.write_all(&message::packet(startup))?;
    // A request to cancel a query names no user, and gets no answer.
    let Some(user) = message::user_in(startup) else { return Ok(server) };

    let mut keys = if is_outside { lender.keyring() } else { Keyring::new(Vec::new()) };
    let may_send_cleartext = verification == Verification::Full || !is_outside;
    let outcome = Login { user, keys: &mut keys, may_send_cleartext }
        .run((&mut client.reader, &mut client.writer), (&mut server.reader, &mut server.writer));
    lender.log_use(&mut keys);
    outcome.map(|()| server)
}

/// Uses TLS if the server has it. Also tells whether the server runs outside the sandbox.
fn connect(endpoint: &Endpoint, verification: &Verification) -> io::Result<(Channel, bool)> {
    let mut socket = dial::open(endpoint)?;
    let is_outside = local_server::is_outside_sandbox(&socket)?;
    socket.write_all(&message::packet(&TLS_REQUEST))?;
    let mut answer = [0];
    socket.read_exact(&mut answer)?;
    let server = match &answer {
        b"S" => tls::connect(socket, &endpoint.host, verification, None)?,
        _ if endpoint.ssl_mode == SslMode::Prefer => Channel::plain(socket)?,
        _ => return Err(channel::invalid("its URL demands TLS, which the server does not have")),
    };
    Ok((server, is_outside))
}
