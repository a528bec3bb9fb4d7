//! The ways in which a program may print one value.

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

/// A shorter encoding would turn up by chance.
const LEAST_ENCODED_BYTES: usize = 6;

/// What URL encoders leave alone, beside letters and digits: RFC 3986, JavaScript's
/// `encodeURIComponent` and `encodeURI`, Python's `quote`, and HTML forms.
const URL_SAFE: [&str; 5] = ["-._~", "-._~!*'()", "-._~!*'();/?:@&=+$,#", "-._~/", "-._*"];

/// The value in base64 at each alignment, with both alphabets, and in hex.
pub fn encoded(value: &[u8]) -> Vec<Vec<u8>> {
    let mut forms = Vec::with_capacity(8);
    let padded = [&[0, 0], value].concat();
    for lead in 0..3 {
        // Keep only the characters that the bytes around the value cannot change.
        let mut text = STANDARD_NO_PAD.encode(&padded[2 - lead..]).into_bytes();
        text.truncate((lead + value.len()) * 4 / 3);
        text.drain(..(lead * 4).div_ceil(3).min(text.len()));
        if text.contains(&b'+') || text.contains(&b'/') {
            let url_safe = |byte: &u8| match byte {
                b'+' => b'-',
                b'/' => b'_',
                other => *other,
            };
            forms.push(text.iter().map(url_safe).collect());
        }
        forms.push(text);
    }
    let hex = hex::encode(value).into_bytes();
    forms.extend([hex.to_ascii_uppercase(), hex]);
    forms.dedup();
    forms.retain(|form| form.len() >= LEAST_ENCODED_BYTES);
    forms
}

/// The value as URLs, JSON, HTML and quoted strings escape it, where that differs from the value.
pub fn escaped(value: &str) -> Vec<Vec<u8>> {
    if value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte)) {
        return Vec::new();
    }
    let json = json_escaped(value, |_| false);
    let ascii_json = json_escaped(value, |c| !c.is_ascii());
    let mut forms = vec![ascii_json.replace('/', "\\/"), json_escaped(&json, |_| false), json];
    // A key of many lines is also matched line by line, so the rarer forms would add only cost.
    if value.contains('\n') {
        forms.push(percent_encoded(value, URL_SAFE[0], false));
    } else {
        let html =
            value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
        forms.extend([ascii_json, json_escaped(value, |c| "<>&".contains(c))]);
        forms.extend(["&#39;", "&#x27;"].map(|apostrophe| html.replace('\'', apostrophe)));
        forms.extend(["''", r"'\''"].map(|apostrophe| value.replace('\'', apostrophe)));
        forms.push(value.replace('\\', r"\\").replace('\'', r"\'"));
        forms.push(value.replace('\\', r"\\").replace('"', "\\\"").replace('$', r"\$").replace('`', r"\`"));
        forms.push(percent_encoded(value, URL_SAFE[0], true));
        for form in URL_SAFE.map(|safe| percent_encoded(value, safe, false)) {
            forms.extend([form.replace("%20", "+"), form]);
        }
    }
    forms.sort_unstable();
    forms.dedup();
    forms.into_iter().filter(|form| form != value).map(String::into_bytes).collect()
}

fn percent_encoded(value: &str, safe: &str, lower_case: bool) -> String {
    let mut form = String::with_capacity(value.len());
    for byte in value.bytes() {
        if byte.is_ascii_alphanumeric() || safe.as_bytes().contains(&byte) {
            form.push(byte.into());
        } else {
            let escape = percent_encoding::percent_encode_byte(byte);
            form.extend(escape.chars().map(|c| if lower_case { c.to_ascii_lowercase() } else { c }));
        }
    }
    form
}

/// Encoders differ in which characters they write as `\uXXXX`.
fn json_escaped(value: &str, is_numbered: impl Fn(char) -> bool) -> String {
    let mut form = String::with_capacity(value.len());
    for character in value.chars() {
        if matches!(character, '"' | '\\' | '\n' | '\r' | '\t') {
            form.extend(character.escape_default());
        } else if character < ' ' || is_numbered(character) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(form, "\\u{unit:04x}");
            }
        } else {
            form.push(character);
        }
    }
    form
}
