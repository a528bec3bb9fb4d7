//! The broker of one run: it holds the vault, and serves each connection in its protocol.

use std::collections::BTreeMap;
use std::io;
use std::net::{Shutdown, TcpStream};
use std::path::Path;
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use super::credential::{Keyring, Lender};
use super::endpoint::{Endpoint, Protocol};
use super::net::channel::{Channel, invalid};
use super::net::tls::{Authority, Identity};
use super::substitution::Withheld;
use super::twin::Twin;
use super::vault::{Route, Unbound, Vault};
use super::{bindings, environment, http, postgres, redis};
use crate::audit;
use crate::host::Places;

pub struct Broker {
    places: Places,
    vault: RwLock<Vault>,
    authority: Authority,
    identities: Mutex<BTreeMap<String, Identity>>,
}

impl Broker {
    pub fn new(places: &Places) -> io::Result<Self> {
        Ok(Self {
            places: places.clone(),
            vault: RwLock::new(Vault::new(bindings::load(places)?)),
            authority: Authority::generate()?,
            identities: Mutex::default(),
        })
    }

    /// Takes a file's secrets, in place of those that it had. One with no twin has none.
    pub fn load_file(&self, path: &Path, bytes: &[u8]) {
        self.store(Some(path), Twin::new(path, bytes).map_or(Vec::new(), |twin| twin.withheld));
    }

    pub fn load_variables(&self, variables: &[(String, String)]) {
        self.store(None, environment::substitute(variables).withheld);
    }

    pub fn routes(&self) -> Vec<Route> {
        self.vault().routes()
    }

    pub fn unbound(&self) -> Vec<Unbound> {
        self.vault().unbound().to_vec()
    }

    /// The certificate that programs inside must trust.
    pub fn certificate_pem(&self) -> String {
        self.authority.certificate_pem()
    }

    /// Serves a connection that a program made to `host`, until it ends.
    pub fn serve(&self, socket: TcpStream, host: &str, port: u16) -> io::Result<()> {
        let endpoint = self.vault().endpoint(host, port);
        let endpoint = &endpoint.ok_or_else(|| invalid("no secret belongs to this host"))?;
        let lender = &Loan { broker: self, endpoint };
        socket.set_nodelay(true)?;
        let mut client = match endpoint.protocol {
            Protocol::Postgres => {
                return postgres::serve(socket, &self.identity(host)?, endpoint, lender);
            }
            Protocol::Redis => Channel::plain(socket)?,
            Protocol::Https | Protocol::Rediss => self.identity(host)?.accept(socket)?,
        };
        let outcome = match endpoint.protocol {
            Protocol::Https => http::serve(&mut client, endpoint, lender),
            _ => redis::serve(&mut client, endpoint, lender),
        };
        // After an error there is no `close_notify`, which would vouch for a cut reply.
        outcome.map(|()| client.writer.close(Shutdown::Write))
    }

    fn identity(&self, host: &str) -> io::Result<Identity> {
        let mut identities = self.identities.lock().unwrap_or_else(PoisonError::into_inner);
        if !identities.contains_key(host) {
            identities.insert(host.to_owned(), self.authority.identity(host)?);
        }
        Ok(identities[host].clone())
    }

    fn store(&self, file: Option<&Path>, withheld: Vec<Withheld>) {
        let mut vault = self.vault.write().unwrap_or_else(PoisonError::into_inner);
        vault.store(file.map(Path::to_owned), withheld);
    }

    fn vault(&self) -> RwLockReadGuard<'_, Vault> {
        self.vault.read().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Loan<'a> {
    broker: &'a Broker,
    endpoint: &'a Endpoint,
}

impl Lender for Loan<'_> {
    fn keyring(&self) -> Keyring {
        self.broker.vault().keyring(self.endpoint)
    }

    fn log_use(&self, keyring: &mut Keyring) {
        for origin in keyring.take_used() {
            let record = audit::Record {
                agent: "broker",
                tool: &self.endpoint.to_string(),
                outcome: audit::Outcome::Brokered,
                path: origin.file.as_deref(),
                rule: Some(&origin.key),
            };
            audit::record(&self.broker.places, &record);
        }
    }
}
