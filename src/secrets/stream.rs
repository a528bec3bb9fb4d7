//! Masks output that arrives in chunks.

use std::time::Duration;

use super::masker::{Masker, OutputKind, named_in, search};
use super::span::{CONTEXT_BYTES, Cut, Found};

/// How long a tail that only might start a secret waits for the rest.
const PATIENCE: Duration = Duration::from_millis(150);
/// Settings are judged when they pause or end, or else in parts of this size.
const MOST_SETTINGS_BYTES: usize = 8 << 20;
/// How much of the settings that were passed on is judged again with what follows them.
const SETTINGS_CONTEXT_BYTES: usize = 64 << 10;

/// One stream's state. However the input is cut into chunks, the output is the same, unless
/// [`Stream::release`] is called in the middle of a secret.
pub struct Stream<'a> {
    masker: &'a Masker,
    kind: OutputKind,
    /// Some input that was passed on, for context, and then the input that is held back.
    window: Vec<u8>,
    passed: usize,
    /// Whether the last thing passed on was a marker, which a match that goes on can share.
    ends_in_marker: bool,
    patience: Option<Duration>,
}

impl Masker {
    /// Starts masking one stream of bytes.
    pub fn stream(&self) -> Stream<'_> {
        self.stream_of(OutputKind::Text)
    }

    pub fn stream_of(&self, kind: OutputKind) -> Stream<'_> {
        let window = Vec::new();
        Stream { masker: self, kind, window, passed: 0, ends_in_marker: false, patience: None }
    }
}

impl Stream<'_> {
    /// Takes a chunk, and appends to `output` all that is sure.
    pub fn push(&mut self, chunk: &[u8], output: &mut Vec<u8>) {
        self.window.extend_from_slice(chunk);
        if self.kind == OutputKind::Settings && self.window.len() < MOST_SETTINGS_BYTES {
            // A name may come many lines after its value.
            self.patience = Some(PATIENCE);
            return;
        }
        let found = self.search();
        // The matcher sees a secret only once one of its anchors has arrived.
        let unseen_from = self.window.len().saturating_sub(CONTEXT_BYTES);
        let sure_until = found.open_from.unwrap_or(usize::MAX).min(unseen_from);
        self.pass_on(&found, sure_until, output);
        self.patience = match found.cut {
            Cut::Evident => None,
            Cut::Unlikely if !self.masker.matcher.ends_with_a_start(&self.window) => {
                Some(Duration::ZERO)
            }
            _ => Some(PATIENCE),
        };
        self.forget_before(sure_until);
    }

    /// How long to wait for more input before calling [`Stream::release`]. None means for ever:
    /// either nothing is held back, or it is plainly the start of a secret.
    pub fn patience(&self) -> Option<Duration> {
        self.patience
    }

    /// Appends what is held back. If that proves to start a secret, the rest is still masked.
    pub fn release(&mut self, output: &mut Vec<u8>) {
        let found = self.search();
        self.pass_on(&found, self.window.len(), output);
        self.patience = None;
        if self.kind == OutputKind::Settings {
            self.forget_before(self.window.len());
        }
    }

    fn search(&self) -> Found {
        let named = (self.kind == OutputKind::Settings).then(|| named_in(&self.window));
        search(&self.window, [&self.masker.matcher].into_iter().chain(&named))
    }

    fn forget_before(&mut self, sure_until: usize) {
        let forgotten = sure_until.saturating_sub(match self.kind {
            OutputKind::Text => CONTEXT_BYTES,
            OutputKind::Settings => SETTINGS_CONTEXT_BYTES,
        });
        self.window.drain(..forgotten);
        self.passed -= forgotten;
    }

    fn pass_on(&mut self, found: &Found, until: usize, output: &mut Vec<u8>) {
        for span in found.spans.iter().take_while(|span| span.range.start < until) {
            if span.range.end > self.passed {
                if span.range.start >= self.passed || !self.ends_in_marker {
                    output.extend_from_slice(
                        &self.window[self.passed..span.range.start.max(self.passed)],
                    );
                    output.extend_from_slice(self.masker.source(span.evidence).marker().as_bytes());
                }
                (self.passed, self.ends_in_marker) = (span.range.end, true);
            }
        }
        if until > self.passed {
            output.extend_from_slice(&self.window[self.passed..until]);
            (self.passed, self.ends_in_marker) = (until, false);
        }
    }
}
