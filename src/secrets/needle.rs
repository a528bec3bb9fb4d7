//! One spelling of one secret, and how much of it stands at a place in a text.

use std::ops::Range;

use super::names::{self, Hint};
use super::secret::{LEAST_BYTES, Reach};
use super::{looks, spellings};

pub const ANCHOR_BYTES: usize = LEAST_BYTES;
/// The longest line break, with its indentation or a table's borders, that may interrupt a secret.
const MOST_GAP_BYTES: usize = 200;
/// How much of a piece must be more than the prefix or the words that other text has too.
const LEAST_TELLING_BYTES: usize = 8;
/// An encoded piece has no words to tell it from chance, so it must be longer.
const LEAST_ENCODED_PIECE_BYTES: usize = 20;

pub struct Needle {
    pub bytes: Vec<u8>,
    pub reach: Reach,
    pub source: usize,
    pub is_encoded: bool,
    may_wrap: bool,
    /// The bytes that only this secret has.
    telling: Range<usize>,
}

/// The anchor-sized bytes at an offset.
#[inline(always)]
pub fn gram_at(bytes: &[u8], at: usize) -> u32 {
    match bytes[at..].first_chunk() {
        Some(gram) => u32::from_le_bytes(*gram),
        None => 0,
    }
}

impl Needle {
    /// Every spelling of a value.
    pub fn spellings_of(value: &[u8], reach: Reach, source: usize) -> impl Iterator<Item = Self> {
        let escaped = std::str::from_utf8(value).map(spellings::escaped).unwrap_or_default();
        let shared_bytes = telling_part(value, reach).start;
        let encoded = if reach == Reach::Labelled { Vec::new() } else { spellings::encoded(value) };
        let encoded = encoded.into_iter().map(move |bytes| {
            let reach = match reach {
                Reach::Pieces(least) => {
                    Reach::Pieces(least.max(LEAST_ENCODED_PIECE_BYTES) * bytes.len() / value.len())
                }
                _ => Reach::Anywhere,
            };
            let telling = match reach {
                Reach::Pieces(_) => bytes.len() * shared_bytes / value.len()..bytes.len(),
                _ => 0..0,
            };
            Self { bytes, reach, source, is_encoded: true, may_wrap: true, telling }
        });
        let may_wrap = value.len() >= 16
            || value.len() >= 8 && !matches!(reach, Reach::Word | Reach::Labelled);
        let plain = escaped.into_iter().chain([value.to_vec()]);
        encoded.chain(plain.map(move |bytes| Self {
            telling: telling_part(&bytes, reach),
            bytes,
            reach,
            source,
            is_encoded: false,
            may_wrap,
        }))
    }

    /// For each anchor, the offsets that it may have, best first.
    pub fn anchor_places(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        let end = self.bytes.len() - ANCHOR_BYTES + 1;
        // Two anchors in whatever counts as a match, since a line break may cut one.
        let (step, count) = match self.reach {
            Reach::Pieces(least) => ((least - ANCHOR_BYTES) / 2, usize::MAX),
            _ => (ANCHOR_BYTES.min(end - 1).max(1), 1 + usize::from(self.may_wrap)),
        };
        let width = if count == usize::MAX { step } else { 64 };
        (0..end).step_by(step).take(count).map(move |start| start..end.min(start + width))
    }

    /// Grows an anchor into the longest stretch that `text` and this needle share.
    pub fn grow(&self, offset: usize, text: &[u8], at: usize) -> Growth {
        let (ahead, matched_ahead, is_open) =
            self.follow(self.bytes[offset..].iter(), text[at..].iter());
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
            while self.may_wrap
                && needle.next_if(|(_, own)| *own != byte && b"\r\n".contains(own)).is_some()
            {
                has_break = true;
            }
            if let Some((own_index, _)) =
                needle.next_if(|(_, own)| *own == byte && (gap == 0 || has_break))
            {
                has_break = b"\r\n".contains(byte);
                gap = 0;
                if !has_break {
                    agreed = (index + 1, own_index + 1);
                } else if needle.peek().is_none() {
                    return (index + 1, own_index + 1, false);
                }
            } else if self.may_wrap
                && needle.peek().is_some()
                && is_gap(*byte)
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

    /// Whether a stretch is enough of the secret, in a place where it counts.
    pub fn counts(&self, growth: &Growth, text: &[u8]) -> bool {
        let (before, after) = (&text[..growth.range.start], text.get(growth.range.end));
        match self.reach {
            _ if growth.part.len() < self.bytes.len() => self.counts_in_part(growth, text),
            Reach::Pieces(_) | Reach::Anywhere => true,
            Reach::Word => stands_alone(before, after),
            Reach::Labelled => stands_alone(before, after) && is_labelled(before, after),
        }
    }

    fn counts_in_part(&self, growth: &Growth, text: &[u8]) -> bool {
        let (part, after) = (&growth.part, &text[growth.range.end..]);
        let telling =
            part.end.min(self.telling.end).saturating_sub(part.start.max(self.telling.start));
        let is_cut_short = || {
            let is_marked =
                ["...", "…", "***"].iter().any(|mark| after.starts_with(mark.as_bytes()));
            let stops = !after.first().is_some_and(u8::is_ascii_alphanumeric);
            part.start == 0 && (is_marked || stops && part.len() >= 12 && !self.is_wordlike(part))
        };
        match self.reach {
            _ if telling < LEAST_TELLING_BYTES => false,
            Reach::Pieces(least) if part.len() >= least => {
                looks::variety(&self.bytes[part.clone()]) >= 5
            }
            Reach::Pieces(_) | Reach::Anywhere => !self.is_encoded && is_cut_short(),
            Reach::Word | Reach::Labelled => false,
        }
    }

    fn is_wordlike(&self, part: &Range<usize>) -> bool {
        str::from_utf8(&self.bytes[part.clone()]).is_ok_and(looks::is_wordlike)
    }
}

fn telling_part(value: &[u8], reach: Reach) -> Range<usize> {
    match (reach, str::from_utf8(value)) {
        (Reach::Pieces(_), Ok(text)) => looks::generated_part(text),
        _ => 0..value.len(),
    }
}

/// White space, and the bytes of the lines that tables are drawn with.
fn is_gap(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n' | b' ' | b'\t' | b'|' | 0xe2 | 0x80..=0xbf)
}

/// What a needle and a text share.
pub struct Growth {
    /// In the text.
    pub range: Range<usize>,
    /// In the needle.
    pub part: Range<usize>,
    /// Whether the text ran out first.
    pub is_open: bool,
}

fn stands_alone(before: &[u8], after: Option<&u8>) -> bool {
    let starts_word = match before {
        // An escape, or MySQL's `-pPASSWORD`.
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b' ', b'-', b'p'] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    };
    starts_word && !after.is_some_and(u8::is_ascii_alphanumeric)
}

fn is_labelled(before: &[u8], after: Option<&u8>) -> bool {
    let near = String::from_utf8_lossy(&before[before.len().saturating_sub(64)..]);
    let label = near.trim_end_matches(['=', ':', '>', ' ', '\t', '"', '\'', '\\']);
    let name =
        label.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
    near.ends_with(':') && after == Some(&b'@')
        || near.ends_with(" -p")
        || label.len() < near.len() && names::hint(name) == Hint::Secret
}
