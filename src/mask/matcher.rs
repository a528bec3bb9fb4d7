//! Finds secrets in bytes.
//!
//! An automaton would take longer to build than a whole hook call may. Instead, a few four-byte
//! anchors of each spelling go into a hash table, and a hit is grown in both directions. Growing
//! also steps over line breaks, and finds pieces of a secret that was cut short.

use std::ops::Range;

use super::names::{self, Hint};
use super::secrets::{LEAST_BYTES, Reach};
use super::{shapes, spellings};

const ANCHOR_BYTES: usize = LEAST_BYTES;
/// The longest line break, with its indentation, that may interrupt a secret.
const MOST_GAP_BYTES: usize = 40;
/// How much text before an anchor can belong to its match, and before a match can decide whether it counts.
pub const CONTEXT_BYTES: usize = 128;

/// One spelling of one secret.
struct Needle {
    bytes: Vec<u8>,
    reach: Reach,
    source: usize,
    is_encoded: bool,
    may_wrap: bool,
}

struct Anchor {
    gram: u32,
    needle: u32,
    offset: u32,
    /// One more than the index of the next anchor in its bucket, or zero.
    next: u32,
}

/// A stretch of text to replace.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Span {
    pub range: Range<usize>,
    pub source: usize,
}

/// What a search found.
#[derive(Default)]
pub struct Found {
    /// In order, and not overlapping.
    pub spans: Vec<Span>,
    /// Where the first match starts that more text could lengthen or undo.
    pub open_from: Option<usize>,
    /// Whether the text stops in the middle of a line, and of a secret that it has from its start.
    pub stops_mid_secret: bool,
}

/// Slots in the filter for each anchor. Memory costs time to touch, and saves time on long text.
#[derive(Clone, Copy)]
pub enum Tuning {
    QuickBuild = 8,
    QuickSearch = 64,
}

pub struct Matcher {
    needles: Vec<Needle>,
    anchors: Vec<Anchor>,
    /// Whether some anchor has this hash. Sparse, so that most text costs one load a byte.
    filter: Vec<bool>,
    buckets: Vec<u32>,
}

fn hash(gram: u32) -> usize {
    (u64::from(gram).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize
}

fn gram_at(bytes: &[u8], at: usize) -> u32 {
    bytes[at..].first_chunk().map_or(0, |gram| u32::from_le_bytes(*gram))
}

impl Needle {
    fn anchor_offsets(&self) -> impl Iterator<Item = usize> {
        let last = self.bytes.len() - ANCHOR_BYTES;
        // Two anchors in whatever counts as a match, since a line break may cut one.
        let (end, step) = match self.reach {
            Reach::Pieces(least) => (last, ((least - ANCHOR_BYTES) / 2).min(last.max(1))),
            _ if self.may_wrap => (last.min(ANCHOR_BYTES), last.clamp(1, ANCHOR_BYTES)),
            _ => (0, 1),
        };
        // `AAAA` and `0000` would hit at every byte of some outputs.
        let is_useful = |at: &usize| {
            *at == 0 || gram_at(&self.bytes, *at) != u32::from_le_bytes([self.bytes[*at]; ANCHOR_BYTES])
        };
        (0..=end).step_by(step).filter(is_useful)
    }

    /// Grows an anchor into the longest stretch that `text` and this needle share.
    fn grow(&self, offset: usize, text: &[u8], at: usize) -> Growth {
        let (ahead, matched_ahead, is_open) = self.follow(self.bytes[offset..].iter(), text[at..].iter());
        let (behind, matched_behind, _) =
            self.follow(self.bytes[..offset].iter().rev(), text[..at].iter().rev());
        Growth {
            range: at - behind..at + ahead,
            part: offset - matched_behind..offset + matched_ahead,
            is_open,
        }
    }

    /// How many bytes of the text and of the needle agree, and whether the text ran out first.
    fn follow<'a>(
        &self,
        needle: impl Iterator<Item = &'a u8>,
        text: impl Iterator<Item = &'a u8>,
    ) -> (usize, usize, bool) {
        let mut needle = needle.enumerate().peekable();
        let (mut agreed, mut gap, mut has_break) = ((0, 0), 0, false);
        for (index, byte) in text.enumerate() {
            // The needle's own line breaks may have been removed or changed too.
            while self.may_wrap && needle.next_if(|(_, own)| *own != byte && b"\r\n".contains(own)).is_some()
            {
                has_break = true;
            }
            if let Some((own_index, _)) = needle.next_if(|(_, own)| *own == byte && (gap == 0 || has_break)) {
                has_break = b"\r\n".contains(byte);
                gap = 0;
                if !has_break {
                    agreed = (index + 1, own_index + 1);
                } else if needle.peek().is_none() {
                    return (index + 1, own_index + 1, false);
                }
            } else if self.may_wrap
                && needle.peek().is_some()
                && b"\r\n \t".contains(byte)
                && gap < MOST_GAP_BYTES
            {
                has_break |= b"\r\n".contains(byte);
                gap += 1;
            } else {
                return (agreed.0, agreed.1, false);
            }
        }
        (agreed.0, agreed.1, needle.peek().is_some())
    }

    fn counts(&self, growth: &Growth, text: &[u8]) -> bool {
        let (before, after) = (&text[..growth.range.start], text.get(growth.range.end));
        match self.reach {
            Reach::Pieces(least) if growth.part.len() < self.bytes.len() => {
                growth.part.len() >= least
                    && shapes::looks_random(&String::from_utf8_lossy(&self.bytes[growth.part.clone()]))
            }
            _ if growth.part.len() < self.bytes.len() => false,
            Reach::Pieces(_) | Reach::Anywhere => true,
            Reach::Word => stands_alone(before, after),
            Reach::Labelled => stands_alone(before, after) && is_labelled(before, after),
        }
    }
}

