//! The bindings that `setup` and `allow` put to the user.

use std::io;
use std::path::PathBuf;

use super::bindings::{self, Binding, Confirmation};
use super::endpoint::Endpoint;
use super::environment;
use super::substitution::Withheld;
use super::twin::{LARGEST_FILE, Twin};
use crate::host::{Places, files};

/// A file that cannot be read, or has no twin, is denied: its secrets go nowhere.
fn secrets_in(paths: &[PathBuf]) -> impl Iterator<Item = Withheld> {
    let twin_of = |path: &PathBuf| Twin::new(path, &files::read(path, LARGEST_FILE).ok()??).ok();
    paths.iter().filter_map(twin_of).flat_map(|twin| twin.withheld)
}

/// The servers that these `[use]` files name for their secrets, and that the user has yet to see.
pub fn unconfirmed(places: &Places, paths: &[PathBuf]) -> io::Result<Vec<Binding>> {
    let (confirmed, mut new) = (bindings::load(places)?, Vec::new());
    for Withheld { credential, issuer_hosts, suggested } in secrets_in(paths) {
        for endpoint in suggested {
            let is_same = |it: &Binding| it.origin == credential.origin && it.endpoint == endpoint;
            if !issuer_hosts.contains(&endpoint.host.as_str()) && !confirmed.iter().any(is_same) {
                let origin = credential.origin.clone();
                new.push(Binding { origin, endpoint, confirmed_in: Confirmation::Setup });
            }
        }
    }
    Ok(new)
}

/// Binds each secret of this name to `server`, or else to the one that stands beside it.
pub fn for_key(
    key: &str,
    server: Option<&Endpoint>,
    paths: &[PathBuf],
    variables: &[(String, String)],
) -> Vec<Binding> {
    let secrets = secrets_in(paths).chain(environment::substitute(variables).withheld);
    let mut bindings = Vec::new();
    for Withheld { credential, mut suggested, .. } in
        secrets.filter(|it| it.credential.origin.key == key)
    {
        if let Some(server) = server {
            // The secret's own URL also tells the protocol, and what it demands of TLS.
            suggested.retain(|own| own.host == server.host && own.protocol.is_database());
            if suggested.is_empty() {
                suggested.push(server.clone());
            }
        }
        for endpoint in suggested {
            let origin = credential.origin.clone();
            bindings.push(Binding { origin, endpoint, confirmed_in: Confirmation::Allow });
        }
    }
    bindings
}
