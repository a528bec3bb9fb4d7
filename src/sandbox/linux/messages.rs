//! What the sandbox's processes ask of each other. Paths travel as `OsString`, which keeps any
//! byte.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr};

use serde::{Deserialize, Serialize};

use crate::secrets::edit::Edit;

/// Each brokered name gets an address in this /16. The first is that of our name server.
pub const ALIAS_NETWORK: [u8; 2] = [127, 173];
pub const NAME_SERVER: Ipv4Addr = Ipv4Addr::new(ALIAS_NETWORK[0], ALIAS_NETWORK[1], 0, 1);

/// A failure in words for the user.
pub type Reply<T> = Result<T, String>;

/// From the launcher or the watcher to the process outside.
#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Answered with the variables that are to be replaced.
    Variables,
    /// Comes with the real file. Answered with an `Option<TwinText>`.
    Twin { path: OsString, is_brokered: bool },
    /// Comes with the real file. Answered with a `Reply<bool>`: whether it has changed.
    Edit { path: OsString, edit: Edit },
    /// Answered with a `Reply<Routing>`.
    Routing,
    /// Comes with the listening sockets of the service and the SSH agent. Not answered.
    Listen,
    /// Comes with a program's socket and the seccomp listener, on which it is answered.
    Connect { call: u64, address: SocketAddr },
}

#[derive(Serialize, Deserialize)]
pub struct TwinText {
    pub text: String,
    pub hides_a_secret: bool,
}

/// What must hold inside for the secrets that are known so far.
#[derive(Default, Serialize, Deserialize)]
pub struct Routing {
    pub aliases: Vec<(String, Ipv4Addr)>,
    /// Brokered servers that programs reach without looking up a name.
    pub addresses: Vec<SocketAddr>,
    /// Endings such as `.amazonaws.com`, under which every name is brokered.
    pub domains: Vec<String>,
    /// None if nothing is brokered in this run.
    pub certificate: Option<String>,
    pub stand_ins: BTreeSet<String>,
    pub has_ssh_keys: bool,
    /// Lines for the user, about secrets that no host takes.
    pub notes: Vec<String>,
}

/// From a process inside to the process outside. Nothing in it is trusted.
#[derive(Serialize, Deserialize)]
pub enum Errand {
    /// These two come with the three standard streams, and are answered with a `Reply<u8>` status.
    Peek {
        folder: OsString,
        file: OsString,
        json: bool,
    },
    Run {
        folder: OsString,
        words: Vec<OsString>,
    },
    Change(FileChange),
}

/// An errand that the watcher must judge. Answered with a `Reply<bool>`.
#[derive(Serialize, Deserialize)]
pub enum FileChange {
    /// Comes with the twin.
    Edit(Edit),
    RemoveWorkTree(OsString),
}