struct Growth {
    /// In the text.
    range: Range<usize>,
    /// In the needle.
    part: Range<usize>,
    is_open: bool,
}

fn stands_alone(before: &[u8], after: Option<&u8>) -> bool {
    let starts_word = match before {
        // An escape, or MySQL's `-pPASSWORD`.
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b' ', b'-', b'p'] | [] => true,
        // The end of a colour code.
        [.., b'm'] => before.iter().rev().skip(1).find(|byte| !b"0123456789;[".contains(byte)) == Some(&0x1b),
        [.., last] => !last.is_ascii_alphanumeric(),
    };
    starts_word && !after.is_some_and(u8::is_ascii_alphanumeric)
}

fn is_labelled(before: &[u8], after: Option<&u8>) -> bool {
    let near = String::from_utf8_lossy(&before[before.len().saturating_sub(CONTEXT_BYTES / 2)..]);
    let label = near.trim_end_matches(['=', ':', '>', ' ', '\t', '"', '\'', '\\']);
    let name = label.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
    near.ends_with(':') && after == Some(&b'@')
        || label.len() < near.len() && names::hint(name) == Hint::Secret
}

impl Matcher {
    /// Takes each secret's value, its reach, and the number to report it by.
    pub fn new<'a>(secrets: impl IntoIterator<Item = (&'a [u8], Reach, usize)>, tuning: Tuning) -> Self {
        let mut needles = Vec::new();
        for (value, reach, source) in secrets.into_iter().filter(|(value, ..)| value.len() >= LEAST_BYTES) {
            let escaped = std::str::from_utf8(value).map(spellings::escaped).unwrap_or_default();
            let encoded = if reach == Reach::Labelled { Vec::new() } else { spellings::encoded(value) };
            for bytes in encoded {
                let reach = match reach {
                    Reach::Pieces(least) => Reach::Pieces(least * bytes.len() / value.len()),
                    _ => Reach::Anywhere,
                };
                needles.push(Needle { bytes, reach, source, is_encoded: true, may_wrap: true });
            }
            let may_wrap = value.len() >= 16;
            let plain = escaped.into_iter().chain([value.to_vec()]);
            needles.extend(plain.map(|bytes| Needle { bytes, reach, source, is_encoded: false, may_wrap }));
        }
        Self::index(needles, tuning as usize)
    }

    fn index(needles: Vec<Needle>, sparseness: usize) -> Self {
        let mut anchors = Vec::new();
        for (index, needle) in needles.iter().enumerate() {
            anchors.extend(needle.anchor_offsets().map(|offset| Anchor {
                gram: gram_at(&needle.bytes, offset),
                needle: index as u32,
                offset: offset as u32,
                next: 0,
            }));
        }
        let mut filter =
            vec![false; (anchors.len() * sparseness).next_power_of_two().clamp(1 << 12, 1 << 22)];
        let mut buckets = vec![0; anchors.len().next_power_of_two()];
        let (filter_mask, bucket_mask) = (filter.len() - 1, buckets.len() - 1);
        for (number, anchor) in (1..).zip(&mut anchors) {
            filter[hash(anchor.gram) & filter_mask] = true;
            anchor.next = std::mem::replace(&mut buckets[hash(anchor.gram) & bucket_mask], number);
        }
        Self { needles, anchors, filter, buckets }
    }

    /// Whether `text` ends with the start of a secret that is too short to hold an anchor.
    pub fn ends_with_a_start(&self, text: &[u8]) -> bool {
        let mut plain = self.needles.iter().filter(|needle| !needle.is_encoded);
        plain.any(|needle| (1..ANCHOR_BYTES).any(|length| text.ends_with(&needle.bytes[..length])))
    }

    pub fn find(&self, text: &[u8]) -> Found {
        const BLOCK: usize = 16;
        let mut search = Search { matcher: self, text, found: Found::default(), grown: Vec::new() };
        let filter_mask = self.filter.len() - 1;
        let filter = &self.filter[..=filter_mask];
        let may_hit = |bytes: &[u8], at| filter[hash(gram_at(bytes, at)) & filter_mask];
        let mut start = 0;
        while let Some(block) = text[start..].first_chunk::<{ BLOCK + ANCHOR_BYTES - 1 }>() {
            // No branch for each byte: this loop sets the speed of `exec`.
            let mut hits = (0..BLOCK).rev().fold(0u32, |hits, at| hits * 2 + u32::from(may_hit(block, at)));
            while hits != 0 {
                search.try_at(start + hits.trailing_zeros() as usize);
                hits &= hits - 1;
            }
            start += BLOCK;
        }
        let last_starts = start..text.len().saturating_sub(ANCHOR_BYTES - 1);
        last_starts.filter(|at| may_hit(text, *at)).for_each(|at| search.try_at(at));
        search.finish()
    }
}

