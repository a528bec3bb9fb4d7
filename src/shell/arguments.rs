//! A program's arguments.

use super::marks;
use super::rewrite::Span;

/// One argument, after expansion.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Arg {
    pub text: String,
    /// The word that gave it, if that stands in text which can be edited.
    pub word: Option<Span>,
    pub form: Form,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    /// The word has only quoting.
    #[default]
    Literal,
    /// It has variables or braces.
    Expanded,
    /// It is one match of a glob.
    Globbed,
    /// It came from another command's output.
    Listed,
}

impl Arg {
    pub fn new(text: impl Into<String>, form: Form) -> Self {
        Self { text: text.into(), word: None, form }
    }

    /// A part of this argument, such as an option's value.
    pub fn part(&self, text: &str) -> Self {
        Self::new(text, self.form)
    }

    pub fn is_known(&self) -> bool {
        !marks::has_marks(&self.text)
    }
}
