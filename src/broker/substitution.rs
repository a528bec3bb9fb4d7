//! Gives each secret among some values its stand-in, and finds the servers that it belongs to.

use std::ops::Range;
use std::path::Path;

use percent_encoding::percent_decode_str;
use rustc_hash::{FxHashMap, FxHashSet};

use super::credential::{Credential, Origin, Placement};
use super::endpoint::Endpoint;
use super::value::Value;
use super::{stand_in, suggest};
use crate::secrets::{Secrecy, issuer_of, issuer_of_variable};

/// A secret that programs get a stand-in for.
pub struct Withheld {
    pub credential: Credential,
    /// Its issuer's hosts, which need nobody's confirmation.
    pub issuer_hosts: Vec<&'static str>,
    pub suggested: Vec<Endpoint>,
}

pub struct Substitution {
    /// What programs see of each value, in the values' order.
    pub shown: Vec<String>,
    pub withheld: Vec<Withheld>,
}

/// AWS is the one issuer with many hosts whose secret is never sent. With others, such as
/// `*.supabase.co`, anyone can register a host and would be handed the secret.
pub const SIGNING_HOSTS: &str = "*.amazonaws.com";

impl Substitution {
    /// `entry_of` may know the server of a value whose file has no neighbours to tell it.
    pub fn new(
        file: Option<&Path>,
        values: &[Value],
        entry_of: impl Fn(usize) -> Option<Endpoint>,
    ) -> Self {
        let mut times_seen: FxHashMap<String, usize> = FxHashMap::default();
        let (mut places, mut withheld) = (Vec::new(), Vec::new());
        for (position, value) in values.iter().enumerate() {
            for part in secret_parts(value) {
                let count = times_seen.entry(value.key()).or_default();
                *count += 1;
                let key =
                    if *count == 1 { value.key() } else { format!("{}#{count}", value.key()) };
                let suggested = match entry_of(position) {
                    Some(endpoint) => vec![endpoint],
                    None => suggest::endpoints(values, position),
                };
                let origin = Origin { file: file.map(Path::to_owned), key };
                withheld.push(describe(value, &part, origin, suggested));
                places.push((position, part));
            }
        }
        name_stand_ins(&mut withheld);

        let mut shown: Vec<String> = values.iter().map(|value| value.text.clone()).collect();
        for ((position, part), secret) in places.into_iter().zip(&withheld).rev() {
            shown[position].replace_range(part, &secret.credential.stand_in);
        }
        // A PostgreSQL client cannot bind its login to a connection that ends at the broker.
        for (url, _) in shown.iter_mut().zip(values).filter(|(_, it)| it.secrecy.holds_secret()) {
            *url = url.replace("channel_binding=require", "channel_binding=prefer");
        }
        Self { shown, withheld }
    }
}

/// In order, with overlapping parts joined.
fn secret_parts(value: &Value) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    match &value.secrecy {
        Secrecy::Setting | Secrecy::Placeholder => {}
        Secrecy::Whole => joined.push(0..value.text.len()),
        Secrecy::Parts(parts) => {
            for part in parts {
                let start = value.text.floor_char_boundary(part.start);
                let end = value.text.ceil_char_boundary(part.end);
                match joined.last_mut() {
                    Some(last) if start < last.end => last.end = last.end.max(end),
                    _ => joined.push(start..end),
                }
            }
        }
    }
    joined
}

fn describe(
    value: &Value,
    part: &Range<usize>,
    origin: Origin,
    suggested: Vec<Endpoint>,
) -> Withheld {
    let (before, written) = (&value.text[..part.start], &value.text[part.clone()]);
    let after_scheme = before.split_once("://").map(|(_, rest)| rest);
    let real = match after_scheme {
        Some(_) => percent_decode_str(written).decode_utf8_lossy().into_owned(),
        None => written.to_owned(),
    };
    let name = value.name().to_ascii_uppercase();
    let issuer = issuer_of(&real).or_else(|| issuer_of_variable(&name));
    let mut issuer_hosts = issuer.map_or(Vec::new(), |issued| issued.hosts.to_vec());
    issuer_hosts.retain(|host| !host.starts_with('*') || *host == SIGNING_HOSTS);

    let is_in_path = after_scheme.is_some_and(|rest| rest.contains('/') && !rest.contains('?'));
    let placement = if issuer_hosts.contains(&SIGNING_HOSTS) && name.contains("SECRET") {
        Placement::Signature
    } else if is_in_path || issuer_hosts.contains(&"api.telegram.org") {
        Placement::Path
    } else {
        Placement::Field
    };
    let credential =
        Credential { origin, real, stand_in: String::new(), placement, own_tls: Vec::new() };
    Withheld { credential, issuer_hosts, suggested }
}

/// Equal values of one file get equal stand-ins. A secret that goes to no server gets the same
/// one in every file, so that services which share `JWT_SECRET` still agree.
fn name_stand_ins(withheld: &mut [Withheld]) {
    let has_server = |it: &&Withheld| !it.issuer_hosts.is_empty() || !it.suggested.is_empty();
    let sent: FxHashSet<String> =
        withheld.iter().filter(has_server).map(|it| it.credential.real.clone()).collect();
    let mut stand_ins = FxHashMap::default();
    for Withheld { credential, .. } in withheld {
        let Credential { origin, real, stand_in, .. } = credential;
        let label = if sent.contains(real) { origin.to_string() } else { origin.key.clone() };
        let known = stand_ins.entry(real.clone());
        stand_in.clone_from(known.or_insert_with(|| stand_in::make(label.as_bytes(), real)));
    }
}
