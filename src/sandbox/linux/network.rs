//! Sends connections for brokered hosts to the broker, with no setting in the programs.
//!
//! A private `/etc/hosts` gives each brokered name a loopback address, and `connect` calls for
//! those addresses are handed to the process outside. All other traffic is left to the kernel.

use std::ffi::OsString;
use std::net::{IpAddr, SocketAddr};
use std::os::fd::AsFd;
use std::path::Path;
use std::{env, fs, io};

use super::calls::{Call, Calls};
use super::channel::Channel;
use super::messages::{ALIAS_NETWORK, NAME_SERVER, Order, Routing};
use super::run_folder::RunFolder;
use super::view::View;

const HOSTS: &str = "hosts";

pub struct Network {
    real_hosts: String,
    addresses: Vec<SocketAddr>,
    has_name_server: bool,
}

impl Network {
    pub fn create(routing: &Routing, folder: &RunFolder, view: &View) -> io::Result<Self> {
        replace("nsswitch.conf", |real| with_files_first(real, false), folder, view)?;
        let real_hosts = replace(HOSTS, |real| with_aliases(real, routing), folder, view)?;
        Ok(Self { real_hosts, addresses: routing.addresses.clone(), has_name_server: false })
    }

    /// Only a brokered domain needs it.
    pub fn put_name_server_first(&mut self, folder: &RunFolder, view: &View) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_name_server, true) {
            replace("nsswitch.conf", |real| with_files_first(real, true), folder, view)?;
            // The real servers stay, for resolvers that send without `connect`, as musl's does.
            let with_ours = |real: &str| format!("nameserver {NAME_SERVER}\n{real}");
            replace("resolv.conf", with_ours, folder, view)?;
        }
        Ok(())
    }

    pub fn update(&mut self, routing: &Routing, folder: &RunFolder) -> io::Result<()> {
        self.addresses.clone_from(&routing.addresses);
        folder.write(HOSTS, with_aliases(&self.real_hosts, routing).as_bytes()).map(drop)
    }

    /// Says whether the process outside has taken a `connect` over, and will complete it.
    pub fn hands_over(&self, call: &Call, calls: &Calls, outside: &Channel) -> bool {
        let Some(address) = call.address() else { return false };
        let ip = address.ip().to_canonical();
        let is_alias = matches!(ip, IpAddr::V4(ip) if ip.octets().starts_with(&ALIAS_NETWORK));
        if !is_alias && !self.addresses.contains(&SocketAddr::new(ip, address.port())) {
            return false;
        }
        let order = Order::Connect { call: call.id, address };
        call.socket()
            .is_some_and(|socket| outside.send(&order, &[socket.as_fd(), calls.as_fd()]).is_ok())
    }
}

/// Shows a changed copy of a file in `/etc`, and returns the real text.
fn replace(
    name: &str,
    change: impl Fn(&str) -> String,
    folder: &RunFolder,
    view: &View,
) -> io::Result<String> {
    // Where the system lacks the file, there is no mount point.
    let Ok(path) = fs::canonicalize(Path::new("/etc").join(name)) else { return Ok(String::new()) };
    let real = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
    let text = change(&real);
    if name == HOSTS || text != real {
        folder.write(name, text.as_bytes())?;
        folder.show_at(name, &path, view)?;
    }
    Ok(real)
}

/// Keeps programs from sending brokered hosts to a company's proxy. The broker uses that itself.
pub fn proxy_exceptions(routing: &Routing) -> Vec<(OsString, OsString)> {
    let names = routing.aliases.iter().map(|(name, _)| name.clone());
    let addresses = routing.addresses.iter().map(|address| address.ip().to_string());
    let ours: Vec<_> = names.chain(addresses).chain(routing.domains.iter().cloned()).collect();
    if ours.is_empty() {
        return Vec::new();
    }
    let extended = |(name, other): (&str, &str)| {
        let hosts = match env::var(name).or_else(|_| env::var(other)) {
            Ok(theirs) if theirs == "*" => theirs,
            Ok(theirs) if !theirs.is_empty() => format!("{theirs},{}", ours.join(",")),
            _ => ours.join(","),
        };
        (name.into(), hosts.into())
    };
    [("NO_PROXY", "no_proxy"), ("no_proxy", "NO_PROXY")].map(extended).into()
}

fn with_aliases(real_hosts: &str, routing: &Routing) -> String {
    let is_aliased =
        |name: &&str| routing.aliases.iter().any(|(alias, _)| alias.eq_ignore_ascii_case(name));
    let mut text = String::new();
    for line in real_hosts.lines() {
        let words = line.split('#').next().unwrap_or(line).split_whitespace();
        let kept: Vec<_> = words.filter(|name| !is_aliased(name)).collect();
        if kept.len() > 1 {
            text += &(kept.join(" ") + "\n");
        }
    }
    for (name, address) in &routing.aliases {
        text += &format!("{address} {name}\n");
    }
    text
}

/// `systemd-resolved` answers from the real `/etc/hosts`, and asks the real name servers.
fn with_files_first(switch: &str, needs_name_server: bool) -> String {
    let rewrite = |line: &str| match line.strip_prefix("hosts:").map(str::trim) {
        Some(sources) if needs_name_server && sources.contains("resolve") => {
            format!("hosts: files dns {sources}\n")
        }
        Some(sources) if !sources.starts_with("files") => format!("hosts: files {sources}\n"),
        _ => line.to_owned(),
    };
    switch.split_inclusive('\n').map(rewrite).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brokered_name_keeps_no_other_address() {
        let aliases = vec![("db.test".to_owned(), [127, 173, 0, 2].into())];
        let real = "127.0.0.1 localhost DB.test # both\n::2 db.test\n";
        let hosts = with_aliases(real, &Routing { aliases, ..Routing::default() });
        assert_eq!(hosts, "127.0.0.1 localhost\n127.173.0.2 db.test\n");
    }

    #[test]
    fn our_sources_come_before_systemds() {
        let arch = "passwd: files\nhosts: resolve [!UNAVAIL=return] files dns\n";
        assert!(with_files_first(arch, false).contains("hosts: files resolve"));
        assert!(with_files_first(arch, true).contains("hosts: files dns resolve"));
        assert_eq!(with_files_first("hosts:  files dns", true), "hosts:  files dns");
    }
}
