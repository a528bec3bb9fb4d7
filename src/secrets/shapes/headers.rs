//! Credentials in authorization headers, and after the few other labels that leave no doubt.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use memchr::memmem;

use super::examples::{is_real_password, is_real_token};
use crate::secrets::alphabet::{ANY64, Alphabet, COLON, DOT, LETTERS, PERCENT, TILDE, URL64};
use crate::secrets::looks;
use crate::secrets::span::{Cut, Evidence, Found};

const CREDENTIAL: Alphabet = ANY64.and(DOT).and(TILDE).and(PERCENT).and(COLON);
const IN_HEADER: Evidence = Evidence::Shape("credential");

/// How labels end, in lower case and without their dashes and underscores.
const LABELS: [&str; 16] = [
    "accountkey",
    "apimsubscriptionkey",
    "authorization",
    "awssecretkey",
    "awssessiontoken",
    "bearer",
    "ddapikey",
    "secretaccesskey",
    "sharedaccesskey",
    "xaccesstoken",
    "xamzsecuritytoken",
    "xapikey",
    "xauthkey",
    "xauthtoken",
    "xgoogapikey",
    "xvaulttoken",
];
/// Labels that count only as they are spelled here.
const EXACT_LABELS: [&str; 5] = ["PRIVATE-TOKEN", "SessionToken", "_auth", "_authToken", "api-key"];
/// In a URL's query. A bare `token` or a signature is mostly one that the reader is meant to use.
const PARAMETERS: [&str; 6] =
    ["access_token", "api_key", "apikey", "client_secret", "private_token", "refresh_token"];

/// What may stand between a label and its value, in headers, JSON, code and tables.
fn is_punctuation(byte: &u8) -> bool {
    b" \t:=>\"'`\\[],".contains(byte)
}

/// Adds the generated value at `start` if one of the labels stands before it.
pub fn find_labelled(text: &[u8], start: usize, found: &mut Found) {
    let gap = text[..start].iter().rev().take(12).take_while(|byte| is_punctuation(byte)).count();
    let before = &text[(start - gap).saturating_sub(40)..start - gap];
    // This runs for each long word, and every label ends in one of these.
    if !before.last().is_some_and(|last| b"ynrht".contains(&last.to_ascii_lowercase())) {
        return;
    }
    let label = &before[before.len() - URL64.trailing(before)..];
    let ends_with = |end: &&str| {
        let mut letters = label.iter().rev().filter(|byte| LETTERS.has(**byte));
        end.bytes().rev().all(|own| letters.next().map(u8::to_ascii_lowercase) == Some(own))
    };
    let is_parameter = matches!(before[..before.len() - label.len()], [.., b'?' | b'&'])
        && PARAMETERS.iter().any(|own| own.as_bytes().eq_ignore_ascii_case(label));
    if is_parameter
        || LABELS.iter().any(ends_with)
        || EXACT_LABELS.iter().any(|own| own.as_bytes() == label)
    {
        let value = credential_at(text, start);
        if str::from_utf8(value).is_ok_and(looks::is_token) && is_real_token(value) {
            found.add(start..start + value.len(), IN_HEADER);
        }
    }
}

fn credential_at(text: &[u8], start: usize) -> &[u8] {
    let value = &text[start..start + CREDENTIAL.leading(&text[start..])];
    &value[..value.len() - DOT.and(COLON).trailing(value)]
}

/// `Authorization: SCHEME CREDENTIAL`, where the credential may be as short as a password.
pub fn find(text: &[u8], found: &mut Found) {
    // The search for tokens passes over a key of under 20 bytes.
    for end in ["ey: ", "EY: "] {
        memmem::find_iter(text, end).for_each(|at| find_labelled(text, at + end.len(), found));
    }
    for at in memmem::find_iter(text, b"uthorization") {
        let mut start = at + "uthorization".len();
        start += text[start..].iter().take(12).take_while(|byte| is_punctuation(byte)).count();
        let scheme = &text[start..start + LETTERS.leading(&text[start..])];
        let is_scheme = ["basic", "bearer", "token", "bot", "apikey", "key", "ssws", "oauth"]
            .iter()
            .any(|own| own.as_bytes().eq_ignore_ascii_case(scheme));
        start += scheme.len() + 1;
        if !is_scheme || text.get(start - 1) != Some(&b' ') {
            continue;
        }
        let value = credential_at(text, start);
        if start + value.len() == text.len() {
            found.leave_open(at, Cut::Possible);
        }
        let is_real = if scheme.eq_ignore_ascii_case(b"basic") {
            is_real_login(value)
        } else {
            value.len() >= 10 && is_real_password(value, false) && is_no_example(value)
        };
        if is_real {
            found.add(start..start + value.len(), IN_HEADER);
        }
    }
}

/// Tests send `test-token-123`, and manuals the first part of a web token.
fn is_no_example(value: &[u8]) -> bool {
    let is_words = str::from_utf8(value).is_ok_and(looks::is_plainly_setting);
    !is_words && !value.starts_with(b"eyJ") && (value.len() < 20 || is_real_token(value))
}

fn is_real_login(encoded: &[u8]) -> bool {
    let unpadded = encoded.split(|byte| *byte == b'=').next().unwrap_or(encoded);
    let Ok(login) = STANDARD_NO_PAD.decode(unpadded) else {
        return encoded.len() >= 20 && is_real_token(encoded);
    };
    let (user, password) = match login.iter().position(|byte| *byte == b':') {
        Some(colon) => (&login[..colon], &login[colon + 1..]),
        None => (encoded, &[][..]),
    };
    // Some services take their key as the user's name.
    user.len() >= 20 && is_real_token(user)
        || is_real_password(password, true) && user != password && password != b"open sesame"
}
