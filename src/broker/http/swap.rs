//! Puts real values into a request, only where credentials go.
//!
//! Anywhere else, a program could have the server store or publish the value: in an issue's text,
//! a chat message or a file's name. An agent also quotes its stand-ins to its model.

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use serde_json::{Map, Value};

use super::head::Request;
use crate::broker::credential::Keyring;
use crate::broker::credential::Placement::{Field, Path};
use crate::broker::net::channel::invalid;
use crate::broker::scrub::{RESERVED, Scrubber};

const CREDENTIAL_WORDS: [&str; 8] =
    ["auth", "key", "token", "secret", "password", "credential", "cookie", "appid"];

fn names_a_credential(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    // S3 stores these fields, and Stripe and others show the second kind in their logs.
    let is_stored = name.contains("-meta-") || name.contains("idempotency");
    !is_stored && CREDENTIAL_WORDS.iter().any(|word| name.contains(word))
}

/// Swaps in header fields, Basic authentication, the query and a webhook's path.
pub fn head(request: &mut Request, keys: &mut Keyring, scrubber: &mut Scrubber) -> io::Result<()> {
    for (_, value) in request.fields.0.iter_mut().filter(|(name, _)| names_a_credential(name)) {
        let Ok(text) = str::from_utf8(value) else { continue };
        let Some(swapped) = basic(text, keys, scrubber).or_else(|| keys.swap(text, Field)) else {
            continue;
        };
        if swapped.contains(char::is_control) {
            return Err(invalid("the secret holds a line break, and cannot stand in a header"));
        }
        *value = swapped.into_bytes();
    }
    let (path, query) = request.path_and_query();
    let mut target = keys.swap(path, Path).unwrap_or_else(|| path.to_owned());
    if target.contains(|it: char| it.is_control() || it == ' ') {
        return Err(invalid("the secret cannot stand in a URL's path"));
    }
    if request.target.contains('?') {
        target = format!("{target}?{}", form(query, keys));
    }
    request.target = target;
    Ok(())
}

fn basic(value: &str, keys: &mut Keyring, scrubber: &mut Scrubber) -> Option<String> {
    let (scheme, encoded) = value.split_once(' ')?;
    if !scheme.eq_ignore_ascii_case("basic") {
        return None;
    }
    let login = String::from_utf8(BASE64_STANDARD.decode(encoded.trim()).ok()?).ok()?;
    let real = BASE64_STANDARD.encode(keys.swap(&login, Field)?);
    scrubber.add(real.trim_end_matches('='), encoded.trim());
    Some(format!("{scheme} {real}"))
}

/// Swaps in `name=value&...`, and leaves every other pair byte for byte.
fn form(text: &str, keys: &mut Keyring) -> String {
    let mut swap_pair = |pair: &str| {
        let (name, value) = pair.split_once('=').filter(|(name, _)| names_a_credential(name))?;
        let real = keys.swap(&percent_decode_str(value).decode_utf8().ok()?, Field)?;
        Some(format!("{name}={}", utf8_percent_encode(&real, RESERVED)))
    };
    let pairs = text.split('&').map(|pair| swap_pair(pair).unwrap_or_else(|| pair.to_owned()));
    pairs.collect::<Vec<_>>().join("&")
}

/// Whether the request exchanges a credential for a token, as in OAuth.
pub fn asks_for_token(request: &Request) -> bool {
    let last_part = request.path_and_query().0.trim_end_matches('/').rsplit('/').next();
    let endings =
        ["token", "access_token", "accesstoken", "oauth.v2.access", "login", "siteverify"];
    request.method == "POST"
        && last_part.is_some_and(|part| endings.iter().any(|it| part.eq_ignore_ascii_case(it)))
}

/// Swaps in the credential fields of a token request's form or JSON object.
pub fn token_request(body: Vec<u8>, keys: &mut Keyring) -> Vec<u8> {
    let Ok(text) = str::from_utf8(&body) else { return body };
    let Ok(mut members) = serde_json::from_str::<Map<String, Value>>(text) else {
        return form(text, keys).into_bytes();
    };
    let mut has_changed = false;
    for (_, value) in members.iter_mut().filter(|(name, _)| names_a_credential(name)) {
        if let Some(real) = value.as_str().and_then(|text| keys.swap(text, Field)) {
            (*value, has_changed) = (real.into(), true);
        }
    }
    if has_changed { Value::Object(members).to_string().into_bytes() } else { body }
}
