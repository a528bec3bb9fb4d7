//! What a row of the table says.

use std::fmt;

use serde::Serialize;

use crate::secrets::alphabet::Alphabet;

/// Whether a key works on real data.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum KeyMode {
    Live,
    Test,
}

/// What a token's shape says of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct Issued {
    pub name: &'static str,
    /// How every such token starts, which is no secret. It may be empty.
    pub prefix: &'static str,
    /// None where the shape does not tell.
    pub mode: Option<KeyMode>,
    /// The hosts that take it. `*.` stands for one or more labels.
    #[serde(skip)]
    pub hosts: &'static [&'static str],
}

impl fmt::Display for Issued {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.mode {
            Some(KeyMode::Live) => write!(formatter, "{} live key", self.name),
            Some(KeyMode::Test) => write!(formatter, "{} test key", self.name),
            None => write!(formatter, "{} key", self.name),
        }
    }
}

pub struct Issuer {
    pub name: &'static str,
    /// Empty where each customer has a host of their own, or the token is never sent.
    pub hosts: &'static [&'static str],
    pub tokens: &'static [TokenShape],
    /// The variables that its tools read, with spaces between.
    pub(super) variables: &'static str,
}

/// A prefix and the stretches that follow it.
pub struct TokenShape {
    pub prefix: &'static str,
    first: Stretch,
    rest: &'static [Stretch],
    mode: Option<KeyMode>,
}

/// Some fixed text, and then between `least` and `most` bytes of an alphabet.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub text: &'static str,
    pub alphabet: Alphabet,
    pub least: usize,
    pub most: usize,
}

pub(super) const fn issuer(
    name: &'static str,
    hosts: &'static [&'static str],
    tokens: &'static [TokenShape],
) -> Issuer {
    Issuer { name, hosts, tokens, variables: "" }
}

pub(super) const fn key(
    prefix: &'static str,
    alphabet: Alphabet,
    least: usize,
    most: usize,
) -> TokenShape {
    TokenShape { prefix, first: part(prefix, alphabet, least, most), rest: &[], mode: None }
}

pub(super) const fn part(
    text: &'static str,
    alphabet: Alphabet,
    least: usize,
    most: usize,
) -> Stretch {
    Stretch { text, alphabet, least, most }
}

impl Issuer {
    pub(super) const fn read_from(self, variables: &'static str) -> Self {
        Self { variables, ..self }
    }

    pub(super) fn issued(&self, shape: Option<&TokenShape>) -> Issued {
        let (prefix, mode) = shape.map_or(("", None), |shape| (shape.prefix, shape.mode));
        Issued { name: self.name, prefix, mode, hosts: self.hosts }
    }
}

impl TokenShape {
    pub(super) const fn then(self, rest: &'static [Stretch]) -> Self {
        Self { rest, ..self }
    }

    pub(super) const fn live(self) -> Self {
        Self { mode: Some(KeyMode::Live), ..self }
    }

    pub(super) const fn test(self) -> Self {
        Self { mode: Some(KeyMode::Test), ..self }
    }

    /// A fixed byte at a fixed offset, if it has one.
    pub(super) const fn probe(&self) -> Option<(u8, u8)> {
        if let [.., last] = self.prefix.as_bytes() {
            return Some((*last, self.prefix.len() as u8 - 1));
        }
        let (mut before, mut rest, mut offset) = (&self.first, self.rest, 0);
        while let ([next, later @ ..], true) = (rest, before.least == before.most) {
            offset += before.least;
            if let [first, ..] = next.text.as_bytes() {
                return Some((*first, offset as u8));
            }
            (before, rest) = (next, later);
        }
        None
    }

    /// Whether a byte can follow the prefix.
    pub(super) fn starts_with(&self, byte: u8) -> bool {
        self.first.alphabet.has(byte)
    }

    /// The first one's text is the prefix.
    pub fn stretches(&self) -> impl Iterator<Item = &Stretch> {
        std::iter::once(&self.first).chain(self.rest)
    }
}
