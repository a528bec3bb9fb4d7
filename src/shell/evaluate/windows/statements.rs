//! Splits a PowerShell or cmd line into statements of words.

use crate::shell::error::{DEEPEST_NESTING, Error, Result};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Statement {
    pub words: Vec<String>,
    /// Whether the statement before it pipes into it.
    pub is_piped: bool,
    pub read: Vec<String>,
    pub written: Vec<String>,
}

/// Statements in parentheses come before the one that holds them. Plain values in brackets, as in
/// `ReadAllText('a')` or `(Join-Path a b)`, become words of the outer statement.
pub fn split(line: &str) -> Result<Vec<Statement>> {
    let mut splitter = Splitter { characters: line.chars().peekable(), done: Vec::new() };
    splitter.block(None, 0)?;
    Ok(splitter.done)
}

struct Splitter<'a> {
    characters: std::iter::Peekable<std::str::Chars<'a>>,
    done: Vec<Statement>,
}

impl Splitter<'_> {
    /// Gives the block's values, if it is only a list of those.
    fn block(&mut self, closing: Option<char>, depth: usize) -> Result<Vec<String>> {
        if depth > DEEPEST_NESTING {
            return Err(Error::TooDeep);
        }
        let starts_with_value = matches!(self.characters.peek(), Some('\'' | '"' | '$'));
        let (mut statement, mut word, mut redirection) =
            (Statement::default(), String::new(), None);
        loop {
            let character = self.characters.next();
            match character {
                Some('`' | '^') => word.extend(self.characters.next()),
                Some(quote @ ('\'' | '"')) => self.quoted(quote, &mut word, depth)?,
                Some('#') if word.is_empty() => {
                    while self.characters.next_if(|&next| next != '\n').is_some() {}
                }
                Some('{') if word == "$" => {
                    word.extend(self.characters.by_ref().take_while(|&next| next != '}'))
                }
                Some(plain) if !plain.is_whitespace() && !";|&<>(){},".contains(plain) => {
                    word.push(plain)
                }
                _ => {
                    let is_descriptor = character == Some('>')
                        && word.len() == 1
                        && word.chars().all(|c| c.is_ascii_digit() || c == '*');
                    if !word.is_empty() && !is_descriptor && word != "$" && word != "@" {
                        match redirection.take() {
                            Some('>') => &mut statement.written,
                            Some(_) => &mut statement.read,
                            None => &mut statement.words,
                        }
                        .push(word.clone());
                    }
                    word.clear();
                    match character {
                        Some('>' | '<') if self.characters.next_if_eq(&'&').is_some() => {
                            self.characters.next();
                        }
                        Some('>' | '<') => redirection = character,
                        Some('(') => statement.words.extend(self.block(Some(')'), depth + 1)?),
                        Some('{') => {
                            // What is piped into `ForEach-Object` reaches each statement of its block.
                            let (first, is_piped) = (self.done.len() + 1, statement.is_piped);
                            self.done.push(std::mem::replace(
                                &mut statement,
                                Statement { is_piped, ..Statement::default() },
                            ));
                            self.block(Some('}'), depth + 1)?;
                            self.done[first..]
                                .iter_mut()
                                .for_each(|inner| inner.is_piped |= is_piped);
                        }
                        Some(';' | '|' | '&' | '\n') => {
                            let is_piped = character == Some('|')
                                && self.characters.next_if_eq(&'|').is_none();
                            self.done.push(std::mem::replace(
                                &mut statement,
                                Statement { is_piped, ..Statement::default() },
                            ));
                        }
                        None if closing.is_some() => {
                            return Err(Error::Syntax("a bracket is not closed"));
                        }
                        _ if character.is_none() || character == closing => break,
                        _ => {}
                    }
                }
            }
        }
        Ok(match statement.words.split_first() {
            Some((name, parts)) if name.eq_ignore_ascii_case("Join-Path") => vec![
                parts
                    .iter()
                    .filter(|part| !part.starts_with('-'))
                    .cloned()
                    .collect::<Vec<_>>()
                    .join("/"),
            ],
            Some((name, paths))
                if ["Resolve-Path", "Get-Item", "gi"]
                    .iter()
                    .any(|known| name.eq_ignore_ascii_case(known))
                    && closing.is_some() =>
            {
                paths.to_vec()
            }
            Some(_) if closing == Some(')') && starts_with_value && !statement.is_piped => {
                statement.words
            }
            _ => {
                self.done.push(statement);
                Vec::new()
            }
        })
    }

    fn quoted(&mut self, quote: char, word: &mut String, depth: usize) -> Result<()> {
        loop {
            match self.characters.next().ok_or(Error::Syntax("a quote is not closed"))? {
                next if next == quote && self.characters.next_if_eq(&quote).is_none() => {
                    return Ok(());
                }
                '`' if quote == '"' => word.extend(self.characters.next()),
                '$' if quote == '"' && self.characters.next_if_eq(&'(').is_some() => {
                    word.push_str(&self.block(Some(')'), depth + 1)?.concat())
                }
                next => word.push(next),
            }
        }
    }
}
