//! Gives programs stand-ins, and puts the real values in on the wire.
//!
//! `twin` and `environment` make what programs see. `vault` knows which server each secret belongs
//! to, and `server` hands each connection to its protocol: `http`, `postgres` or `redis`.

pub mod bindings;
pub mod credential;
mod endpoint;
mod environment;
pub mod http;
mod net;
pub mod postgres;
mod proposals;
pub mod redis;
pub mod scrub;
mod server;
mod stand_in;
mod substitution;
mod suggest;
mod twin;
mod value;
mod vault;

use std::path::Path;

pub use bindings::{Binding, Confirmation};
pub use credential::Origin;
pub use endpoint::{Endpoint, Protocol};
pub use environment::stand_ins_for;
pub use net::dial::resolve;
pub use proposals::{for_key, unconfirmed};
pub use server::Broker;
pub use twin::{Twin, TwinError};
pub use vault::{Route, Unbound};

/// A shorter stand-in may be there by chance.
const SHORTEST_TELLING_BYTES: usize = 8;

/// What programs in the sandbox read in place of a file.
pub fn twin_of(path: &Path, bytes: &[u8]) -> Result<Vec<u8>, TwinError> {
    Twin::new(path, bytes).map(|twin| twin.text.into_bytes())
}

/// Whether `other` holds a stand-in for one of this file's secrets.
pub fn holds_stand_in(path: &Path, bytes: &[u8], other: &[u8]) -> bool {
    let Ok(twin) = Twin::new(path, bytes) else { return false };
    let stand_ins = twin.withheld.iter().map(|it| &it.credential.stand_in);
    stand_ins
        .filter(|stand_in| stand_in.len() >= SHORTEST_TELLING_BYTES)
        .any(|stand_in| memchr::memmem::find(other, stand_in.as_bytes()).is_some())
}
