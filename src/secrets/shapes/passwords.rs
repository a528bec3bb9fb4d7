//! Passwords in URLs and connection strings.

use memchr::{memchr_iter, memmem};

use super::examples::{is_real_password, is_real_token};
use crate::secrets::alphabet::{ALNUM, DIGITS, DOTTED, LETTERS, WORD};
use crate::secrets::looks;
use crate::secrets::span::{Cut, Evidence, Found};

const PASSWORD: Evidence = Evidence::Shape("password");
const MOST_LOGIN_BYTES: usize = 256;

pub fn find(text: &[u8], found: &mut Found) {
    let mut last_sign = 0;
    for sign in memchr_iter(b'@', text) {
        // In a run of `@`, each would look back over all the others.
        if sign - last_sign > 1 {
            find_before_host(text, sign, found);
        }
        last_sign = sign;
    }
    for label_end in ["word=", "wd=", "D="] {
        for at in memmem::find_iter(text, label_end) {
            find_in_connection_string(text, at + label_end.len(), found);
        }
    }
    let last_word = word_before(text, text.len());
    if let Some(login) = after_scheme(last_word) {
        let has_password = login.contains(&b':') && !login.contains(&b'/');
        let cut = if has_password { Cut::Possible } else { Cut::Unlikely };
        found.leave_open(text.len() - last_word.len(), cut);
    }
}

fn ends_word(byte: &u8) -> bool {
    *byte <= b' ' || b"\"'`".contains(byte)
}

fn word_before(text: &[u8], end: usize) -> &[u8] {
    let near = &text[end.saturating_sub(MOST_LOGIN_BYTES)..end];
    near.rsplit(ends_word).next().unwrap_or(near)
}

fn after_scheme(word: &[u8]) -> Option<&[u8]> {
    let plain = word.windows(3).rposition(|mark| mark == b"://").map(|at| at + 3);
    let in_json = || word.windows(5).rposition(|mark| mark == br":\/\/").map(|at| at + 5);
    Some(&word[plain.or_else(in_json)?..])
}

/// `scheme://user:PASSWORD@host`, `scheme://TOKEN@host`, and Go's `user:PASSWORD@tcp(host)`.
fn find_before_host(text: &[u8], sign: usize, found: &mut Found) {
    let (word, after) = (word_before(text, sign), &text[sign + 1..]);
    let is_go = after.starts_with(b"tcp(") || after.starts_with(b"unix(");
    let Some(login) = after_scheme(word).or(is_go.then_some(word)) else { return };
    let host = &after[..DOTTED.leading(&after[..after.len().min(MOST_LOGIN_BYTES)])];
    let Some(colon) = login.iter().position(|byte| *byte == b':') else {
        // The key in a Sentry address is made to be published.
        let is_public = memmem::find(host, b"sentry").is_some();
        if is_token(login) && !is_public {
            found.add(sign - login.len()..sign, PASSWORD);
        }
        return;
    };
    let (user, password) = (&login[..colon], &login[colon + 1..]);
    // In `host:8080/@name` and `host/a:b@c`, the sign is part of a path.
    let is_port = password.get(DIGITS.leading(password)).is_some_and(|next| b"/?,".contains(next));
    let is_path =
        user.contains(&b'/') || is_port && DIGITS.leading(password) > 0 || password.ends_with(b"/");
    // A sign inside the password is followed by the real one.
    let has_host =
        password.iter().skip_while(|byte| **byte != b'@').any(|byte| b"/,".contains(byte));
    if is_path && !is_go || has_host {
        return;
    }
    if is_token(user) && memmem::find(host, b"sentry").is_none() {
        found.add(sign - login.len()..sign - password.len() - 1, PASSWORD);
    }
    let is_name = password == user || password == host || password == b"x-oauth-basic";
    if !is_name && is_real_password(password, is_remote(host)) {
        found.add(sign - password.len()..sign, PASSWORD);
    }
}

fn is_token(value: &[u8]) -> bool {
    value.len() >= 20
        && DOTTED.leading(value) == value.len()
        && str::from_utf8(value).is_ok_and(looks::is_token)
        && is_real_token(value)
}

/// Whether a host is neither this machine, nor a container beside it, nor a manual's.
fn is_remote(host: &[u8]) -> bool {
    let is_unreal = |label: &[u8]| {
        ["localhost", "example", "host", "hostname", "domain", "docker", "127", "0"]
            .iter()
            .any(|own| own.as_bytes() == label)
    };
    host.contains(&b'.') && !host.split(|byte| *byte == b'.').any(is_unreal)
}

/// `Server=a;Password=b`, `?user=a&password=b` and libpq's `host=a password=b`. The value is at
/// `start`.
fn find_in_connection_string(text: &[u8], start: usize, found: &mut Found) {
    let before = &text[start.saturating_sub(MOST_LOGIN_BYTES)..start - 1];
    let (before, label) = before.split_at(before.len() - WORD.trailing(before));
    let is_label = |own: &&str| own.as_bytes().eq_ignore_ascii_case(label);
    if !["password", "passwd", "pwd", "sslpassword"].iter().any(is_label) {
        return;
    }
    let line = before.rsplit(|byte| *byte == b'\n').next().unwrap_or(before);
    let rest = &text[start..text.len().min(start + MOST_LOGIN_BYTES)];
    let rest_of_line = rest.split(|byte| *byte == b'\n').next().unwrap_or(rest);
    let separator = match line {
        [.., b'?' | b'&'] => b'&',
        [.., b';'] | [.., b';', b' '] if names_server(line, rest_of_line) => b';',
        [.., b','] if !line.ends_with(b"\",") && has_port(line) => b',',
        [.., last, b' '] if ALNUM.has(*last) && names_server(line, rest_of_line) => b' ',
        [] | [.., b'"' | b'\'' | b'=']
            if rest_of_line.contains(&b';') && names_server(b"", rest_of_line) =>
        {
            b';'
        }
        _ => return,
    };
    let quote = rest.first().filter(|first| **first == b'\'' && separator != b'&');
    let inside = &rest[usize::from(quote.is_some())..];
    let ends =
        |byte: &u8| ends_word(byte) || *byte == b'\\' || *byte == separator && quote.is_none();
    let password = inside.split(ends).next().unwrap_or(inside);
    let start = start + usize::from(quote.is_some());
    if start + password.len() == text.len() {
        found.leave_open(start - label.len(), Cut::Possible);
    }
    if is_real_password(password, false) {
        found.add(start..start + password.len(), PASSWORD);
    }
}

/// Whether a line has another key of a connection string.
fn names_server(before: &[u8], after: &[u8]) -> bool {
    let is_key = |part: &[u8]| {
        let name = &part[part.len() - LETTERS.trailing(part)..];
        ["server", "host", "source", "database", "dbname", "user", "id", "uid", "username", "dsn"]
            .iter()
            .any(|own| own.as_bytes().eq_ignore_ascii_case(name))
    };
    let has_key = |text: &[u8]| text.rsplit(|byte| *byte == b'=').skip(1).any(is_key);
    has_key(before) || has_key(after) || memmem::find(before, b"jdbc:").is_some()
}

/// StackExchange.Redis writes `host:6380,password=b`.
fn has_port(line: &[u8]) -> bool {
    let word = word_before(line, line.len());
    word.windows(2).any(|pair| pair[0] == b':' && DIGITS.has(pair[1]))
}
