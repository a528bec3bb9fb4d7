//! The fields that a word expands to.

use crate::shell::arguments::Form;
use crate::shell::glob;

/// The fields that a word has given so far, as patterns.
#[derive(Default)]
pub struct Fields {
    pub done: Vec<String>,
    pub current: String,
    /// Whether `current` is a field even while empty, as after `""`.
    pub is_begun: bool,
    /// `$IFS`, where results are split.
    pub separators: Option<String>,
    pub form: Form,
}

impl Fields {
    /// Adds the result of an expansion.
    pub fn push(&mut self, text: &str, is_quoted: bool) {
        let Some(separators) = self.separators.clone().filter(|_| !is_quoted) else {
            self.is_begun |= is_quoted;
            return glob::push_literal(&mut self.current, text, is_quoted);
        };
        for (position, part) in text.split(|character| separators.contains(character)).enumerate() {
            if position > 0 {
                self.end_field();
            }
            glob::push_literal(&mut self.current, part, false);
        }
    }

    /// All that was added, where nothing is split.
    pub fn into_pattern(self) -> String {
        self.current
    }

    /// Ends the field, as between the elements of `"$@"`.
    pub fn end_field(&mut self) {
        if self.separators.is_none() {
            self.current.push(' ');
        } else if std::mem::take(&mut self.is_begun) || !self.current.is_empty() {
            self.done.push(std::mem::take(&mut self.current));
        }
    }
}
