//! Places in a command's text, and edits to them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::quoting::{for_powershell, for_select_string, quote};

/// A word's bytes in one of the [`Sources`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub source: usize,
    pub start: usize,
    pub end: usize,
}

/// How a text came to be run by the command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Root,
    /// It is the value of a word that expands nothing, as in `bash -c '...'`.
    Word(Span),
    Backquotes(Span),
    /// It is the body of a heredoc that expands nothing.
    Document(Span),
    /// It was put together while the command ran, so it cannot be edited.
    Computed,
}

/// The command itself, then each text that it hands to a shell.
#[derive(Debug, Default)]
pub struct Sources {
    texts: Vec<(Rc<str>, Origin)>,
    /// Set if the command itself is PowerShell's: where each `Select-String` in it ends.
    select_strings: Option<Vec<usize>>,
}

/// Words to insert and replace. A place that a loop reaches many times gets each word once.
#[derive(Debug, Default)]
pub struct Edits(BTreeMap<Span, Vec<String>>);

impl Edits {
    pub fn insert_after(&mut self, word: Span, inserted: impl IntoIterator<Item = String>) {
        let words = self.0.entry(Span { start: word.end, ..word }).or_default();
        for word in inserted {
            if !words.contains(&word) {
                words.push(word);
            }
        }
    }

    pub fn replace(&mut self, word: Span, replacement: Vec<String>) {
        self.0.insert(word, replacement);
    }

    pub fn is_empty(&self) -> bool {
        self.0.values().all(Vec::is_empty)
    }
}

impl Sources {
    pub(super) fn add(&mut self, text: Rc<str>, origin: Origin) -> usize {
        let has_place = !matches!(origin, Origin::Root | Origin::Computed);
        if has_place && let Some(known) = self.texts.iter().rposition(|(_, known)| *known == origin)
        {
            return known;
        }
        self.texts.push((text, origin));
        self.texts.len() - 1
    }

    pub(super) fn add_powershell(&mut self, command: Rc<str>) -> usize {
        self.select_strings = Some(Vec::new());
        self.add(command, Origin::Root)
    }

    /// Says that grep's exclusions after this word are meant for `Select-String`.
    pub(super) fn note_select_string(&mut self, last_word: Span) {
        if let Some(ends) = self.select_strings.as_mut().filter(|it| !it.contains(&last_word.end)) {
            ends.push(last_word.end);
        }
    }

    /// Words that are quoted for a POSIX shell, as the text at `place` needs them.
    fn spelled(&self, place: Span, words: &[String]) -> String {
        let line = words.join(" ");
        match &self.select_strings {
            Some(ends) if place.source == 0 && ends.contains(&place.end) => {
                for_select_string(&line)
            }
            Some(_) if place.source == 0 => for_powershell(&line),
            _ => line,
        }
    }

    pub(super) fn is_editable(&self, source: usize) -> bool {
        self.texts[source].1 != Origin::Computed
    }

    /// The command with the edits made. Their words are already quoted.
    pub fn rewritten(&self, Edits(mut edits): Edits) -> String {
        // A source always comes after the one that it stands in.
        for (source, (text, origin)) in self.texts.iter().enumerate().rev() {
            let own = edits.split_off(&Span { source, start: 0, end: 0 });
            let (mut result, mut copied) = (String::new(), 0);
            for (span, words) in own.iter().filter(|(_, words)| !words.is_empty()) {
                result.push_str(&text[copied.min(span.start)..span.start]);
                result.push_str(if span.start == span.end { " " } else { "" });
                result.push_str(&self.spelled(*span, words));
                copied = copied.max(span.end);
            }
            result.push_str(&text[copied..]);
            let (place, text) = match *origin {
                Origin::Root => return result,
                _ if own.is_empty() => continue,
                Origin::Word(word) => (word, quote(&result)),
                Origin::Backquotes(word) => (word, format!("$( {result} )")),
                Origin::Document(body) => (body, result),
                Origin::Computed => continue,
            };
            edits.insert(place, vec![text]);
        }
        String::new()
    }
}
