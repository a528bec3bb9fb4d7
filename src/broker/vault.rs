//! The real values of a run, and which server may be given which.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::bindings::{Binding, Confirmation};
use super::credential::{Credential, Keyring, Origin};
use super::endpoint::Endpoint;
use super::substitution::Withheld;
use crate::secrets::words;

/// A host and port whose connections must reach the broker.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route {
    /// A name or an IP address. `*.` in front stands for one or more labels.
    pub host: String,
    pub port: u16,
}

impl Route {
    fn leads_to(&self, host: &str, port: u16) -> bool {
        let is_below = self.host.strip_prefix('*').is_some_and(|domain| host.ends_with(domain));
        self.port == port && (is_below || self.host == host)
    }
}

struct Entry {
    credential: Arc<Credential>,
    issuer_hosts: Vec<&'static str>,
    suggested: Vec<Endpoint>,
}

/// A secret that stays a stand-in everywhere.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unbound {
    pub origin: Origin,
    /// The server that its file names.
    pub suggested: Option<Endpoint>,
    /// Set if that server is a database, and is held back because this key is a stand-in.
    pub encryption_key: Option<Origin>,
}

pub struct Vault {
    bindings: Vec<Binding>,
    /// By file; the environment has none.
    entries: BTreeMap<Option<PathBuf>, Vec<Entry>>,
    /// Worked out when it is first needed after a change.
    routing: OnceLock<Routing>,
}

#[derive(Default)]
struct Routing {
    servers: BTreeMap<Route, (Endpoint, Vec<Arc<Credential>>)>,
    unbound: Vec<Unbound>,
}

impl Vault {
    pub fn new(bindings: Vec<Binding>) -> Self {
        Self { bindings, entries: BTreeMap::new(), routing: OnceLock::new() }
    }

    /// Replaces what was known of a file, or of the environment.
    pub fn store(&mut self, file: Option<PathBuf>, withheld: Vec<Withheld>) {
        let entry = |Withheld { credential, issuer_hosts, suggested }| Entry {
            credential: Arc::new(credential),
            issuer_hosts,
            suggested,
        };
        self.entries.insert(file, withheld.into_iter().map(entry).collect());
        self.routing.take();
    }

    pub fn routes(&self) -> Vec<Route> {
        self.routing().servers.keys().cloned().collect()
    }

    pub fn unbound(&self) -> &[Unbound] {
        &self.routing().unbound
    }

    /// The server that a connection is for, if any secret belongs to it.
    pub fn endpoint(&self, host: &str, port: u16) -> Option<Endpoint> {
        let (endpoint, _) = self.servers_at(host, port).next()?;
        Some(Endpoint { host: host.to_owned(), ..endpoint.clone() })
    }

    pub fn keyring(&self, endpoint: &Endpoint) -> Keyring {
        let servers = self.servers_at(&endpoint.host, endpoint.port);
        Keyring::new(servers.flat_map(|(_, credentials)| credentials).cloned().collect())
    }

    fn servers_at(
        &self,
        host: &str,
        port: u16,
    ) -> impl Iterator<Item = &(Endpoint, Vec<Arc<Credential>>)> {
        let servers = self.routing().servers.iter();
        servers.filter(move |(route, _)| route.leads_to(host, port)).map(|(_, server)| server)
    }

    fn routing(&self) -> &Routing {
        self.routing.get_or_init(|| {
            let mut routing = Routing::default();
            let entries = || self.entries.values().flatten();
            let origins = entries().map(|entry| &entry.credential.origin);
            let keys: Vec<_> = origins.filter(|origin| is_encryption_key(&origin.key)).collect();
            for entry in entries() {
                let key =
                    keys.iter().find(|key| are_loaded_together(key, &entry.credential.origin));
                self.route(entry, key.copied(), &mut routing);
            }
            routing
        })
    }

    fn route(&self, entry: &Entry, encryption_key: Option<&Origin>, routing: &mut Routing) {
        let origin = &entry.credential.origin;
        // An app would write rows with the stand-in that the real key cannot read.
        let held_back_by = |endpoint: &Endpoint| {
            if endpoint.protocol.is_database() { encryption_key } else { None }
        };
        let holds = |binding: &&Binding| match binding.confirmed_in {
            Confirmation::Allow => true,
            Confirmation::Setup => {
                entry.suggested.contains(&binding.endpoint)
                    && held_back_by(&binding.endpoint).is_none()
            }
        };
        let confirmed = self.bindings.iter().filter(|it| it.origin == *origin).filter(holds);
        let mut endpoints: Vec<_> = confirmed.map(|binding| binding.endpoint.clone()).collect();
        endpoints.extend(entry.issuer_hosts.iter().map(|host| Endpoint::https(host)));
        // No program inside can have changed the environment that the user started the run in.
        if origin.file.is_none() {
            endpoints
                .extend(entry.suggested.iter().filter(|it| held_back_by(it).is_none()).cloned());
        }
        if endpoints.is_empty() {
            let suggested = entry.suggested.first().cloned();
            let encryption_key = suggested.as_ref().and_then(held_back_by).cloned();
            routing.unbound.push(Unbound { origin: origin.clone(), suggested, encryption_key });
        }
        for endpoint in endpoints {
            let route = Route { host: endpoint.host.clone(), port: endpoint.port };
            let ssl_mode = endpoint.ssl_mode;
            let (server, credentials) =
                routing.servers.entry(route).or_insert((endpoint, Vec::new()));
            server.ssl_mode = server.ssl_mode.max(ssl_mode);
            credentials.push(entry.credential.clone());
        }
    }
}

/// An app loads the files of one folder, such as `.env` and `.env.local`, and the environment.
fn are_loaded_together(one: &Origin, other: &Origin) -> bool {
    match (&one.file, &other.file) {
        (Some(one), Some(other)) => one.parent() == other.parent(),
        _ => true,
    }
}

fn is_encryption_key(key: &str) -> bool {
    let words = words(key);
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    has(&["encryption", "encrypt", "cipher", "fernet", "lockbox", "aes"])
        || has(&["master"]) && has(&["key"])
        || key == "APP_KEY"
}
