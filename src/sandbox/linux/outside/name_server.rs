//! Gives an address to each name in a brokered domain, which no hosts file can list.
//!
//! Every other query goes on to the system's name server as it is.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::thread::{self, Scope};
use std::time::Duration;

use crate::sandbox::linux::messages::NAME_SERVER;

const HEADER_LENGTH: usize = 12;
const LARGEST_PACKET: usize = 4096;
const TYPE_A: [u8; 2] = [0, 1];
const PATIENCE: Duration = Duration::from_secs(5);
const MOST_WAITING: usize = 256;

/// Returns the address that it listens on.
pub fn start<'scope>(
    scope: &'scope Scope<'scope, '_>,
    alias: impl Fn(&str) -> Option<Ipv4Addr> + Send + 'scope,
) -> io::Result<SocketAddr> {
    let socket = Arc::new(UdpSocket::bind((NAME_SERVER, 0))?);
    let address = socket.local_addr()?;
    thread::Builder::new().spawn_scoped(scope, move || {
        let mut packet = [0; LARGEST_PACKET];
        while let Ok((length, client)) = socket.recv_from(&mut packet) {
            let query = &packet[..length];
            // A client whose query is lost asks again, or asks the next server.
            if let Some(reply) = answer(query, &alias) {
                let _ = socket.send_to(&reply, client);
            } else if Arc::strong_count(&socket) <= MOST_WAITING {
                let (socket, query) = (socket.clone(), query.to_owned());
                let relay = move || socket.send_to(&forward(&query), client);
                let _ = thread::Builder::new().spawn(relay);
            }
        }
    })?;
    Ok(address)
}

/// The system's first name server. It is read each time, since a laptop changes networks.
pub fn real() -> Option<SocketAddr> {
    let settings = std::fs::read_to_string("/etc/resolv.conf").ok()?;
    let mut servers = settings.lines().filter_map(|line| line.strip_prefix("nameserver"));
    servers.find_map(|server| server.trim().parse().ok()).map(|ip| SocketAddr::new(ip, 53))
}

fn forward(query: &[u8]) -> Vec<u8> {
    let ask = || {
        let server = real().ok_or(io::ErrorKind::NotFound)?;
        let any: IpAddr = if server.is_ipv4() {
            Ipv4Addr::UNSPECIFIED.into()
        } else {
            Ipv6Addr::UNSPECIFIED.into()
        };
        let socket = UdpSocket::bind((any, 0))?;
        socket.connect(server)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.send(query)?;
        let mut reply = vec![0; LARGEST_PACKET];
        let length = socket.recv(&mut reply)?;
        reply.truncate(length);
        io::Result::Ok(reply)
    };
    // A server failure sends the resolver on to the next server.
    const SERVER_FAILURE: [u8; 2] = [0x81, 0x82];
    ask().unwrap_or_else(|_| match (query.get(..2), query.get(4..)) {
        (Some(id), Some(rest)) => [id, &SERVER_FAILURE, rest].concat(),
        _ => Vec::new(),
    })
}

/// The reply to a query for a brokered name: its alias, and no record of any other type.
fn answer(query: &[u8], alias: impl Fn(&str) -> Option<Ipv4Addr>) -> Option<Vec<u8>> {
    let (mut labels, mut at) = (Vec::new(), HEADER_LENGTH);
    while let length @ 1.. = usize::from(*query.get(at)?) {
        labels.push(str::from_utf8(query.get(at + 1..=at + length)?).ok()?.to_ascii_lowercase());
        at += length + 1;
    }
    let question = query.get(HEADER_LENGTH..at + 5)?;
    let address = alias(&labels.join("."))?;
    let wants_address = query[at + 1..at + 3] == TYPE_A;
    // A recursive, authoritative reply; then the numbers of questions, answers and other records.
    let header = [0x85, 0x80, 0, 1, 0, wants_address.into(), 0, 0, 0, 0];
    let mut reply = [&query[..2], &header, question].concat();
    if wants_address {
        // A pointer to the question's name, type A, class IN, a minute to live, and four bytes.
        reply.extend([0xc0, HEADER_LENGTH as u8, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4]);
        reply.extend(address.octets());
    }
    Some(reply)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_only_whole_queries_for_brokered_names() {
        let query = b"id\x01\0\0\x01\0\0\0\0\0\0\x02S3\x04test\0\0\x01\0\x01";
        let alias = |name: &str| (name == "s3.test").then_some(Ipv4Addr::new(127, 173, 0, 9));
        assert!(answer(query, alias).unwrap().ends_with(&[0, 4, 127, 173, 0, 9]));
        assert_eq!(answer(query, |_| None), None);
        assert!((0..query.len()).all(|length| answer(&query[..length], alias).is_none()));
    }
}
