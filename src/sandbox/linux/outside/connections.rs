//! Completes the `connect` calls that the watcher hands over.
//!
//! The program's own socket is connected to a listener that lives for that one connection. So the
//! broker has no open port at which another user of the machine could present a stand-in.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::{self, Scope};
use std::time::Duration;

use rustix::io::Errno;
use rustix::net::{SocketType, sockopt};

use super::name_server;
use crate::broker::{self, Broker, Route};
use crate::sandbox::linux::calls::{Calls, Completion};
use crate::sandbox::linux::messages::{ALIAS_NETWORK, NAME_SERVER, Routing};
use crate::sandbox::linux::sys;

const MOST_CONNECTIONS: usize = 1024;
const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(10);
const DNS_PORT: u16 = 53;
/// The last two bytes of the first name's address.
const FIRST_ALIAS: usize = 2;

pub struct Connections<'a> {
    broker: Option<&'a Broker>,
    /// A name keeps its position, and so its address, for the whole run.
    aliased: Mutex<Vec<String>>,
    name_server: OnceLock<Option<SocketAddr>>,
    open: AtomicUsize,
}

impl<'a> Connections<'a> {
    pub fn new(broker: Option<&'a Broker>) -> Self {
        let (aliased, name_server, open) = Default::default();
        Self { broker, aliased, name_server, open }
    }

    pub fn describe(&self, routing: &mut Routing) {
        for Route { host, port } in self.routes() {
            let addresses = addresses_of(&host);
            if let Some(domain) = host.strip_prefix('*') {
                routing.domains.push(domain.to_owned());
                // The system's hosts file comes before any name server.
                let hosts = std::fs::read_to_string("/etc/hosts");
                let names = hosts.iter().flat_map(|text| text.split_whitespace());
                for name in names.filter(|name| name.ends_with(domain)) {
                    routing.aliases.extend(self.alias(name).map(|ip| (name.to_owned(), ip)));
                }
            } else if addresses.is_empty() {
                routing.aliases.extend(self.alias(&host).map(|ip| (host, ip)));
            } else {
                routing.addresses.extend(addresses.into_iter().map(|ip| SocketAddr::new(ip, port)));
            }
        }
        routing.aliases.sort();
        routing.aliases.dedup();
    }

    pub fn take<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        socket: OwnedFd,
        address: SocketAddr,
        calls: Calls,
        call: u64,
    ) {
        let pending = PendingCall { calls, call, completion: Completion::Done(Err(Errno::NOBUFS)) };
        if self.open.load(Ordering::Relaxed) >= MOST_CONNECTIONS {
            return;
        }
        // If no thread starts, dropping the call fails it.
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            self.open.fetch_add(1, Ordering::Relaxed);
            // The program learns of a failure through its socket.
            let _ = self.connect(scope, socket, address, pending);
            self.open.fetch_sub(1, Ordering::Relaxed);
        });
    }

    fn connect<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        socket: OwnedFd,
        address: SocketAddr,
        mut pending: PendingCall,
    ) -> io::Result<()> {
        let (ip, port) = (address.ip().to_canonical(), address.port());
        let is_stream = sockopt::socket_type(&socket)? == SocketType::STREAM;
        let name = self.name_of(ip);
        pending.completion = Completion::Done(Err(Errno::HOSTUNREACH));
        let target = match (self.broker, self.brokered_host(name.as_deref(), ip, port), name) {
            (Some(broker), Some(host), _) if is_stream => {
                let Some(client) = pair(socket, address, pending)? else { return Ok(()) };
                return broker.serve(client, &host, port);
            }
            _ if (ip, port) == (NAME_SERVER.into(), DNS_PORT) && is_stream => name_server::real(),
            _ if (ip, port) == (NAME_SERVER.into(), DNS_PORT) => *self
                .name_server
                .get_or_init(|| name_server::start(scope, |name| self.alias_in_domain(name)).ok()),
            // `getaddrinfo` connects a datagram socket to each address, only to rank them.
            (_, _, Some(_)) if !is_stream && matches!(port, 0 | 443) => Some(address),
            // Another port of a brokered name, as for `ssh` to a git host.
            (_, _, Some(name)) => {
                let found = broker::resolve(&name)?.into_iter();
                found.min_by_key(IpAddr::is_ipv6).map(|ip| SocketAddr::new(ip, port))
            }
            _ => Some(address),
        };
        if let Some(target) = target {
            pending.completion = Completion::Done(dial(&socket, target, address));
        }
        Ok(())
    }

    fn routes(&self) -> Vec<Route> {
        self.broker.map_or_else(Vec::new, Broker::routes)
    }

    fn brokered_host(&self, name: Option<&str>, ip: IpAddr, port: u16) -> Option<String> {
        let mut routes = self.routes().into_iter().filter(|route| route.port == port);
        match name {
            Some(name) => {
                routes.any(|it| it.host == name || is_in_domain(name, &it)).then(|| name.to_owned())
            }
            None => routes.find(|it| addresses_of(&it.host).contains(&ip)).map(|it| it.host),
        }
    }

    fn alias_in_domain(&self, name: &str) -> Option<Ipv4Addr> {
        self.routes().iter().find(|route| is_in_domain(name, route))?;
        self.alias(name)
    }

    /// None for what is no host's name, or if the addresses have run out.
    fn alias(&self, name: &str) -> Option<Ipv4Addr> {
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte)) {
            return None;
        }
        let mut aliased = self.aliased.lock().unwrap_or_else(PoisonError::into_inner);
        let position = aliased.iter().position(|known| known == name).unwrap_or(aliased.len());
        let [high, low] = u16::try_from(position + FIRST_ALIAS).ok()?.to_be_bytes();
        if position == aliased.len() {
            aliased.push(name.to_owned());
        }
        Some(Ipv4Addr::new(ALIAS_NETWORK[0], ALIAS_NETWORK[1], high, low))
    }

    fn name_of(&self, ip: IpAddr) -> Option<String> {
        let IpAddr::V4(ip) = ip else { return None };
        let number = u16::from_be_bytes(ip.octets().strip_prefix(&ALIAS_NETWORK)?.try_into().ok()?);
        let aliased = self.aliased.lock().unwrap_or_else(PoisonError::into_inner);
        aliased.get(usize::from(number).checked_sub(FIRST_ALIAS)?).cloned()
    }
}

