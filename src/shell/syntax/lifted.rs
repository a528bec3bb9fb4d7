//! The parts of a command that the tokenizer takes out before the grammar sees it.

use std::ops::Range;
use std::rc::Rc;

use crate::shell::marks::LIFTED;

/// The name of the simple command that stands for `[[ ... ]]`.
pub const EXTENDED_TEST: &str = "'[['";

/// In zsh, the operator that follows `[[ ... ]]` and `(( ... ))`, since a command may too.
pub const END_OF_TEST: &str = "]]";

/// What a `$(` [`LIFTED`] number `)` in a word stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lifted {
    Command(Range<usize>),
    /// The range includes the backquotes.
    Backquoted(Range<usize>),
    /// `<(...)`, or `>(...)` if `writes`.
    Process {
        body: Range<usize>,
        writes: bool,
    },
    /// With its own substitutions lifted.
    Arithmetic(String),
    /// A heredoc's body, with its substitutions lifted if it `expands`.
    Document {
        text: Rc<str>,
        expands: bool,
        body: Range<usize>,
    },
}

/// The numbers of the substitutions that were lifted out of a word.
pub fn lifted_in(word: &str) -> impl Iterator<Item = usize> {
    word.split(LIFTED).skip(1).filter_map(|rest| rest.split(')').next()?.parse().ok())
}

/// Whether a word is one substitution and nothing else.
pub fn is_lifted(word: &str) -> bool {
    let inner = word.strip_prefix("$(").and_then(|rest| rest.strip_suffix(')'));
    inner
        .and_then(|inner| inner.strip_prefix(LIFTED))
        .is_some_and(|number| number.parse::<usize>().is_ok())
}