struct Search<'a> {
    matcher: &'a Matcher,
    text: &'a [u8],
    found: Found,
    /// The needles whose match we are inside, and where it ends, so that each grows only once.
    grown: Vec<(u32, usize)>,
}

impl Search<'_> {
    fn try_at(&mut self, at: usize) {
        let Matcher { needles, anchors, buckets, .. } = self.matcher;
        let gram = gram_at(self.text, at);
        let mut next = buckets[hash(gram) & (buckets.len() - 1)];
        while let Some(anchor) = next.checked_sub(1).map(|index| &anchors[index as usize]) {
            next = anchor.next;
            if anchor.gram != gram {
                continue;
            }
            self.grown.retain(|(_, end)| at + ANCHOR_BYTES <= *end);
            if self.grown.iter().any(|(needle, _)| *needle == anchor.needle) {
                continue;
            }
            let needle = &needles[anchor.needle as usize];
            let growth = needle.grow(anchor.offset as usize, self.text, at);
            let touches_end = growth.range.end == self.text.len();
            if growth.is_open || touches_end && matches!(needle.reach, Reach::Word | Reach::Labelled) {
                let start = growth.range.start;
                self.found.open_from = Some(self.found.open_from.map_or(start, |earlier| earlier.min(start)));
                self.found.stops_mid_secret |= growth.is_open && touches_end && growth.part.start == 0;
            }
            if needle.counts(&growth, self.text) {
                self.grown.push((anchor.needle, growth.range.end));
                self.found.spans.push(Span { range: growth.range, source: needle.source });
            }
        }
    }

    /// Joins overlapping matches, under the name of the first and longest.
    fn finish(mut self) -> Found {
        let spans = &mut self.found.spans;
        spans.sort_by_key(|span| (span.range.start, std::cmp::Reverse(span.range.end), span.source));
        spans.dedup_by(|later, earlier| {
            let overlaps = later.range.start < earlier.range.end;
            if overlaps {
                earlier.range.end = earlier.range.end.max(later.range.end);
            }
            overlaps
        });
        self.found
    }
}