/// A program's call, which returns when this is dropped.
struct PendingCall {
    calls: Calls,
    call: u64,
    completion: Completion,
}

impl Drop for PendingCall {
    fn drop(&mut self) {
        self.calls.complete(self.call, self.completion);
    }
}

fn is_in_domain(name: &str, route: &Route) -> bool {
    route.host.strip_prefix('*').is_some_and(|domain| name.ends_with(domain))
}

/// Those that a host has without any look-up.
fn addresses_of(host: &str) -> Vec<IpAddr> {
    if host == "localhost" || host.ends_with(".localhost") {
        vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
    } else {
        host.trim_matches(['[', ']']).parse().into_iter().collect()
    }
}

/// Connects a socket, in the address family of the program's own call.
fn dial(socket: &OwnedFd, target: SocketAddr, asked: SocketAddr) -> Result<(), Errno> {
    let ip = match target.ip() {
        IpAddr::V4(ip) if asked.is_ipv6() => ip.to_ipv6_mapped().into(),
        ip => ip,
    };
    rustix::net::connect(socket, &SocketAddr::new(ip, target.port()))
}

/// Connects the program's socket to us, and returns our end.
fn pair(
    socket: OwnedFd,
    asked: SocketAddr,
    mut pending: PendingCall,
) -> io::Result<Option<TcpStream>> {
    let listener = TcpListener::bind(match asked.ip().to_canonical() {
        IpAddr::V4(_) => SocketAddr::from((Ipv4Addr::LOCALHOST, 0)),
        IpAddr::V6(_) => SocketAddr::from((Ipv6Addr::LOCALHOST, 0)),
    })?;
    let outcome = dial(&socket, listener.local_addr()?, asked);
    pending.completion = Completion::Done(outcome);
    if !matches!(outcome, Ok(()) | Err(Errno::INPROGRESS)) {
        return Ok(None);
    }
    // Our copy must not keep the connection open.
    let program = TcpStream::from(socket).local_addr()?;
    drop(pending);
    loop {
        let [ready] = sys::wait_for([listener.as_fd()].into_iter(), Some(HANDSHAKE_PATIENCE))?;
        if ready.is_empty() {
            return Ok(None);
        }
        let (client, peer) = listener.accept()?;
        if (peer.ip(), peer.port()) == (program.ip().to_canonical(), program.port()) {
            return Ok(Some(client));
        }
    }
}
