//! The connection to a real HTTPS server.

use std::io;

use super::head::Request;
use crate::broker::credential::Keyring;
use crate::broker::endpoint::Endpoint;
use crate::broker::net::channel::{Channel, invalid};
use crate::broker::net::tls::{self, OwnTls, Verification};
use crate::broker::net::{dial, local_server};

/// A request whose token stands for a client's key loses it, and gets the key's certificate.
pub fn tls_for(request: &mut Request, endpoint: &Endpoint, keys: &mut Keyring) -> OwnTls {
    let token = request.fields.single("authorization").and_then(|it| it.strip_prefix("Bearer "));
    let mut own = keys.credentials().iter().flat_map(|credential| {
        let for_server = credential.own_tls.iter().filter(|(server, _)| server == endpoint);
        for_server.map(|(_, tls)| (credential.stand_in.as_str(), tls))
    });
    let named = own.clone().find(|(stand_in, tls)| token == Some(stand_in) && tls.client.is_some());
    if let Some((stand_in, tls)) = named {
        let (stand_in, tls) = (stand_in.to_owned(), tls.clone());
        keys.real_for(stand_in.as_bytes());
        request.fields.remove("authorization");
        return tls;
    }
    let verification = own.next().map_or(Verification::Full, |(_, tls)| tls.verification.clone());
    OwnTls { verification, client: None }
}

pub fn connect(endpoint: &Endpoint, tls: &OwnTls) -> io::Result<Channel> {
    let socket = dial::open(endpoint)?;
    // A program inside could have put an authority of its own into the file.
    if tls.verification != Verification::Full && !local_server::is_outside_sandbox(&socket)? {
        return Err(invalid("it is not known to run outside the sandbox"));
    }
    tls::connect(socket, &endpoint.host, &tls.verification, tls.client.as_ref())
}
