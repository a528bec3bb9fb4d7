//! The fields that a word expands to.

use crate::shell::arguments::Form;
use crate::shell::error::{Error, LONGEST_TEXT, MOST_WORDS, Result};
use crate::shell::glob;

/// The fields that a word has given so far, as patterns. By default nothing is split.
#[derive(Default)]
pub struct Fields {
    done: Vec<String>,
    current: String,
    /// Whether `current` is a field even while empty, as after `""`.
    is_begun: bool,
    /// `$IFS`, where results are split.
    separators: Option<String>,
    pub form: Form,
}

impl Fields {
    pub fn split_at(separators: String) -> Self {
        Self { separators: Some(separators), ..Self::default() }
    }

    pub fn splits(&self) -> bool {
        self.separators.is_some()
    }

    /// Adds the result of an expansion. Unless it is quoted, it is split and globbed.
    pub fn push(&mut self, text: &str, is_quoted: bool) {
        if is_quoted {
            self.is_begun = true;
            glob::push_literal(&mut self.current, text, true);
        } else {
            self.push_parts(text, false);
        }
    }

    /// Adds a result that is split but not globbed.
    pub fn push_split(&mut self, text: &str) {
        self.push_parts(text, true);
    }

    fn push_parts(&mut self, text: &str, is_literal: bool) {
        let separators = self.separators.clone().unwrap_or_default();
        for (position, part) in text.split(|character| separators.contains(character)).enumerate() {
            if position > 0 {
                self.end_field();
            }
            glob::push_literal(&mut self.current, part, is_literal);
        }
    }

    /// Adds text whose wildcards and braces count.
    pub fn push_pattern(&mut self, pattern: &str) {
        self.current.push_str(pattern);
    }

    /// Adds several words, each of which gets all the text around it.
    pub fn push_choices(&mut self, words: &[String]) {
        for (position, word) in words.iter().enumerate() {
            self.push_pattern(if position == 0 { "{" } else { "," });
            self.push(word, true);
        }
        self.push_pattern("}");
    }

    /// Ends the field, as between the elements of `"$@"`.
    pub fn end_field(&mut self) {
        if !self.splits() {
            self.current.push(' ');
        } else if std::mem::take(&mut self.is_begun) || !self.current.is_empty() {
            self.done.push(std::mem::take(&mut self.current));
        }
    }

    pub fn check_size(&self) -> Result<()> {
        if self.current.len() > LONGEST_TEXT || self.done.len() > MOST_WORDS {
            return Err(Error::TooMany("bytes in one word"));
        }
        Ok(())
    }

    /// All that was added, where nothing is split.
    pub fn into_pattern(self) -> String {
        self.current
    }

    /// All that was added, where nothing is split, as plain text.
    pub fn into_text(self) -> String {
        glob::without_escapes(&self.current)
    }

    pub fn into_patterns(mut self) -> Vec<String> {
        self.end_field();
        self.done
    }
}
