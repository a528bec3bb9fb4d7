//! Tells a database on this machine from a program inside the sandbox that listens on its port.
//!
//! The sandbox shares the machine's network, and no certificate proves who answers on a plain
//! connection. It has its own process namespace and a single user id, which do tell.

use std::net::TcpStream;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{fs, io};

const LISTENING: &str = "0A";

/// Whether the other end of this connection is surely no process of the sandbox.
pub fn is_outside_sandbox(socket: &TcpStream) -> io::Result<bool> {
    let (ours, theirs) = (socket.local_addr()?, socket.peer_addr()?);
    if !theirs.ip().is_loopback() && ours.ip() != theirs.ip() {
        return Ok(true);
    }
    let listeners = listeners(theirs.port())?;
    if listeners.is_empty() {
        // The kernel has forwarded the port, as it does for a container; or else a program has
        // closed its listener, and holds the other end.
        return Ok(!has_local_peer(ours.port(), theirs.port())?);
    }
    let our_user = rustix::process::geteuid();
    for Listener { user, inode } in listeners {
        let is_another_users = user != our_user.as_raw() && !our_user.is_root();
        if !is_another_users && !is_held_in_our_namespace(inode)? {
            return Ok(false);
        }
    }
    Ok(true)
}

struct Listener {
    user: u32,
    inode: u64,
}

/// The columns of each row in the kernel's tables of TCP sockets.
fn socket_rows() -> io::Result<Vec<Vec<String>>> {
    let mut text = fs::read_to_string("/proc/self/net/tcp")?;
    // The second table is missing where IPv6 is off.
    text.extend(fs::read_to_string("/proc/self/net/tcp6"));
    let columns = |line: &str| line.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    Ok(text.lines().map(columns).filter(|row| row.len() > 9).collect())
}

fn has_port(address: &str, port: u16) -> bool {
    address.ends_with(&format!(":{port:04X}"))
}

fn listeners(port: u16) -> io::Result<Vec<Listener>> {
    let rows = socket_rows()?.into_iter();
    rows.filter(|row| row[3] == LISTENING && has_port(&row[1], port))
        .map(|row| Ok(Listener { user: row[7].parse()?, inode: row[9].parse()? }))
        .collect::<Result<_, std::num::ParseIntError>>()
        .map_err(io::Error::other)
}

fn has_local_peer(our_port: u16, their_port: u16) -> io::Result<bool> {
    let is_peer = |row: &Vec<String>| has_port(&row[1], their_port) && has_port(&row[2], our_port);
    Ok(socket_rows()?.iter().any(is_peer))
}

fn is_held_in_our_namespace(inode: u64) -> io::Result<bool> {
    let namespace_of = |process: &Path| fs::metadata(process.join("ns/pid")).map(|it| it.ino());
    let ours = namespace_of(Path::new("/proc/self"))?;
    let wanted = format!("socket:[{inode}]");
    // A process that cannot be examined proves nothing, and so counts for nothing.
    for process in fs::read_dir("/proc")?.flatten().map(|entry| entry.path()) {
        if namespace_of(&process).is_ok_and(|namespace| namespace == ours) {
            let descriptors = fs::read_dir(process.join("fd")).into_iter().flatten().flatten();
            let mut targets = descriptors.filter_map(|entry| fs::read_link(entry.path()).ok());
            if targets.any(|target| target == Path::new(&wanted)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
