//! A text without its colour codes and numeric escapes, which would hide a secret from a search.

use std::ops::Range;

use memchr::{memchr_iter, memmem};

const ESCAPE: u8 = 0x1b;

pub struct PlainText {
    pub bytes: Vec<u8>,
    /// For each change, where it stands in `bytes` and what it replaced in the original.
    changes: Vec<(Range<usize>, Range<usize>)>,
}

impl PlainText {
    /// None if the text is plain already.
    pub fn of(text: &[u8]) -> Option<Self> {
        let (mut plain, mut copied) = (Self { bytes: Vec::new(), changes: Vec::new() }, 0);
        for at in escape_starts(text) {
            if at < copied {
                continue;
            }
            let Some((meant, length)) = escape_at(&text[at..]) else { continue };
            // JSON inside JSON doubles the backslash.
            let doubled = text[copied..at].iter().rev().take(3).take_while(|byte| **byte == b'\\');
            let start = if text[at] == ESCAPE { at } else { at - doubled.count() };
            if copied == 0 {
                plain.bytes.reserve(text.len());
            }
            plain.bytes.extend_from_slice(&text[copied..start]);
            let plain_start = plain.bytes.len();
            match meant {
                Meant::Colour => {}
                Meant::Byte(byte) => plain.bytes.push(byte),
                Meant::Character(character) => {
                    plain.bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                }
            }
            copied = at + length;
            plain.changes.push((plain_start..plain.bytes.len(), start..copied));
        }
        if plain.changes.is_empty() {
            return None;
        }
        plain.bytes.extend_from_slice(&text[copied..]);
        Some(plain)
    }

    /// Where a stretch stands in the original. Colour codes at its ends stay outside.
    pub fn original(&self, range: &Range<usize>) -> Range<usize> {
        self.original_start(range.start)..self.original_end(range.end)
    }

    pub fn original_start(&self, at: usize) -> usize {
        let passed = self.changes.partition_point(|(plain, _)| plain.end <= at);
        match self.changes.get(passed) {
            Some((plain, original)) if plain.start < at => original.start,
            _ => self.after(passed, at),
        }
    }

    fn original_end(&self, at: usize) -> usize {
        self.after(self.changes.partition_point(|(plain, _)| plain.start < at), at)
    }

    /// Maps an offset that lies after the first `passed` changes.
    fn after(&self, passed: usize, at: usize) -> usize {
        let last = self.changes[..passed].last();
        last.map_or(at, |(plain, original)| original.end + at.saturating_sub(plain.end))
    }
}

/// Three searches are quicker than a stop at each backslash, of which JSON is full.
fn escape_starts(text: &[u8]) -> Vec<usize> {
    let mut starts: Vec<_> = memchr_iter(ESCAPE, text).collect();
    if memchr::memchr(b'\\', text).is_some() {
        starts.extend([br"\x", br"\u"].iter().flat_map(|start| memmem::find_iter(text, start)));
        starts.sort();
    }
    starts
}

enum Meant {
    Colour,
    Byte(u8),
    Character(char),
}

/// What the escape at the start of `text` stands for, and its length.
fn escape_at(text: &[u8]) -> Option<(Meant, usize)> {
    let (meant, length) = match text {
        [ESCAPE, ..] => (Meant::Byte(ESCAPE), 1),
        [_, b'x', ..] => (Meant::Byte(number(text.get(2..4)?)? as u8), 4),
        [_, b'u', ..] => unicode_escape(text)?,
        _ => return None,
    };
    match meant {
        Meant::Byte(ESCAPE) | Meant::Character('\x1b') => {
            Some((Meant::Colour, length + colour_length(&text[length..])?))
        }
        _ => Some((meant, length)),
    }
}

fn unicode_escape(text: &[u8]) -> Option<(Meant, usize)> {
    let first = number(text.get(2..6)?)?;
    if let Some(character) = char::from_u32(first.into()) {
        return Some((Meant::Character(character), 6));
    }
    let second = number(text.get(6..12)?.strip_prefix(br"\u")?)?;
    Some((Meant::Character(char::decode_utf16([first, second]).next()?.ok()?), 12))
}

fn number(digits: &[u8]) -> Option<u16> {
    let add = |sum: u16, digit: &u8| Some(sum * 16 + char::from(*digit).to_digit(16)? as u16);
    digits.iter().try_fold(0, add)
}

/// The length of `[1;31m` or `[K`. One that the text's end cuts off counts too.
fn colour_length(text: &[u8]) -> Option<usize> {
    let Some((first, rest)) = text.split_first() else { return Some(0) };
    let digits = rest.iter().take(32).take_while(|byte| b"0123456789;:".contains(byte)).count();
    match (first, rest.get(digits)) {
        (b'[', Some(b'm' | b'K')) => Some(digits + 2),
        (b'[', None) => Some(digits + 1),
        _ => None,
    }
}
