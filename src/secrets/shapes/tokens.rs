//! Issuers' tokens and web tokens. Each has a long run of token bytes, which most text lacks, so
//! the search looks at only a few bytes of it.

use std::ops::Range;

use memchr::memmem;

use super::examples::is_real_token;
use super::{headers, private_keys};
use crate::secrets::alphabet::{
    ALNUM, ANY64, Alphabet, COLON, DIGITS, DOT, LETTERS, NOTHING, PERCENT, TILDE, UNDERSCORE,
    UNPADDED64, UPPER_LETTERS, URL64,
};
use crate::secrets::issuers::{Attempt, token_at};
use crate::secrets::span::{Cut, Evidence, Found};

const RUN: Alphabet = UNPADDED64.and(DOT).and(TILDE);
const LEAST_RUN_BYTES: usize = 20;
/// Of the tokens that are shorter. A lower limit would slow the search of all text.
const SHORT_PREFIXES: [&str; 1] = ["npg_"];
/// How far before its first long run a token may start.
const MOST_LEAD_BYTES: usize = 48;
const MOST_TOKEN_BYTES: usize = 16 * 1024;

pub fn find(text: &[u8], found: &mut Found) {
    // How far the runs have been found, and how far they have been searched for tokens.
    let (mut scanned, mut searched) = (0, 0);
    while let Some((run, kinds)) = next_long_run(text, scanned) {
        scanned = run.end;
        // Numbers, hosts and most paths need no closer look.
        let is_mixed =
            kinds.meets(LETTERS) && kinds.meets(UPPER_LETTERS.and(DIGITS).and(UNDERSCORE));
        if is_mixed && run.len() <= MOST_TOKEN_BYTES {
            let lead = &text[run.start.saturating_sub(MOST_LEAD_BYTES).max(searched)..run.start];
            let is_lead = |byte: &&u8| {
                RUN.and(COLON).has(**byte) || matches!(byte, b'=' | b'$' | b'!' | b'|')
            };
            let start = run.start - lead.iter().rev().take_while(is_lead).count();
            scanned = scanned.max(find_starting_in(text, start..run.end, found));
            searched = scanned;
            headers::find_labelled(text, run.start, found);
        }
    }
    for start in SHORT_PREFIXES.iter().flat_map(|prefix| memmem::find_iter(text, prefix)) {
        if let Some((range, evidence)) = token_in(text, start) {
            found.add(range, evidence);
        }
    }
    leave_last_word_open(text, found);
}

/// The next run from `from` on, and the kinds of bytes in it.
fn next_long_run(text: &[u8], from: usize) -> Option<(Range<usize>, Alphabet)> {
    let mut start = from;
    loop {
        let window = text.get(start..)?.first_chunk::<LEAST_RUN_BYTES>()?;
        // From the back, since a stop there rules out every earlier start.
        match window.iter().rposition(|byte| !RUN.has(*byte)) {
            Some(stop) => start += stop + 1,
            None => break,
        }
    }
    let (mut end, mut kinds) = (start, NOTHING);
    while end < text.len() && RUN.has(text[end]) {
        kinds = kinds.and(Alphabet::of(text[end]));
        end += 1;
    }
    Some((start..end, kinds))
}

/// Tries each place in `word` where a token could start. Returns where the last token ends.
fn find_starting_in(text: &[u8], word: Range<usize>, found: &mut Found) -> usize {
    let (mut at, mut last_end) = (word.start, 0);
    while at + LEAST_RUN_BYTES <= word.end {
        let mut token = token_in(text, at);
        if token.is_none() && at == word.start {
            token = after_escape(text, at).and_then(|start| token_in(text, start));
        }
        if let Some((range, evidence)) = token {
            (at, last_end) = (range.end, range.end);
            found.add(range, evidence);
        } else {
            at += ALNUM.leading(&text[at..word.end]) + 1;
        }
    }
    last_end
}

/// In `\nTOKEN` and `%20TOKEN`, the word starts with the end of an escape.
fn after_escape(text: &[u8], at: usize) -> Option<usize> {
    match text[..at].last()? {
        b'\\' => Some(at + 1),
        b'%' => Some(at + 2),
        _ => None,
    }
}

fn token_in(text: &[u8], start: usize) -> Option<(Range<usize>, Evidence)> {
    let rest = &text[start..];
    let starts_word =
        !text[..start].last().is_some_and(|byte| matches!(byte, b'_' | b'-' | b'+' | b'.' | b'/'));
    if let Attempt::Token { issued, length } = token_at(rest, starts_word) {
        // A webhook's address says where a message goes, and is no secret.
        let shown = if issued.prefix.ends_with('/') { issued.prefix.len() } else { 0 };
        let is_real = is_real_token(&rest[issued.prefix.len()..length]);
        return is_real.then_some((start + shown..start + length, Evidence::Token(issued)));
    }
    let (length, shape) = match rest.first()? {
        b'e' => (web_token_length(rest)?, "web token"),
        b'L' => (private_keys::encoded_length(rest)?, "private key"),
        _ => return None,
    };
    Some((start..start + length, Evidence::Shape(shape)))
}

/// A signed JSON web token is three parts, and an encrypted one five.
fn web_token_length(text: &[u8]) -> Option<usize> {
    if !text.starts_with(b"eyJ") {
        return None;
    }
    let token = &text[..URL64.and(DOT).leading(text)];
    let token = &token[..token.len() - DOT.trailing(token)];
    let mut parts = token.split(|byte| *byte == b'.');
    let is_signed = parts.clone().count() >= 3 && parts.next()?.len() >= 15;
    let signature = parts.next_back()?;
    (is_signed && signature.len() >= 20 && is_real_token(signature)).then_some(token.len())
}

/// Any shape could go on past the end of the text, so its last word is never settled.
fn leave_last_word_open(text: &[u8], found: &mut Found) {
    let tail = &text[text.len().saturating_sub(MOST_TOKEN_BYTES)..];
    let length = ANY64.and(RUN).and(COLON).and(PERCENT).trailing(tail);
    if length == 0 || length == MOST_TOKEN_BYTES {
        return;
    }
    let start = text.len() - length;
    let starts = (start..text.len()).filter(|at| *at == start || !ALNUM.has(text[at - 1]));
    let cut_at = |at: usize| match token_at(&text[at..], false) {
        Attempt::Unfinished { prefix_bytes } if is_real_token(&text[at + prefix_bytes..]) => {
            Cut::Evident
        }
        Attempt::Nothing if !text[at..].starts_with(b"eyJ") => Cut::Unlikely,
        _ => Cut::Possible,
    };
    found.leave_open(start, starts.map(cut_at).max().unwrap_or(Cut::Unlikely));
}
