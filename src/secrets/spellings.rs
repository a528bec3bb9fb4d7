//! The ways in which a program may print one value.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::plain_text::PlainText;
use super::secret::LEAST_BYTES;

/// A shorter encoding would turn up by chance.
const LEAST_ENCODED_BYTES: usize = 6;

const RFC_3986: AsciiSet = NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// What URL encoders escape: the standard's set, JavaScript's `encodeURIComponent` and `encodeURI`,
/// Python's `quote`, and HTML forms.
static URL_ESCAPES: [AsciiSet; 5] = [
    RFC_3986,
    sparing(b"!*'()"),
    sparing(b"!*'();/?:@&=+$,#"),
    sparing(b"/"),
    sparing(b"*").add(b'~'),
];

const fn sparing(bytes: &[u8]) -> AsciiSet {
    match bytes {
        [] => RFC_3986,
        [first, rest @ ..] => sparing(rest).remove(*first),
    }
}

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
    let mut hex = vec![0; value.len() * 2];
    // It fails only for a wrong length, and is many times faster than `hex::encode`.
    let _ = hex::encode_to_slice(value, &mut hex);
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
    let json = json_escaped(value);
    let url: String = utf8_percent_encode(value, &URL_ESCAPES[0]).collect();
    let mut forms = vec![json.replace('/', "\\/"), json.clone(), url.clone()];
    // A key of many lines is also matched line by line, so the rarer forms would add only cost.
    if !value.contains('\n') {
        forms.extend([json_escaped(&json), with_lower_case_escapes(&url), url.replace("%20", "+")]);
        for escapes in &URL_ESCAPES[1..] {
            let url: String = utf8_percent_encode(value, escapes).collect();
            forms.extend([url.replace("%20", "+"), url]);
        }
        forms.extend(quoted(value));
    }
    forms.sort_unstable();
    forms.dedup();
    let mut forms: Vec<_> =
        forms.into_iter().filter(|form| form != value).map(String::into_bytes).collect();
    // A value may itself hold what a search takes for an escape.
    forms.extend(PlainText::of(value.as_bytes()).map(|plain| plain.bytes));
    forms.retain(|form| form.len() >= LEAST_BYTES);
    forms
}

/// As HTML, YAML, shells and Python write it.
fn quoted(value: &str) -> Vec<String> {
    if !value.contains(['<', '>', '&', '"', '\'', '\\', '$', '`']) {
        return Vec::new();
    }
    let html = value
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;");
    let doubled = value.replace('\\', r"\\");
    vec![
        html.replace('\'', "&#39;"),
        html.replace('\'', "&#x27;"),
        value.replace('\'', "''"),
        value.replace('\'', r"'\''"),
        doubled.replace('"', "\\\"").replace('$', r"\$").replace('`', r"\`"),
        doubled.replace('\'', r"\'"),
    ]
}

fn with_lower_case_escapes(url: &str) -> String {
    let mut form = url.to_owned();
    url.match_indices('%').for_each(|(at, _)| form[at..at + 3].make_ascii_lowercase());
    form
}

/// Encoders differ only in what they write as `\uXXXX`, and a search undoes that.
fn json_escaped(value: &str) -> String {
    let mut form = String::with_capacity(value.len());
    for character in value.chars() {
        if matches!(character, '"' | '\\' | '\n' | '\r' | '\t') {
            form.extend(character.escape_default());
        } else {
            form.push(character);
        }
    }
    form
}
