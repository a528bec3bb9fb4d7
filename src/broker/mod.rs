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
pub mod redis;
pub mod scrub;
mod server;
mod stand_in;
mod substitution;
mod suggest;
mod twin;
mod value;
mod vault;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use bindings::{Binding, Confirmation};
pub use credential::Origin;
pub use endpoint::{Endpoint, Protocol};
pub use environment::stand_ins_for;
pub use net::dial::resolve;
pub use server::Broker;
pub use twin::{Twin, TwinError};
pub use vault::{Route, Unbound};

use crate::host::Places;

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

/// The servers that these `[use]` files name for their secrets, and that the user has yet to see.
pub fn unconfirmed(places: &Places, files: &[PathBuf]) -> io::Result<Vec<Binding>> {
    let (confirmed, mut new) = (bindings::load(places)?, Vec::new());
    for path in files.iter().filter(|path| path.is_file()) {
        // A file that has no twin is denied, so its secrets go nowhere.
        let Ok(Ok(twin)) = fs::read(path).map(|bytes| Twin::new(path, &bytes)) else { continue };
        for secret in twin.withheld {
            let is_new = |it: &Endpoint| !secret.issuer_hosts.contains(&it.host.as_str());
            new.extend(secret.suggested.into_iter().filter(is_new).map(|endpoint| Binding {
                origin: secret.credential.origin.clone(),
                endpoint,
                confirmed_in: Confirmation::Setup,
            }));
        }
    }
    new.retain(|it| {
        !confirmed.iter().any(|old| (&old.origin, &old.endpoint) == (&it.origin, &it.endpoint))
    });
    Ok(new)
}
