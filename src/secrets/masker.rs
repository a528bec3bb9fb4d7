//! Finds known values and shapes in a text, and replaces them.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;

use super::files::is_shell_history;
use super::matcher::{Matcher, Tuning};
use super::pick;
use super::plain_text::PlainText;
use super::shapes::{find_keys, find_shapes};
use super::source::{Origin, Source};
use super::span::{Evidence, Found};

/// What a program's output is taken for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum OutputKind {
    /// Known values and shapes are masked.
    #[default]
    Text,
    /// So is each value whose name says that it is a secret, as in a `[mask]` file.
    Settings,
}

impl OutputKind {
    /// For a call that names these paths. A shell's history is judged when it is printed.
    pub fn of_files(paths: &[PathBuf]) -> Self {
        if paths.iter().any(|path| is_shell_history(path)) { Self::Settings } else { Self::Text }
    }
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

/// The number of every value that is known only from the output that holds it.
const NAMED_IN_OUTPUT: usize = usize::MAX;

/// The secrets that output gives away by their names, when it is read as a settings file.
pub(super) fn named_in(output: &[u8]) -> Matcher {
    let plain = PlainText::of(output);
    let text = String::from_utf8_lossy(plain.as_ref().map_or(output, |plain| &plain.bytes));
    let secrets = pick::find_in_output(&text);
    let values = secrets.iter().map(|secret| (&secret.value[..], secret.reach, NAMED_IN_OUTPUT));
    Matcher::new(values, Tuning::QuickBuild)
}

/// Every shape in `text`, and every value of the `matchers`.
pub(super) fn search<'a>(text: &[u8], matchers: impl IntoIterator<Item = &'a Matcher>) -> Found {
    search_for(find_shapes, text, matchers)
}

fn search_for<'a>(
    add_shapes: fn(&[u8], &mut Found),
    text: &[u8],
    matchers: impl IntoIterator<Item = &'a Matcher>,
) -> Found {
    let (mut found, plain) = (Found::default(), PlainText::of(text));
    let searched = plain.as_ref().map_or(text, |plain| &plain.bytes);
    matchers.into_iter().for_each(|matcher| matcher.find(searched, &mut found));
    add_shapes(searched, &mut found);
    if let Some(plain) = &plain {
        found.spans.iter_mut().for_each(|span| span.range = plain.original(&span.range));
        found.open_from = found.open_from.map(|from| plain.original_start(from));
    }
    found.merge();
    found
}

impl Masker {
    /// Every secret in `text`, in order and not overlapping.
    pub fn find(&self, text: &[u8]) -> Vec<Occurrence> {
        self.occurrences(search(text, [&self.matcher]))
    }

    /// As [`Self::find`], without the searches for strangers' passwords in URLs and headers.
    pub fn find_keys(&self, text: &[u8]) -> Vec<Occurrence> {
        self.occurrences(search_for(find_keys, text, [&self.matcher]))
    }

    fn occurrences(&self, found: Found) -> Vec<Occurrence> {
        (found.spans.into_iter())
            .map(|span| Occurrence {
                source: self.source(span.evidence).into_owned(),
                range: span.range,
            })
            .collect()
    }

    pub(super) fn source(&self, evidence: Evidence) -> Cow<'_, Source> {
        let (origin, issuer) = match evidence {
            Evidence::Known(NAMED_IN_OUTPUT) => (Origin::Output, None),
            Evidence::Known(number) => return Cow::Borrowed(&self.sources[number]),
            Evidence::Token(issued) => (Origin::Shape("token"), Some(issued)),
            Evidence::Shape(shape) => (Origin::Shape(shape), None),
        };
        Cow::Owned(Source { issuer, ..Source::new(origin, None, b"") })
    }

    /// Adds each source that it meets to `used`, once.
    pub(super) fn replace(
        &self,
        text: &str,
        kind: OutputKind,
        used: &mut Vec<Source>,
    ) -> Option<String> {
        let named = (kind == OutputKind::Settings).then(|| named_in(text.as_bytes()));
        let spans = search(text.as_bytes(), [&self.matcher].into_iter().chain(&named)).spans;
        if spans.is_empty() {
            return None;
        }
        let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
        let mut seen: rustc_hash::FxHashSet<Source> = used.iter().cloned().collect();
        for span in spans {
            let source = self.source(span.evidence);
            // A piece of a secret may start or end inside a character.
            masked.push_str(&text[copied..text.floor_char_boundary(span.range.start).max(copied)]);
            masked.push_str(&source.marker());
            copied = text.ceil_char_boundary(span.range.end);
            if !seen.contains(&source) {
                seen.insert(source.clone().into_owned());
                used.push(source.into_owned());
            }
        }
        Some(masked + &text[copied..])
    }
}
