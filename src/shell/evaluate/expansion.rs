//! Words to arguments: quoting, tildes, substitutions, splitting, braces and globs.

use std::rc::Rc;

use brush_parser::ParserOptions;
use brush_parser::ast::Word;
use brush_parser::word::{self, TildeExpr, WordPiece, WordPieceWithSource};

use super::arithmetic::{forget_names_in, sum};
use super::evaluator::Evaluator;
use super::fields::Fields;
use super::merging::Endings;
use super::zsh::{Quoting, patterns};
use crate::shell::arguments::{Arg, Form};
use crate::shell::dialect::Dialect;
use crate::shell::error::{Error, LONGEST_PATH, MOST_WORDS, Result};
use crate::shell::invocation::Destination;
use crate::shell::rewrite::{Origin, Span};
use crate::shell::state::GlobOptions;
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;
use crate::shell::syntax::{Lifted, Script, lifted_in};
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
        let span = word.loc.as_ref().filter(|_| self.summary.sources.is_editable(script.source));
        let span = span.map(|span| Span {
            source: script.source,
            start: span.start.index,
            end: span.end.index,
        });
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

    /// The words that a pattern gives. `None` if it stays as it is.
    fn glob(&mut self, pattern: &str, state: &ShellState) -> Result<Option<Vec<String>>> {
        if state.options.skips_globs || pattern.len() >= LONGEST_PATH {
            return Ok(None);
        }
        let mut options = state.options.globbing;
        let paths = if stands_for_names(pattern) {
            options.matches_dots |= pattern.contains(marks::GROWN);
            let pattern = pattern.replace(marks::NUMBER, "[0-9]*").replace(marks::GROWN, "*");
            self.matching_paths(&pattern, options, state)?
        } else if state.dialect == Dialect::Zsh {
            return self.zsh_glob(pattern, state);
        } else if glob::has_wildcards(pattern) {
            self.matching_paths(pattern, options, state)?
        } else {
            return Ok(None);
        };
        Ok(if paths.is_empty() { None } else { Some(paths) })
    }

    pub(super) fn matching_paths(
        &mut self,
        pattern: &str,
        options: GlobOptions,
        state: &ShellState,
    ) -> Result<Vec<String>> {
        let cwd = state.cwd.as_deref().or(pattern.starts_with('/').then_some("/".as_ref()));
        match (cwd, marks::known(pattern)) {
            (Some(cwd), Some(pattern)) => glob::matching_paths(&pattern, cwd, options, self.system),
            _ => Ok(Vec::new()),
        }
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
            // Code in a heredoc is often no valid expansion. Its substitutions have been run anyway.
            match line
                .contains(['$', '\\'])
                .then(|| word::parse_heredoc(line, &ParserOptions::default()).ok())
                .flatten()
            {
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

    /// Runs every substitution in a word first, so that none hides in a part that is not expanded.
    fn substitute(
        &mut self,
        script: &Rc<Script>,
        word: &str,
        state: &mut ShellState,
    ) -> Result<()> {
        let mut values = rustc_hash::FxHashMap::default();
        for number in lifted_in(word) {
            let Some(lifted) = script.lifted.get(number) else { continue };
            values.insert(number, self.nested(|this| this.value_of(script, lifted, state))?);
        }
        self.substituted = values;
        Ok(())
    }

    fn value_of(
        &mut self,
        script: &Rc<Script>,
        lifted: &Lifted,
        state: &mut ShellState,
    ) -> Result<Rc<str>> {
        let states = vec![state.clone()];
        let printed = match lifted {
            Lifted::Command(body) => {
                let input = script.text[body.clone()].trim_start().strip_prefix('<');
                match input {
                    // `$(<file)` is `$(cat file)`.
                    Some(file)
                        if state.dialect != Dialect::Zsh && !file.starts_with(['<', '(']) =>
                    {
                        self.output_of(state, |this| {
                            this.run_text(format!("cat {file}").into(), Origin::Computed, states)
                        })?
                    }
                    _ => self.output_of(state, |this| {
                        this.run_range(script.source, &script.text, body.clone(), states)
                    })?,
                }
            }
            Lifted::Backquoted(range) => {
                let body = script.text[range.start + 1..range.end - 1]
                    .replace("\\`", "`")
                    .replace("\\$", "$")
                    .replace("\\\\", "\\");
                let is_editable = self.summary.sources.is_editable(script.source);
                let origin = if is_editable {
                    Origin::Backquotes(Span {
                        source: script.source,
                        start: range.start,
                        end: range.end,
                    })
                } else {
                    Origin::Computed
                };
                self.output_of(state, |this| this.run_text(body.into(), origin, states))?
            }
            Lifted::Process { body, writes } => {
                self.summary.has_redirection = true;
                let input =
                    if *writes { Some(Stream::unknown().into()) } else { self.input.clone() };
                let run = |this: &mut Self| {
                    this.run_range(script.source, &script.text, body.clone(), states)
                };
                let printed = self.with_input(input, |this| this.output_of(state, run))?;
                return Ok(self.system.name_pipe(printed).into());
            }
            Lifted::Arithmetic(expression) => {
                let expression = self.expand_document(script, expression, state)?;
                let value = sum(&expression, state)
                    .map_or_else(|| marks::NUMBER.to_string(), |value| value.to_string());
                if expression.contains('=')
                    || expression.contains("++")
                    || expression.contains("--")
                {
                    forget_names_in(&expression, state);
                }
                return Ok(value.into());
            }
            Lifted::Document { .. } => Stream::unknown(),
        };
        Ok(printed.text(self.system)?.trim_end_matches('\n').into())
    }

    /// What a substitution's commands print.
    fn output_of(
        &mut self,
        state: &mut ShellState,
        run: impl FnOnce(&mut Self) -> Result<Endings>,
    ) -> Result<Stream> {
        let (destination, escaped) = (self.substitutes_into.clone(), self.escaped.len());
        let (_, mut output) =
            self.substituting(Destination::Argument, |this| this.capture(destination, run))?;
        self.escaped.truncate(escaped);
        if output.loaded.is_empty() {
            return Ok(output.stream());
        }
        output.loaded.drain(..).for_each(|file| state.load(file));
        if output.is_diverted {
            self.system.show_loaded(state);
        }
        // One assignment stands for the entries, whose names are not known.
        Ok(Stream::known(format!("_={}\n", marks::LOADED)))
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

    /// The output of the lifted substitution that a text names.
    pub(super) fn substituted_value(&self, text: &str) -> Rc<str> {
        let value = lifted_in(text).next().and_then(|number| self.substituted.get(&number));
        value.cloned().unwrap_or_else(|| marks::unknown().into())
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

/// Whether a word may be a path of which a loop's counter or its growing value is a part.
fn stands_for_names(word: &str) -> bool {
    let is_count = word.chars().all(|c| c == marks::NUMBER || c == '-');
    !word.is_ascii()
        && word.contains([marks::NUMBER, marks::GROWN])
        && !is_count
        && !word.contains(char::is_whitespace)
}

/// The value of a word that is plain or one simple quotation, which spares parsing it.
fn literal(word: &str) -> Option<&str> {
    let within = |quote: char, special: &[char]| {
        word.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(special))
    };
    let is_plain = !word.contains(['\'', '"', '\\', '$', '*', '?', '[', '{', '~', '('])
        || word == "["
        || word == "{}";
    is_plain
        .then_some(word)
        .or_else(|| within('\'', &['\'']))
        .or_else(|| within('"', &['"', '\\', '$']))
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
