//! Finds where a word ends, and lifts its substitutions out.

use super::lifted::Lifted;
use super::scanner::{Scanner, number_range};
use crate::shell::error::{Error, Result};
use crate::shell::marks::LIFTED;

/// Brush reads a parameter's operand again at each level, so these count several times.
const PARAMETER_WEIGHT: usize = 6;

/// What ends the text being copied.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Word,
    DoubleQuotes,
    Document,
    /// `${...}`.
    Parameter {
        is_quoted: bool,
    },
    /// Arithmetic or an extended glob, up to the closing bracket.
    Brackets(u8),
}

impl Scanner<'_> {
    /// The next word as typed, less line continuations and with substitutions lifted.
    pub fn word(&mut self) -> Result<String> {
        let mut word = String::new();
        self.copy(Within::Word, &mut word)?;
        Ok(word)
    }

    /// All the remaining text, as the body of a heredoc that expands.
    pub fn expanding_text(&mut self) -> Result<String> {
        let mut text = String::new();
        self.copy(Within::Document, &mut text)?;
        Ok(text)
    }

    /// Lifts arithmetic that starts after `opening` bytes. If it does not end in `))` it is a
    /// subshell after all, and nothing is consumed.
    pub fn arithmetic(&mut self, opening: usize) -> Result<Option<String>> {
        let before = (self.at, self.depth, self.lifted.len());
        self.at += opening;
        let mut expression = String::new();
        match self.copy(Within::Brackets(b')'), &mut expression) {
            Ok(()) if self.rest().starts_with("))") => {
                self.at += 2;
                return Ok(Some(self.lift(Lifted::Arithmetic(expression))));
            }
            Ok(()) | Err(Error::Syntax(_)) => {}
            Err(error) => return Err(error),
        }
        (self.at, self.depth) = (before.0, before.1);
        self.lifted.truncate(before.2);
        Ok(None)
    }

    pub fn lift(&mut self, lifted: Lifted) -> String {
        self.lifted.push(lifted);
        format!("$({LIFTED}{})", self.lifted.len() - 1)
    }

    /// Copies up to, but not including, whatever ends `within`.
    fn copy(&mut self, within: Within, out: &mut String) -> Result<()> {
        let weight = match within {
            Within::Word | Within::DoubleQuotes | Within::Document => 0,
            Within::Parameter { .. } => PARAMETER_WEIGHT,
            Within::Brackets(_) => 1,
        };
        self.deepen(weight)?;
        let is_quoted = matches!(
            within,
            Within::DoubleQuotes | Within::Document | Within::Parameter { is_quoted: true }
        );
        loop {
            let rest = self.rest().as_bytes();
            let is_special = |byte: &u8| match within {
                Within::Document => matches!(byte, b'\\' | b'$' | b'`'),
                _ => !byte.is_ascii_alphanumeric() && b" \t\n\\'\"$`()[]}<>|&;".contains(byte),
            };
            let plain = rest.iter().position(is_special).unwrap_or(rest.len());
            self.take(plain, out);
            match (&rest[plain..], within) {
                ([], Within::Word | Within::Document)
                | ([b'"', ..], Within::DoubleQuotes)
                | ([b'}', ..], Within::Parameter { .. }) => break,
                ([next, ..], Within::Brackets(closing)) if *next == closing => break,
                ([], _) => return Err(Error::Syntax("a quote or bracket is not closed")),
                ([b'\\'], Within::Word) => return Err(Error::Syntax("it ends in a backslash")),
                ([b'\\', b'\n', ..], _) => self.at += 2,
                ([b'\\', ..], _) => {
                    self.take(self.rest().chars().take(2).map(char::len_utf8).sum(), out)
                }
                ([b'`', ..], _) => self.backquoted(out)?,
                ([b'$', b'\'', ..], _) if !is_quoted => self.quoted_to(b'\'', 2, true, out)?,
                ([b'$', ..], _) => self.dollar(is_quoted, out)?,
                ([b'\'', ..], _) if !is_quoted => self.quoted_to(b'\'', 1, false, out)?,
                ([b'"', ..], _) => self.enclosed(1, Within::DoubleQuotes, out)?,
                ([direction @ (b'<' | b'>'), b'(', ..], Within::Word) => {
                    self.at += 2;
                    let body = self.at..self.skip_substitution()?;
                    out.push_str(&self.lift(Lifted::Process { body, writes: *direction == b'>' }));
                }
                ([b'(', ..], Within::Word) if self.is_zsh && out == "=" => {
                    self.at += 1;
                    let body = self.at..self.skip_substitution()?;
                    *out = self.lift(Lifted::Process { body, writes: false });
                }
                ([b'(', ..], Within::Word) if self.is_zsh && self.continues_zsh_word(out) => {
                    self.enclosed(1, Within::Brackets(b')'), out)?
                }
                ([b'<', ..], Within::Word)
                    if self.is_zsh && number_range(self.rest()).is_some() =>
                {
                    self.at += number_range(self.rest()).unwrap_or(1);
                    out.push_str("[0-9]##");
                }
                ([b'(', ..], Within::Brackets(_)) => {
                    self.enclosed(1, Within::Brackets(b')'), out)?
                }
                ([b'[', ..], Within::Brackets(b']')) => self.enclosed(1, within, out)?,
                ([b'(', ..], Within::Word) if out.ends_with(['?', '*', '+', '@', '!']) => {
                    self.enclosed(1, Within::Brackets(b')'), out)?;
                }
                ([next, ..], Within::Word) if b" \t\n()<>|&;".contains(next) => break,
                _ => self.take(1, out),
            }
        }
        self.depth -= weight;
        Ok(())
    }

    /// Whether a `(` belongs to the word so far, and not to a function, an array or a loop.
    fn continues_zsh_word(&self, word: &str) -> bool {
        let name = word.strip_suffix('=').map(|name| name.trim_end_matches('+'));
        let is_assignment =
            name.is_some_and(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'));
        word.is_empty() || !is_assignment && !self.in_loop_head && !self.rest().starts_with("()")
    }

    fn take(&mut self, length: usize, out: &mut String) {
        out.push_str(&self.rest()[..length]);
        self.at += length;
    }

    fn enclosed(&mut self, opening: usize, within: Within, out: &mut String) -> Result<()> {
        self.take(opening, out);
        self.copy(within, out)?;
        self.take(1, out);
        Ok(())
    }

    fn quoted_to(
        &mut self,
        closing: u8,
        opening: usize,
        has_escapes: bool,
        out: &mut String,
    ) -> Result<()> {
        let bytes = self.rest().as_bytes();
        let mut end = opening;
        loop {
            let escape = if has_escapes { b'\\' } else { closing };
            end += bytes
                .get(end..)
                .and_then(|rest| memchr::memchr2(closing, escape, rest))
                .ok_or(Error::Syntax("a quote is not closed"))?;
            if bytes[end] == closing {
                self.take(end + 1, out);
                return Ok(());
            }
            end += 2;
        }
    }

    fn backquoted(&mut self, out: &mut String) -> Result<()> {
        let start = self.at;
        self.quoted_to(b'`', 1, true, &mut String::new())?;
        out.push_str(&self.lift(Lifted::Backquoted(start..self.at)));
        Ok(())
    }

    fn dollar(&mut self, is_quoted: bool, out: &mut String) -> Result<()> {
        if self.rest().starts_with("$((")
            && let Some(word) = self.arithmetic(3)?
        {
            out.push_str(&word);
            return Ok(());
        }
        match self.rest().as_bytes() {
            [_, b'(', ..] => {
                self.at += 2;
                let body = self.at..self.skip_substitution()?;
                out.push_str(&self.lift(Lifted::Command(body)));
            }
            [_, b'[', ..] => {
                let mut expression = String::new();
                self.enclosed(2, Within::Brackets(b']'), &mut expression)?;
                out.push_str(
                    &self.lift(Lifted::Arithmetic(expression[2..expression.len() - 1].to_owned())),
                );
            }
            // Bash 5.3 runs `${ command; }`.
            [_, b'{', b' ' | b'\t' | b'\n' | b'|', ..] => {
                let start = self.at + 3;
                self.enclosed(2, Within::Parameter { is_quoted: false }, &mut String::new())?;
                out.push_str(&self.lift(Lifted::Command(start..self.at - 1)));
            }
            [_, b'{', ..] => self.enclosed(2, Within::Parameter { is_quoted }, out)?,
            [_, b'$', ..] => self.take(2, out),
            _ => self.take(1, out),
        }
        Ok(())
    }
}
