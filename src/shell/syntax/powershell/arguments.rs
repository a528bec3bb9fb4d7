//! A command's arguments and redirections, and strings.

use super::cursor::{Cursor, NOT_CLOSED, ends_word, is_name_part, is_quote};
use super::tree::{Argument, Expression, Redirection};
use crate::shell::error::{OUT_OF_PLACE, Result};
use crate::shell::quoting::{DOUBLE_QUOTES, SINGLE_QUOTES};

impl Cursor<'_> {
    /// The inner `None` is one such as `2>&1`, which names no file.
    pub fn redirection_to(
        &mut self,
        target: impl FnOnce(&mut Self) -> Result<Expression>,
    ) -> Result<Option<Option<(Redirection, Expression)>>> {
        let after_stream =
            self.rest.strip_prefix(|c: char| c.is_ascii_digit() || c == '*').unwrap_or(self.rest);
        if !after_stream.starts_with('>') && !self.rest.starts_with('<') {
            return Ok(None);
        }
        let is_output = self.rest.starts_with(['>', '1', '*']);
        self.rest = after_stream;
        let kind = match self.take_while(|c| c == '>' || c == '<') {
            "<" => Redirection::Read,
            _ if !is_output => Redirection::Other,
            ">>" => Redirection::Append,
            _ => Redirection::Write,
        };
        if self.take("&") {
            self.take_character();
            return Ok(Some(None));
        }
        self.skip_blanks();
        Ok(Some(Some((kind, target(self)?))))
    }

    pub fn parameter_or_argument(&mut self) -> Result<Argument> {
        let start = self.rest;
        if self.take("@") && self.peek().is_some_and(is_name_part) {
            let name = self.take_while(is_name_part).to_lowercase();
            if self.peek().is_none_or(ends_word) {
                return Ok(Argument::Splat(name));
            }
        }
        self.rest = start;
        if self.take("-") && self.peek().is_some_and(char::is_alphabetic) {
            let name = self.take_while(is_name_part).to_owned();
            if self.take(":") {
                self.skip_blanks();
                return Ok(Argument::Parameter(name, Some(self.argument()?)));
            }
            if self.peek().is_none_or(ends_word) {
                return Ok(Argument::Parameter(name, None));
            }
        }
        self.rest = start;
        self.argument().map(Argument::Value)
    }

    /// One word, or several with commas between them.
    pub fn argument(&mut self) -> Result<Expression> {
        let mut words = vec![self.word()?];
        while let Some(rest) = self.rest.trim_start_matches([' ', '\t']).strip_prefix(',') {
            self.rest = rest;
            self.skip_lines();
            words.push(self.word()?);
        }
        Ok(if words.len() == 1 { words.remove(0) } else { Expression::List(words) })
    }

    pub fn word(&mut self) -> Result<Expression> {
        let mut parts = Vec::new();
        let starts_value = ["$", "(", "{", "@(", "@{", "@'", "@\""]
            .iter()
            .any(|start| self.rest.starts_with(start));
        if starts_value || self.rest.starts_with(is_quote) {
            parts.push(self.accessed()?);
        }
        while let Some(next) = self.peek().filter(|&next| !ends_word(next)) {
            parts.push(match next {
                quote if is_quote(quote) => self.string()?,
                '$' | '%' => self.embedded()?,
                '`' => {
                    self.take_character();
                    Expression::Quoted(self.take_character().into_iter().collect())
                }
                _ => Expression::Bare(
                    self.take_while(|c| !ends_word(c) && !is_quote(c) && !"$%`".contains(c))
                        .to_owned(),
                ),
            });
        }
        match parts.len() {
            0 => Err(OUT_OF_PLACE),
            1 => Ok(parts.remove(0)),
            _ => Ok(Expression::Joined(parts)),
        }
    }

    /// What starts with `$` or `%` inside a word or a string.
    fn embedded(&mut self) -> Result<Expression> {
        if !self.take("%") {
            return self.variable();
        }
        let before = self.rest;
        let name = self.take_while(is_name_part);
        if !name.is_empty() && self.take("%") {
            return Ok(Expression::Variable(format!("env:{}", name.to_lowercase())));
        }
        self.rest = before;
        Ok(Expression::Bare("%".to_owned()))
    }

    /// `$name`, `$env:NAME`, `${name}` or `$(...)`.
    pub fn variable(&mut self) -> Result<Expression> {
        self.take("$");
        if self.take("(") {
            return self.block(Some(')')).map(Expression::Group);
        }
        if self.take("{") {
            return Ok(Expression::Variable(self.take_through("}")?.to_lowercase()));
        }
        let name = self.take_while(is_name_part).to_lowercase();
        let is_scoped =
            self.rest.strip_prefix(':').is_some_and(|rest| rest.starts_with(is_name_part));
        Ok(match name.as_str() {
            "" if self.take("?") || self.take("$") => Expression::Variable("?".to_owned()),
            "" => Expression::Bare("$".to_owned()),
            scope if is_scoped && self.take(":") => {
                let name = self.take_while(is_name_part).to_lowercase();
                Expression::Variable(if scope == "env" { format!("env:{name}") } else { name })
            }
            _ => Expression::Variable(name),
        })
    }

    /// In either kind of quotes, or a here-string.
    pub fn string(&mut self) -> Result<Expression> {
        if self.take("@'") {
            self.take_while(|c| c != '\n');
            let body = self.take_through("\n'@")?;
            return Ok(Expression::Quoted(
                body.get(1..).unwrap_or("").trim_end_matches('\r').to_owned(),
            ));
        }
        if self.take("@\"") {
            self.take_while(|c| c != '\n');
            if !self.rest.starts_with("\n\"@") {
                self.take_character();
            }
            return self.expanding(Some("\n\"@"));
        }
        if self.take_character().is_some_and(|quote| DOUBLE_QUOTES.contains(&quote)) {
            return self.expanding(None);
        }
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|c| !SINGLE_QUOTES.contains(&c)));
            self.take_character().ok_or(NOT_CLOSED)?;
            if !self.rest.starts_with(SINGLE_QUOTES) {
                return Ok(Expression::Quoted(text));
            }
            text.extend(self.take_character());
        }
    }

    /// Up to a here-string's `closing`, or else to a double quote that no other follows.
    fn expanding(&mut self, closing: Option<&str>) -> Result<Expression> {
        let (mut parts, mut text) = (Vec::new(), String::new());
        loop {
            text.push_str(self.take_while(|c| !DOUBLE_QUOTES.contains(&c) && !"\n`$%".contains(c)));
            let is_closed = match closing {
                Some(closing) => self.take(closing),
                None => self.take_one_of(&DOUBLE_QUOTES) && !self.rest.starts_with(DOUBLE_QUOTES),
            };
            if is_closed {
                parts.push(Expression::Quoted(text));
                return Ok(Expression::Joined(parts));
            } else if self.rest.starts_with(['$', '%']) {
                parts.extend([Expression::Quoted(std::mem::take(&mut text)), self.embedded()?]);
            } else {
                let is_escaped = self.take("`");
                text.push(match self.take_character().ok_or(NOT_CLOSED)? {
                    'n' if is_escaped => '\n',
                    'r' if is_escaped => '\r',
                    't' if is_escaped => '\t',
                    other => other,
                });
            }
        }
    }
}
