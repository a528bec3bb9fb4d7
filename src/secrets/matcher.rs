//! Finds secrets in bytes.
//!
//! An automaton would take longer to build than a whole hook call may. Instead, a few four-byte
//! anchors of each spelling go into a hash table, and a hit is grown in both directions. Growing
//! also steps over line breaks, and finds pieces of a secret that was cut short.

use super::looks;
use super::needle::{ANCHOR_BYTES, Needle, gram_at};
use super::secret::{LEAST_BYTES, Reach};
use super::span::{Cut, Evidence, Found};

/// A longer value is searched for in parts, so that a stream never holds back much.
const MOST_VALUE_BYTES: usize = 8192;
/// How many anchors may share a bucket. A thousand keys that start alike are told apart further on.
const MOST_IN_BUCKET: usize = 16;
/// A near miss of this length is not tried again from each of its anchors.
const LONG_MISS_BYTES: usize = 64;

struct Anchor {
    gram: u32,
    needle: u32,
    offset: u32,
    /// One more than the index of the next anchor in its bucket, or zero.
    next: u32,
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

#[inline(always)]
fn hash(gram: u32) -> usize {
    (u64::from(gram).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize
}

impl Matcher {
    /// Takes each secret's value, its reach, and the number to report it by.
    pub fn new<'a>(
        secrets: impl IntoIterator<Item = (&'a [u8], Reach, usize)>,
        tuning: Tuning,
    ) -> Self {
        let mut needles = Vec::new();
        for (value, reach, source) in
            secrets.into_iter().filter(|(value, ..)| value.len() >= LEAST_BYTES)
        {
            let part_bytes = value.len().div_ceil(value.len().div_ceil(MOST_VALUE_BYTES));
            // A long stretch of a few bytes is filler, and would match itself at every offset.
            let parts = value
                .chunks(part_bytes)
                .filter(|part| part.len() < 1024 || looks::variety(part) >= 10);
            needles.extend(parts.flat_map(|part| Needle::spellings_of(part, reach, source)));
        }
        let count: usize = needles.iter().map(|needle| needle.anchor_places().len()).sum();
        let mut matcher = Self {
            needles: Vec::new(),
            anchors: Vec::with_capacity(count),
            filter: vec![
                false;
                (count * tuning as usize).next_power_of_two().clamp(1 << 12, 1 << 22)
            ],
            buckets: vec![0; count.next_power_of_two()],
        };
        needles.iter().zip(0..).for_each(|(needle, index)| matcher.anchor(needle, index));
        Self { needles, ..matcher }
    }

    fn anchor(&mut self, needle: &Needle, index: u32) {
        let count_before = self.anchors.len();
        for mut place in needle.anchor_places() {
            let has_room = |gram| self.bucket(gram).nth(MOST_IN_BUCKET).is_none();
            // `AAAA` and `0000` would hit at every byte of some outputs.
            let is_good = |gram: u32| gram != gram.rotate_left(8) && has_room(gram);
            if let Some(offset) = place.find(|at| is_good(gram_at(&needle.bytes, *at))) {
                self.insert(gram_at(&needle.bytes, offset), index, offset);
            }
        }
        if self.anchors.len() == count_before {
            let last = needle.bytes.len() - ANCHOR_BYTES;
            self.insert(gram_at(&needle.bytes, last), index, last);
        }
    }

    fn insert(&mut self, gram: u32, needle: u32, offset: usize) {
        let (slot, bucket) =
            (hash(gram) & (self.filter.len() - 1), hash(gram) & (self.buckets.len() - 1));
        self.filter[slot] = true;
        let next = std::mem::replace(&mut self.buckets[bucket], self.anchors.len() as u32 + 1);
        self.anchors.push(Anchor { gram, needle, offset: offset as u32, next });
    }

    /// The anchors of this gram, among others.
    fn bucket(&self, gram: u32) -> impl Iterator<Item = &Anchor> {
        let numbered = |number: u32| self.anchors.get((number as usize).checked_sub(1)?);
        let first = self.buckets[hash(gram) & (self.buckets.len() - 1)];
        std::iter::successors(numbered(first), move |anchor| numbered(anchor.next))
    }

    /// Whether `text` ends with the start of a secret that is too short to hold an anchor.
    pub fn ends_with_a_start(&self, text: &[u8]) -> bool {
        let mut plain = self.needles.iter().filter(|needle| !needle.is_encoded);
        plain.any(|needle| (1..ANCHOR_BYTES).any(|length| text.ends_with(&needle.bytes[..length])))
    }

    /// Adds the values in `text` to `found`, in no order.
    pub fn find(&self, text: &[u8], found: &mut Found) {
        const BLOCK: usize = 16;
        if self.needles.is_empty() {
            return;
        }
        let mut search = Scanning { matcher: self, text, found, grown: Vec::new() };
        let filter_mask = self.filter.len() - 1;
        let filter = &self.filter[..=filter_mask];

        let mut start = 0;
        while let Some(block) = text[start..].first_chunk::<{ BLOCK + ANCHOR_BYTES - 1 }>() {
            // No branch for each byte, and unrolled by hand, since a build for size unrolls
            // nothing: this loop sets the speed of a stream.
            macro_rules! hits_at {
                ($($at:literal)*) => {{
                    let mut hits = 0u32;
                    $(
                        let slot = hash(gram_at(block, $at)) & filter_mask;
                        hits = hits * 2 + u32::from(filter[slot]);
                    )*
                    hits
                }};
            }
            let mut hits = hits_at!(15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0);
            while hits != 0 {
                search.try_at(start + hits.trailing_zeros() as usize);
                hits &= hits - 1;
            }
            start += BLOCK;
        }
        let last_starts = start..text.len().saturating_sub(ANCHOR_BYTES - 1);
        last_starts.for_each(|at| search.try_at(at));
    }
}

struct Scanning<'a> {
    matcher: &'a Matcher,
    text: &'a [u8],
    found: &'a mut Found,
    /// The needles whose match we are inside, and where it ends, so that each grows only once.
    grown: Vec<(u32, usize)>,
}

impl Scanning<'_> {
    fn try_at(&mut self, at: usize) {
        let (matcher, gram) = (self.matcher, gram_at(self.text, at));
        for anchor in matcher.bucket(gram).filter(|anchor| anchor.gram == gram) {
            self.grown.retain(|(_, end)| at + ANCHOR_BYTES <= *end);
            if self.grown.iter().any(|(needle, _)| *needle == anchor.needle) {
                continue;
            }
            let needle = &matcher.needles[anchor.needle as usize];
            let growth = needle.grow(anchor.offset as usize, self.text, at);
            let touches_end = growth.range.end == self.text.len();
            if growth.is_open
                || touches_end && matches!(needle.reach, Reach::Word | Reach::Labelled)
            {
                let is_evident = growth.is_open && touches_end && growth.part.start == 0;
                let cut = if is_evident { Cut::Evident } else { Cut::Possible };
                self.found.leave_open(growth.range.start, cut);
            }
            let counts = needle.counts(&growth, self.text);
            if counts || growth.range.len() >= LONG_MISS_BYTES {
                self.grown.push((anchor.needle, growth.range.end));
            }
            if counts {
                self.found.add(growth.range, Evidence::Known(needle.source));
            }
        }
    }
}
