//! Opens the connection to a real server, through the user's proxy if there is one.

use std::io::{self, BufReader, Write};
use std::net::{IpAddr, SocketAddr, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;

use super::channel::{invalid, read_line};
use crate::broker::endpoint::{Endpoint, Protocol};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const LONGEST_PROXY_LINE: usize = 8 << 10;

pub fn open(endpoint: &Endpoint) -> io::Result<TcpStream> {
    match proxy_for(endpoint) {
        Some(proxy) => tunnel(&proxy, endpoint),
        None => connect(&endpoint.host, endpoint.port),
    }
}

fn connect(host: &str, port: u16) -> io::Result<TcpStream> {
    let mut failure = io::Error::new(io::ErrorKind::NotFound, "its name has no address");
    for address in resolve(host)? {
        match TcpStream::connect_timeout(&SocketAddr::new(address, port), CONNECT_TIMEOUT) {
            Ok(socket) => return socket.set_nodelay(true).map(|()| socket),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

/// Asks `getent`, since a static program can crash when it loads the system's name services.
pub fn resolve(host: &str) -> io::Result<Vec<IpAddr>> {
    if let Ok(address) = host.parse() {
        return Ok(vec![address]);
    }
    let mut getent = Command::new("getent");
    // The user's `PATH` may hold folders that a program inside can write to.
    getent.env("PATH", "/usr/bin:/bin:/run/current-system/sw/bin");
    let listing = getent.args(["ahosts", "--", host]).stdin(Stdio::null()).output()?.stdout;
    let listing = String::from_utf8_lossy(&listing);
    let first_words = listing.lines().filter_map(|line| line.split_whitespace().next());
    let mut addresses: Vec<IpAddr> = first_words.filter_map(|word| word.parse().ok()).collect();
    addresses.dedup();
    Ok(addresses)
}

fn variable(name: &str) -> Option<String> {
    let spellings = [name.to_ascii_lowercase(), name.to_owned()];
    spellings.iter().filter_map(|name| std::env::var(name).ok()).find(|value| !value.is_empty())
}

fn proxy_for(endpoint: &Endpoint) -> Option<String> {
    let is_direct = |pattern: &str| {
        let domain = pattern.trim().trim_start_matches(['*', '.']).to_ascii_lowercase();
        let is_below = endpoint.host.ends_with(&format!(".{domain}"));
        pattern.trim() == "*"
            || is_below
            || [&endpoint.host, &endpoint.authority()].contains(&&domain)
    };
    let is_exempt = variable("NO_PROXY").is_some_and(|list| list.split(',').any(is_direct));
    if endpoint.protocol.is_database() || is_exempt { None } else { variable("HTTPS_PROXY") }
}

fn tunnel(proxy: &str, endpoint: &Endpoint) -> io::Result<TcpStream> {
    let proxy = proxy.strip_prefix("http://").unwrap_or(proxy);
    let server = match Endpoint::parse(proxy, Protocol::Https) {
        Some(server) if !proxy.contains("://") => server,
        _ => return Err(invalid("HTTPS_PROXY is not an http:// address")),
    };
    let has_port = proxy.trim_end_matches('/').ends_with(&format!(":{}", server.port));
    let mut socket = connect(&server.host, if has_port { server.port } else { 80 })?;

    let mut request = format!("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n", endpoint.authority());
    if let Some((login, _)) = proxy.rsplit_once('@') {
        let login = BASE64_STANDARD.encode(percent_decode_str(login).collect::<Vec<u8>>());
        request += &format!("Proxy-Authorization: Basic {login}\r\n");
    }
    socket.write_all((request + "\r\n").as_bytes())?;

    // The server says nothing before our TLS greeting, so the buffer cannot take too much.
    let mut reply = BufReader::new(&socket);
    let status_line = read_line(&mut reply, LONGEST_PROXY_LINE)?;
    if status_line.split(u8::is_ascii_whitespace).nth(1) != Some(b"200") {
        return Err(invalid("the proxy in HTTPS_PROXY refused the connection"));
    }
    while !read_line(&mut reply, LONGEST_PROXY_LINE)?.trim_ascii().is_empty() {}
    Ok(socket)
}
