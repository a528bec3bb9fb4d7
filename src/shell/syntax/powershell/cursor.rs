//! A position in PowerShell text.

use crate::shell::error::{DEEPEST_NESTING, Error, Result};
use crate::shell::quoting::{DOUBLE_QUOTES, SINGLE_QUOTES};
use crate::shell::rewrite::Span;

pub const NOT_CLOSED: Error = Error::Syntax("a quote or bracket is not closed");

pub struct Cursor<'a> {
    pub rest: &'a str,
    depth: usize,
    source: Option<usize>,
    length: usize,
}

pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether a character ends a command's name or argument.
pub fn ends_word(character: char) -> bool {
    character.is_whitespace() || ";|&(){},<>".contains(character)
}

pub fn is_quote(character: char) -> bool {
    SINGLE_QUOTES.contains(&character) || DOUBLE_QUOTES.contains(&character)
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, source: Option<usize>) -> Self {
        Self { rest: text, depth: 0, source, length: text.len() }
    }

    /// The text that has been taken since `earlier` was the rest.
    pub fn taken_since(&self, earlier: &'a str) -> &'a str {
        &earlier[..earlier.len() - self.rest.len()]
    }

    /// The place of that text, if it can be edited.
    pub fn span_since(&self, earlier: &str) -> Option<Span> {
        let (start, end) = (self.length - earlier.len(), self.length - self.rest.len());
        Some(Span { source: self.source?, start, end })
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        if self.depth > DEEPEST_NESTING {
            return Err(Error::TooDeep);
        }
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub fn take_character(&mut self) -> Option<char> {
        let first = self.peek()?;
        self.rest = &self.rest[first.len_utf8()..];
        Some(first)
    }

    pub fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn take_one_of(&mut self, characters: &[char]) -> bool {
        self.rest.strip_prefix(characters).map(|rest| self.rest = rest).is_some()
    }

    pub fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|character| !belongs(character)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    /// The text up to `closing`, which is taken too.
    pub fn take_through(&mut self, closing: &str) -> Result<&'a str> {
        let (taken, rest) = self.rest.split_once(closing).ok_or(NOT_CLOSED)?;
        self.rest = rest;
        Ok(taken)
    }

    /// The next command name or keyword, in lower case. It is not taken.
    pub fn peek_word(&self) -> String {
        let end = self.rest.find(|c| ends_word(c) || c == '[').unwrap_or(self.rest.len());
        self.rest[..end].to_lowercase()
    }

    pub fn skip_word(&mut self) {
        self.take_while(|c| !ends_word(c) && c != '[');
    }

    /// Skips spaces, comments and line continuations, but no line's end.
    pub fn skip_blanks(&mut self) {
        loop {
            self.take_while(|c| c.is_whitespace() && c != '\n');
            if self.take("<#") {
                self.rest = self.rest.split_once("#>").map_or("", |(_, rest)| rest);
            } else if self.take("#") {
                self.take_while(|c| c != '\n');
            } else if !self.take("`\n") && !self.take("`\r\n") {
                return;
            }
        }
    }

    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.take("\n") {
            self.skip_blanks();
        }
    }
}
