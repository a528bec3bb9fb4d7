//! A position in a command line, with the tokens and open blocks so far.

use std::sync::Arc;

use brush_parser::{SourcePosition, SourceSpan, Token};

use super::lifted::Lifted;
use crate::shell::error::{DEEPEST_NESTING, Error, Result};

/// The grammar reads each `case` branch twice, so these count several times towards the limit.
const CASE_WEIGHT: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Open {
    Parenthesis,
    Array,
    Case,
    /// Between `in` or `;;` and the `)` that ends a pattern.
    Pattern,
    Block,
}

pub struct PendingDocument {
    pub number: usize,
    pub delimiter: String,
    pub strips_tabs: bool,
    pub expands: bool,
}

pub struct Scanner<'a> {
    pub text: &'a str,
    pub at: usize,
    pub depth: usize,
    pub lifted: Vec<Lifted>,
    pub is_zsh: bool,
    /// Whether the names of a zsh loop are being read, which its words may follow in parentheses.
    pub in_loop_head: bool,
    pub tokens: Vec<Token>,
    pub open: Vec<Open>,
    pub documents: Vec<PendingDocument>,
    pub starts_command: bool,
    pub in_substitution: bool,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, at: usize, depth: usize, is_zsh: bool) -> Self {
        let (lifted, tokens, open, documents) = Default::default();
        Self {
            text,
            at,
            depth,
            lifted,
            tokens,
            open,
            documents,
            is_zsh,
            in_loop_head: false,
            starts_command: true,
            in_substitution: false,
        }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn deepen(&mut self, levels: usize) -> Result<()> {
        self.depth += levels;
        if self.depth > DEEPEST_NESTING { Err(Error::TooDeep) } else { Ok(()) }
    }

    pub fn enter(&mut self, open: Open) -> Result<()> {
        self.open.push(open);
        self.deepen(if open == Open::Case { CASE_WEIGHT } else { 1 })
    }

    pub fn leave(&mut self) {
        self.depth -=
            self.open.pop().map_or(0, |open| if open == Open::Case { CASE_WEIGHT } else { 1 });
    }

    pub fn last_is(&self, text: &str) -> bool {
        self.tokens.last().is_some_and(|token| token.to_str() == text)
    }

    pub fn push_word(&mut self, word: String, start: usize) {
        self.tokens.push(Token::Word(word, span(start, self.at)));
    }

    pub fn push_operator(&mut self, operator: &str, start: usize) {
        self.tokens.push(Token::Operator(operator.to_owned(), span(start, self.at)));
    }
}

/// The length of zsh's pattern for a number, such as `<1-9>` or `<->`, if one starts the text.
pub fn number_range(text: &str) -> Option<usize> {
    let is_digit = |c: char| c.is_ascii_digit();
    let upper = text.strip_prefix('<')?.trim_start_matches(is_digit).strip_prefix('-')?;
    Some(text.len() - upper.trim_start_matches(is_digit).strip_prefix('>')?.len())
}

/// In bytes, which is all that the grammar compares and all that rewriting needs.
fn span(start: usize, end: usize) -> SourceSpan {
    let position = |index| Arc::new(SourcePosition { index, line: 1, column: index });
    SourceSpan { start: position(start), end: position(end) }
}
