//! Takes real values out of a server's reply. Lengths stay the same, so framing still holds.

use memchr::memmem::Finder;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::credential::Credential;

/// What RFC 3986 wants escaped in a query's value.
pub const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A shorter start of a secret is sent on: it is mostly the end of an ordinary message, which the
/// client waits for. If the rest does follow, that is still replaced.
const SHORTEST_HELD_BYTES: usize = 4;

#[derive(Default)]
pub struct Scrubber {
    replacements: Vec<(Finder<'static>, Vec<u8>)>,
    window: Vec<u8>,
    /// How much of `window`, from its start, has been given out.
    sent: usize,
    /// Where in `window` a secret may be starting.
    undecided: usize,
}

impl Scrubber {
    /// Replaces the value as it is, in a URL, and in JSON.
    pub fn add_credential(&mut self, Credential { real, stand_in, .. }: &Credential) {
        let in_json = serde_json::Value::from(real.as_str()).to_string();
        let in_json = &in_json[1..in_json.len() - 1];
        let in_url = utf8_percent_encode(real, RESERVED).to_string();
        for spelling in [real, &in_url, in_json, &in_json.replace('/', "\\/")] {
            self.add(spelling, stand_in);
        }
    }

    pub fn add(&mut self, real: &str, stand_in: &str) {
        let is_known = self.replacements.iter().any(|(it, _)| it.needle() == real.as_bytes());
        if !real.is_empty() && !is_known {
            let mut replacement = stand_in.as_bytes().to_vec();
            replacement.resize(real.len(), b'x');
            self.replacements.push((Finder::new(real).into_owned(), replacement));
        }
    }

    /// Scrubs bytes that are complete in themselves.
    pub fn scrub_whole(&self, bytes: &mut [u8]) {
        replace_all(&self.replacements, bytes);
    }

    /// Takes the next piece of a stream, and gives what may be sent now.
    pub fn feed(&mut self, piece: &[u8]) -> &[u8] {
        self.window.drain(..self.undecided);
        self.sent -= self.undecided;
        self.window.extend_from_slice(piece);
        replace_all(&self.replacements, &mut self.window);

        let started = self.replacements.iter().map(|(it, _)| overlap(&self.window, it.needle()));
        let started = started.max().unwrap_or(0);
        self.undecided = self.window.len() - started;
        let end = if started < SHORTEST_HELD_BYTES { self.window.len() } else { self.undecided };
        let start = self.sent;
        self.sent = end.max(start);
        &self.window[start..self.sent]
    }

    /// Gives what was held back, at the stream's end.
    pub fn finish(&mut self) -> &[u8] {
        let start = self.sent;
        (self.sent, self.undecided) = (self.window.len(), self.window.len());
        &self.window[start..]
    }
}

fn replace_all(replacements: &[(Finder, Vec<u8>)], bytes: &mut [u8]) {
    for (finder, replacement) in replacements {
        let mut from = 0;
        while let Some(offset) = finder.find(&bytes[from..]) {
            let start = from + offset;
            from = start + replacement.len();
            bytes[start..from].copy_from_slice(replacement);
        }
    }
}

/// The length of the longest end of `text` with which `needle` starts, short of all of it.
fn overlap(text: &[u8], needle: &[u8]) -> usize {
    let tail = &text[text.len().saturating_sub(needle.len() - 1)..];
    let start = memchr::memchr_iter(needle[0], tail).find(|&at| needle.starts_with(&tail[at..]));
    start.map_or(0, |at| tail.len() - at)
}
