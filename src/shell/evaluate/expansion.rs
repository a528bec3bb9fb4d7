//! Words to arguments: quoting, tildes, substitutions, splitting, braces and globs.

use std::rc::Rc;

use brush_parser::ParserOptions;
use brush_parser::ast::Word;
use brush_parser::word::{self, TildeExpr, WordPiece, WordPieceWithSource};

use super::evaluator::Evaluator;
use super::fields::Fields;
use super::zsh::{Quoting, patterns};
use crate::shell::arguments::{Arg, Form};
use crate::shell::dialect::Dialect;
use crate::shell::error::{Error, MOST_WORDS, Result};
use crate::shell::state::ShellState;
use crate::shell::syntax::Script;
use crate::shell::{escapes, glob, marks};

impl Evaluator<'_> {
    /// Appends the arguments that a word gives.
    pub(super) fn expand_word(
        &mut self,
        script: &Rc<Script>,
        word: &Word,
        state: &mut ShellState,
        args: &mut Vec<Arg>,
    ) -> Result<()> {
        let span = word
            .loc
            .as_ref()
            .and_then(|at| self.editable_span(script, at.start.index..at.end.index));
        if let Some(text) = literal(&word.value)
            && !state.options.has_extended_globs
        {
            args.push(Arg { text: text.to_owned(), word: span, form: Form::Literal });
            return Ok(());
        }
        let mut fields = Fields::split_at(state.value("IFS").unwrap_or_else(|| " \t\n".to_owned()));
        // Bash expands a tilde after `name=`, as in `dd if=~/a`.
        let (name, value) = word
            .value
            .split_once("=~")
            .filter(|(name, _)| name.bytes().all(|byte| byte.is_ascii_alphanumeric()))
            .map_or(("", &*word.value), |(name, _)| word.value.split_at(name.len() + 1));
        fields.push_pattern(name);
        self.expand_into(script, value, state, &mut fields)?;
        let form = fields.form;
        for field in fields.into_patterns() {
            let patterns = glob::expand_braces(field)?;
            let form = form.max(if patterns.len() > 1 { Form::Expanded } else { Form::Literal });
            for pattern in patterns {
                let plain = glob::without_escapes(&pattern);
                match self.glob(&pattern, state)? {
                    Some(matches) if matches != [plain.as_str()] => {
                        let form = form.max(Form::Globbed);
                        args.extend(matches.into_iter().map(|text| Arg { text, word: span, form }));
                    }
                    _ => args.push(Arg { text: plain, word: span, form }),
                }
            }
            if args.len() > MOST_WORDS {
                return Err(Error::TooMany("words"));
            }
        }
        Ok(())
    }

    /// Expands a word that is neither split nor globbed, such as an assignment's value.
    pub(super) fn expand_text(
        &mut self,
        script: &Rc<Script>,
        word: &str,
        state: &mut ShellState,
    ) -> Result<Arg> {
        let mut fields = Fields::default();
        self.expand_into(script, word, state, &mut fields)?;
        let form = fields.form;
        Ok(Arg::new(fields.into_text(), form))
    }

    pub(super) fn expand_pattern(
        &mut self,
        script: &Rc<Script>,
        word: &str,
        state: &mut ShellState,
    ) -> Result<String> {
        let mut fields = Fields::default();
        self.expand_into(script, word, state, &mut fields)?;
        let pattern = fields.into_pattern();
        Ok(match state.dialect {
            Dialect::Zsh => patterns::as_bash(&pattern, state.options.has_extended_globs),
            _ => pattern,
        })
    }

    pub(super) fn expand_document(
        &mut self,
        script: &Rc<Script>,
        body: &str,
        state: &mut ShellState,
    ) -> Result<String> {
        self.substitute(script, body, state)?;
        if state.dialect == Dialect::Zsh {
            let mut fields = Fields::default();
            self.push_zsh_word(body, Quoting::Document, state, &mut fields)?;
            return Ok(fields.into_text());
        }
        let mut text = String::new();
        for line in body.split_inclusive('\n') {
            // Code in a heredoc is often no valid expansion. Its substitutions have run anyway.
            if !line.contains(['$', '\\']) {
                text.push_str(line);
                continue;
            }
            match word::parse_heredoc(line, &ParserOptions::default()).ok() {
                Some(pieces) => {
                    let mut fields = Fields::default();
                    self.push_pieces(&pieces, true, state, &mut fields)?;
                    text.push_str(&fields.into_text());
                }
                None => text.push_str(&line.replace(marks::LIFTED, &marks::unknown())),
            }
        }
        Ok(text)
    }

    fn expand_into(
        &mut self,
        script: &Rc<Script>,
        word: &str,
        state: &mut ShellState,
        fields: &mut Fields,
    ) -> Result<()> {
        self.substitute(script, word, state)?;
        self.push_word(word, false, state, fields)
    }

    /// Expands text whose substitutions have been run.
    pub(super) fn push_word(
        &mut self,
        word: &str,
        is_quoted: bool,
        state: &mut ShellState,
        fields: &mut Fields,
    ) -> Result<()> {
        if state.dialect != Dialect::Zsh {
            return self.push_bash_word(word, is_quoted, state, fields);
        }
        let quoting = if is_quoted { Quoting::DoubleQuotes } else { Quoting::Bare };
        self.push_zsh_word(word, quoting, state, fields)
    }

    pub(super) fn push_bash_word(
        &mut self,
        word: &str,
        is_quoted: bool,
        state: &mut ShellState,
        fields: &mut Fields,
    ) -> Result<()> {
        // Brush panics on a folder stack position that does not fit a number.
        let position = word.strip_prefix('~').map(|rest| rest.trim_start_matches(['+', '-']));
        if position.is_some_and(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() > 9) {
            return self.push_bash_word(&format!("\\{word}"), is_quoted, state, fields);
        }
        match literal(word) {
            Some(text) => fields.push(text, is_quoted || word.starts_with(['\'', '"'])),
            None => {
                let pieces = word::parse(word, &ParserOptions::default())
                    .map_err(|_| Error::Syntax("a word cannot be expanded"))?;
                self.push_pieces(&pieces, is_quoted, state, fields)?;
            }
        }
        Ok(())
    }

    fn push_pieces(
        &mut self,
        pieces: &[WordPieceWithSource],
        is_quoted: bool,
        state: &mut ShellState,
        fields: &mut Fields,
    ) -> Result<()> {
        for WordPieceWithSource { piece, .. } in pieces {
            match piece {
                WordPiece::Text(text) if is_quoted => fields.push(text, true),
                WordPiece::Text(text) => fields.push_pattern(text),
                WordPiece::SingleQuotedText(text) => fields.push(text, true),
                WordPiece::AnsiCQuotedText(text) => fields
                    .push(escapes::unescape(text).split('\0').next().unwrap_or_default(), true),
                WordPiece::EscapeSequence(text) => {
                    fields.push(text.get(1..).unwrap_or_default(), true)
                }
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    if inner.is_empty() {
                        fields.push("", true);
                    }
                    self.push_pieces(inner, true, state, fields)?;
                }
                WordPiece::TildeExpansion(tilde) => {
                    fields.push(&home_of(tilde, state).unwrap_or_else(marks::unknown), true)
                }
                WordPiece::ParameterExpansion(expression) => {
                    self.push_parameter(expression, is_quoted, state, fields)?
                }
                WordPiece::CommandSubstitution(text)
                | WordPiece::BackquotedCommandSubstitution(text) => {
                    fields.form = Form::Listed;
                    fields.push(&self.substituted_value(text), is_quoted);
                }
                WordPiece::ArithmeticExpression(_) => fields.push(&marks::unknown(), true),
            }
            fields.check_size()?;
        }
        Ok(())
    }
}

/// The value of a word that is plain or one simple quotation, which spares parsing it.
fn literal(word: &str) -> Option<&str> {
    let within = |quote: char, special: &[char]| {
        word.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(special))
    };
    let is_plain = !word.contains(['\'', '"', '\\', '$', '*', '?', '[', '{', '~', '('])
        || word == "["
        || word == "{}";
    if is_plain {
        return Some(word);
    }
    within('\'', &['\'']).or_else(|| within('"', &['"', '\\', '$']))
}

fn home_of(tilde: &TildeExpr, state: &ShellState) -> Option<String> {
    match tilde {
        TildeExpr::Home => state.value("HOME"),
        TildeExpr::WorkingDir => state.value("PWD"),
        TildeExpr::OldWorkingDir => state.value("OLDPWD"),
        TildeExpr::UserHome(user) => {
            let listed = state.inherited.0.as_ref().and_then(|variables| variables.home_of(user));
            listed.or_else(|| Some(format!("{}/../{user}", state.value("HOME")?)))
        }
        TildeExpr::NthDirFromTopOfDirStack { .. }
        | TildeExpr::NthDirFromBottomOfDirStack { .. } => None,
    }
}
