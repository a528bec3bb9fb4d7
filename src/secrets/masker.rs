//! Finds known values and shapes in a text, and replaces them.

use std::ops::Range;
use std::path::Path;

use super::formats::Document;
use super::matcher::{Matcher, Tuning};
use super::pick::{self, Judging};
use super::source::{Origin, Source};

/// What a program's output is taken for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OutputKind {
    /// Known values and shapes are masked.
    #[default]
    Text,
    /// So is each value whose name says that it is a secret, as in a `[mask]` file.
    Settings,
}

/// A stretch of text that is a secret.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Occurrence {
    pub range: Range<usize>,
    pub source: Source,
}

/// Secrets and their markers, which threads can share.
pub struct Masker {
    pub(super) matcher: Matcher,
    pub(super) sources: Vec<Source>,
}

impl Masker {
    /// Every secret in `text`, in order and not overlapping.
    pub fn find(&self, text: &[u8]) -> Vec<Occurrence> {
        let spans = self.matcher.find(text).spans.into_iter();
        spans
            .map(|span| Occurrence { range: span.range, source: self.sources[span.source].clone() })
            .collect()
    }

    pub(super) fn replace(
        &self,
        text: &str,
        kind: OutputKind,
        used: &mut Vec<Source>,
    ) -> Option<String> {
        let mut found = self.find(text.as_bytes());
        if kind == OutputKind::Settings {
            let path = Path::new("");
            let secrets =
                pick::find(path, text, &Document::parse(path, text), Judging::NamesAndShapes);
            let values = secrets.iter().map(|secret| (&secret.value[..], secret.reach, 0));
            for span in Matcher::new(values, Tuning::QuickBuild).find(text.as_bytes()).spans {
                found.push(Occurrence {
                    range: span.range,
                    source: Source::new(Origin::Output, None, b""),
                });
            }
            found.sort_by_key(|occurrence| occurrence.range.start);
        }
        if found.is_empty() {
            return None;
        }
        let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
        for Occurrence { range, source } in found {
            // A piece of a secret may start or end inside a character.
            masked.push_str(&text[copied..text.floor_char_boundary(range.start).max(copied)]);
            masked.push_str(&source.marker());
            copied = text.ceil_char_boundary(range.end).max(copied);
            if !used.contains(&source) {
                used.push(source);
            }
        }
        Some(masked + &text[copied..])
    }
}
