//! What a search of a text finds.

use std::cmp::Reverse;
use std::ops::Range;

use super::issuers::Issued;

/// How much text before an anchor can belong to its match, and before a match can decide whether
/// it counts. A stream holds back this much, and remembers as much again.
pub const CONTEXT_BYTES: usize = 256;

/// Why a stretch of text is a secret, from the most telling reason to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// It is the known value with this number.
    Known(usize),
    Token(Issued),
    /// Another shape, in the words of its marker.
    Shape(&'static str),
}

impl Evidence {
    fn rank(self) -> usize {
        match self {
            Self::Known(_) => 0,
            Self::Token(_) => 1,
            Self::Shape(_) => 2,
        }
    }
}

/// A stretch of text to replace.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Span {
    pub range: Range<usize>,
    pub evidence: Evidence,
}

/// How likely it is that a text was cut in the middle of a secret.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cut {
    #[default]
    Unlikely,
    Possible,
    /// It stops in the middle of a line, and of a secret that it has from its start.
    Evident,
}

#[derive(Default)]
pub struct Found {
    /// After [`Self::merge`], in order and not overlapping.
    pub spans: Vec<Span>,
    /// Where the first match starts that more text could lengthen, complete or undo.
    pub open_from: Option<usize>,
    pub cut: Cut,
}

impl Found {
    pub fn add(&mut self, range: Range<usize>, evidence: Evidence) {
        self.spans.push(Span { range, evidence });
    }

    pub fn leave_open(&mut self, from: usize, cut: Cut) {
        self.open_from = Some(self.open_from.map_or(from, |earlier| earlier.min(from)));
        self.cut = self.cut.max(cut);
    }

    /// Joins overlapping spans, under the best evidence, and of that the first and longest.
    pub fn merge(&mut self) {
        self.spans.sort_by_key(|Span { range, evidence }| {
            let number = if let Evidence::Known(number) = evidence { *number } else { usize::MAX };
            (range.start, Reverse(range.end), number)
        });
        self.spans.dedup_by(|later, earlier| {
            let overlaps = later.range.start < earlier.range.end;
            if overlaps {
                earlier.range.end = earlier.range.end.max(later.range.end);
                if later.evidence.rank() < earlier.evidence.rank() {
                    earlier.evidence = later.evidence;
                }
            }
            overlaps
        });
    }
}
