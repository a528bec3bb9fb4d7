//! A secret with its stand-in, and the ones that one server may be given.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::endpoint::Endpoint;
use super::net::tls::OwnTls;

/// Where a secret is kept.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Origin {
    /// None for a variable of the environment.
    pub file: Option<PathBuf>,
    pub key: String,
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.file {
            Some(file) => write!(formatter, "{} in {}", self.key, file.display()),
            None => write!(formatter, "${}", self.key),
        }
    }
}

/// It has no `Debug`, so that it cannot be logged.
pub struct Credential {
    pub origin: Origin,
    pub real: String,
    /// As long as `real`.
    pub stand_in: String,
    pub placement: Placement,
    /// For each server whose file has its own settings for TLS.
    pub own_tls: Vec<(Endpoint, OwnTls)>,
}

/// Where in an HTTPS request a secret may be put.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// A header, a query's parameter or a token request's field that is named as a credential.
    Field,
    /// The URL's path, as with a webhook.
    Path,
    /// Nowhere: it only signs.
    Signature,
}

/// The credentials that are bound to one server, and which of them have been used.
pub struct Keyring {
    credentials: Vec<Arc<Credential>>,
    used: Vec<Origin>,
}

impl Keyring {
    pub fn new(credentials: Vec<Arc<Credential>>) -> Self {
        Self { credentials, used: Vec::new() }
    }

    pub fn credentials(&self) -> &[Arc<Credential>] {
        &self.credentials
    }

    /// The real value, if all of `text` is a stand-in.
    pub fn real_for(&mut self, text: &[u8]) -> Option<String> {
        let found = self.credentials.iter().find(|it| it.stand_in.as_bytes() == text)?;
        self.used.push(found.origin.clone());
        Some(found.real.clone())
    }

    /// `text` with its stand-ins replaced; None if it holds none that may go there.
    pub fn swap(&mut self, text: &str, placement: Placement) -> Option<String> {
        let mut swapped: Option<String> = None;
        for credential in self.credentials.iter().filter(|it| it.placement == placement) {
            let current = swapped.as_deref().unwrap_or(text);
            if current.contains(&credential.stand_in) {
                swapped = Some(current.replace(&credential.stand_in, &credential.real));
                self.used.push(credential.origin.clone());
            }
        }
        swapped
    }

    /// The origins of the secrets that were handed out since the last call.
    pub fn take_used(&mut self) -> Vec<Origin> {
        let mut used = std::mem::take(&mut self.used);
        used.sort();
        used.dedup();
        used
    }
}

/// What a connection needs from the vault.
pub trait Lender: Sync {
    fn keyring(&self) -> Keyring;
    fn log_use(&self, keyring: &mut Keyring);
}
