//! A server that takes a secret.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    Https,
    Postgres,
    Redis,
    /// Redis over TLS.
    Rediss,
}

impl Protocol {
    /// Plain HTTP is missing on purpose: nothing would prove who gets the secret.
    fn of_scheme(scheme: &str) -> Option<Self> {
        // As in `jdbc:postgresql` and `postgresql+psycopg`.
        let scheme = scheme.trim_start_matches("jdbc:").split('+').next()?;
        match scheme.to_ascii_lowercase().as_str() {
            "https" | "wss" => Some(Self::Https),
            "postgres" | "postgresql" | "postgis" | "psql" | "pgsql" => Some(Self::Postgres),
            "redis" | "valkey" => Some(Self::Redis),
            "rediss" | "valkeys" => Some(Self::Rediss),
            _ => None,
        }
    }

    fn scheme(self) -> &'static str {
        match self {
            Self::Https => "https",
            Self::Postgres => "postgres",
            Self::Redis => "redis",
            Self::Rediss => "rediss",
        }
    }

    pub fn default_port(self) -> u16 {
        match self {
            Self::Https => 443,
            Self::Postgres => 5432,
            Self::Redis | Self::Rediss => 6379,
        }
    }

    pub fn is_database(self) -> bool {
        self != Self::Https
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Endpoint {
    pub protocol: Protocol,
    /// A name in lower case, or an IP address.
    pub host: String,
    pub port: u16,
    pub ssl_mode: SslMode,
}

/// What a PostgreSQL URL demands of the connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SslMode {
    Prefer,
    Require,
    Verify,
}

impl Endpoint {
    pub fn https(host: &str) -> Self {
        let protocol = Protocol::Https;
        Self {
            protocol,
            host: host.to_owned(),
            port: protocol.default_port(),
            ssl_mode: SslMode::Prefer,
        }
    }

    /// The server in a URL. Without a scheme, `host[:port]` is taken to speak `usual`.
    pub fn parse(text: &str, usual: Protocol) -> Option<Self> {
        let (protocol, rest) = match text.split_once("://") {
            Some((scheme, rest)) => (Protocol::of_scheme(scheme)?, rest),
            None => (usual, text.trim_start_matches('/')),
        };
        let authority = rest.split(['/', '?', '#']).next()?;
        let address = authority.rsplit('@').next()?;
        let (host, port) = match address.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => (host, port.parse().ok()?),
            _ => (address, protocol.default_port()),
        };
        let host = host.trim_matches(['[', ']']).to_ascii_lowercase();
        let is_name = host.starts_with(|first: char| first.is_ascii_alphanumeric())
            && host.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
        let is_host = is_name || host.parse::<std::net::Ipv6Addr>().is_ok();
        let ssl_mode = match rest.split_once("sslmode=") {
            Some((_, mode)) if mode.starts_with("verify") => SslMode::Verify,
            Some((_, mode)) if mode.starts_with("require") => SslMode::Require,
            _ => SslMode::Prefer,
        };
        is_host.then_some(Self { protocol, host, port, ssl_mode })
    }

    /// `host:port`, as a proxy is asked for it.
    pub fn authority(&self) -> String {
        if self.host.contains(':') {
            format!("[{}]:{}", self.host, self.port)
        } else {
            format!("{}:{}", self.host, self.port)
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let authority = self.authority();
        let default_port = format!(":{}", self.protocol.default_port());
        let shown = authority.strip_suffix(&default_port).unwrap_or(&authority);
        write!(formatter, "{}://{shown}", self.protocol.scheme())
    }
}
