//! Finds a token's row. The index is built by the compiler, so a call pays nothing for it.

use super::row::{Issued, Issuer, TokenShape};
use super::table::ISSUERS;
use crate::secrets::alphabet::ALNUM;

/// Prefixes are indexed by this many of their bytes. Shapes with less share the last bucket.
const INDEXED_BYTES: usize = 3;
const BUCKETS: usize = 2048;
const MOST_SHAPES: usize = 512;

#[derive(Clone, Copy)]
struct Link {
    issuer: u16,
    shape: u16,
    /// A byte that every such token has and its offset, which rule out most text at once.
    probe: Option<(u8, u8)>,
    /// The next link of this bucket. Link 0 is none.
    next: u16,
}

struct Index {
    first: [u16; BUCKETS + 1],
    links: [Link; MOST_SHAPES],
}

const fn bucket_of(text: &[u8]) -> usize {
    match text.first_chunk::<INDEXED_BYTES>() {
        Some([a, b, c]) => {
            (u32::from_le_bytes([*a, *b, *c, 0]).wrapping_mul(0x9e37_79b1) >> 21) as usize
        }
        None => BUCKETS,
    }
}

static INDEX: Index = {
    let links = [Link { issuer: 0, shape: 0, probe: None, next: 0 }; MOST_SHAPES];
    let (mut index, mut count, mut issuer) = (Index { first: [0; BUCKETS + 1], links }, 1, 0);
    while issuer < ISSUERS.len() {
        let mut shape = 0;
        while shape < ISSUERS[issuer].tokens.len() {
            let bucket = bucket_of(ISSUERS[issuer].tokens[shape].prefix.as_bytes());
            let (probe, next) = (ISSUERS[issuer].tokens[shape].probe(), index.first[bucket]);
            index.links[count] = Link { issuer: issuer as u16, shape: shape as u16, probe, next };
            index.first[bucket] = count as u16;
            count += 1;
            shape += 1;
        }
        issuer += 1;
    }
    index
};

/// What stands at the start of a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attempt {
    Nothing,
    /// The text ends in what could become a token with a prefix of this length.
    Unfinished {
        prefix_bytes: usize,
    },
    Token {
        issued: Issued,
        length: usize,
    },
}

/// The token that `text` starts with. Of several shapes, the longest prefix wins. One with hardly
/// any prefix counts only where `starts_word`.
pub fn token_at(text: &[u8], starts_word: bool) -> Attempt {
    let mut best = Attempt::Nothing;
    if INDEX.first[bucket_of(text)] != 0 {
        try_bucket(bucket_of(text), text, &mut best);
    }
    if starts_word && !matches!(best, Attempt::Token { .. }) {
        try_bucket(BUCKETS, text, &mut best);
    }
    best
}

fn try_bucket(bucket: usize, text: &[u8], best: &mut Attempt) {
    let mut number = INDEX.first[bucket];
    while number != 0 {
        let link = INDEX.links[usize::from(number)];
        number = link.next;
        if link.probe.is_some_and(|(byte, at)| text.get(usize::from(at)) != Some(&byte)) {
            continue;
        }
        let issuer = &ISSUERS[usize::from(link.issuer)];
        let shape = &issuer.tokens[usize::from(link.shape)];
        let attempt = attempt(issuer, shape, text);
        let is_better = match (attempt, *best) {
            (Attempt::Token { issued, .. }, Attempt::Token { issued: other, .. }) => {
                issued.prefix.len() > other.prefix.len()
            }
            (Attempt::Token { .. }, _) | (_, Attempt::Nothing) => true,
            _ => false,
        };
        if is_better {
            *best = attempt;
        }
    }
}

fn attempt(issuer: &Issuer, shape: &TokenShape, text: &[u8]) -> Attempt {
    if shape.prefix.is_empty() && !text.first().is_some_and(|first| shape.starts_with(*first)) {
        return Attempt::Nothing;
    }
    let mut length = 0;
    for stretch in shape.stretches() {
        let Some(rest) = text[length..].strip_prefix(stretch.text.as_bytes()) else {
            return Attempt::Nothing;
        };
        let run = stretch.alphabet.leading(&rest[..rest.len().min(stretch.most)]);
        if run < stretch.least && run == rest.len() && !shape.prefix.is_empty() {
            return Attempt::Unfinished { prefix_bytes: shape.prefix.len() };
        } else if run < stretch.least {
            return Attempt::Nothing;
        }
        length += stretch.text.len() + run;
    }
    if text.get(length).is_some_and(|next| ALNUM.has(*next)) {
        return Attempt::Nothing;
    }
    // A full stop ends the sentence.
    length -= usize::from(text[length - 1] == b'.');
    Attempt::Token { issued: issuer.issued(Some(shape)), length }
}

/// The issuer of a whole value, by its shape.
pub fn issuer_of(value: &str) -> Option<Issued> {
    match token_at(value.as_bytes(), true) {
        Attempt::Token { issued, length } if value[length..].trim_matches('=').is_empty() => {
            Some(issued)
        }
        _ => None,
    }
}

/// The issuer whose tools read a variable, for secrets that have no shape of their own.
pub fn issuer_of_variable(name: &str) -> Option<Issued> {
    let reads = |issuer: &&Issuer| {
        issuer.variables.split_whitespace().any(|own| own.eq_ignore_ascii_case(name))
    };
    ISSUERS.iter().find(reads).map(|issuer| issuer.issued(None))
}

/// The whole table.
pub fn all_issuers() -> &'static [Issuer] {
    ISSUERS
}
