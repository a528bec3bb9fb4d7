//! Words to arguments: quoting, tildes, substitutions, splitting, braces and globs.

use std::rc::Rc;

use brush_parser::ParserOptions;
use brush_parser::ast::Word;
use brush_parser::word::{self, TildeExpr, WordPiece, WordPieceWithSource};

use super::Evaluator;
use super::builtins::forget_names_in;
use super::world::World;
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::{Error, LONGEST_TEXT, MOST_WORDS, Result};
use crate::shell::rewrite::{Origin, Span};
use crate::shell::stream::Stream;
use crate::shell::syntax::{Lifted, Script, lifted_in};
use crate::shell::{escapes, glob, marks};

/// The fields that a word has given so far, as patterns.
#[derive(Default)]
pub(super) struct Fields {
    done: Vec<String>,
    current: String,
    /// Whether `current` is a field even while empty, as after `""`.
    is_begun: bool,
    /// `$IFS`, where results are split.
    separators: Option<String>,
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

impl Evaluator<'_> {
    /// Appends the arguments that a word gives.
    pub(super) fn expand_word(
        &mut self,
        script: &Rc<Script>,
        word: &Word,
        world: &mut World,
        args: &mut Vec<Arg>,
    ) -> Result<()> {
        let span = word.loc.as_ref().filter(|_| self.analysis.sources.is_editable(script.source));
        let span = span.map(|span| Span {
            source: script.source,
            start: span.start.index,
            end: span.end.index,
        });
        if let Some(text) = literal(&word.value) {
            args.push(Arg { text: text.to_owned(), word: span, form: Form::Literal });
            return Ok(());
        }
        let mut fields = Fields {
            separators: Some(world.value("IFS").unwrap_or_else(|| " \t\n".to_owned())),
            ..Fields::default()
        };
        // Bash expands a tilde after `name=`, as in `dd if=~/a`.
        let (name, value) = word
            .value
            .split_once("=~")
            .filter(|(name, _)| name.bytes().all(|byte| byte.is_ascii_alphanumeric()))
            .map_or(("", &*word.value), |(name, _)| word.value.split_at(name.len() + 1));
        fields.current.push_str(name);
        self.expand_into(script, value, world, &mut fields)?;
        fields.end_field();
        for field in fields.done {
            let patterns = glob::expand_braces(field)?;
            let form =
                fields.form.max(if patterns.len() > 1 { Form::Expanded } else { Form::Literal });
            for pattern in patterns {
                let matches = self.glob(&pattern, world)?;
                if matches.is_empty() {
                    args.push(Arg { text: glob::without_escapes(&pattern), word: span, form });
                }
                args.extend(matches.into_iter().map(|text| Arg {
                    text,
                    word: span,
                    form: form.max(Form::Globbed),
                }));
            }
            if args.len() > MOST_WORDS {
                return Err(Error::TooMany("words"));
            }
        }
        Ok(())
    }

    fn glob(&self, pattern: &str, world: &World) -> Result<Vec<String>> {
        let cwd = world.cwd.as_deref().or(pattern.starts_with('/').then_some("/".as_ref()));
        match (cwd, marks::known(pattern)) {
            (Some(cwd), Some(pattern)) if pattern.len() < 4096 && glob::has_wildcards(&pattern) => {
                glob::expand(&pattern, cwd, world.globbing)
            }
            _ => Ok(Vec::new()),
        }
    }

    /// Expands a word that is neither split nor globbed, such as an assignment's value.
    pub(super) fn expand_text(
        &mut self,
        script: &Rc<Script>,
        word: &str,
        world: &mut World,
    ) -> Result<Arg> {
        let mut fields = Fields::default();
        self.expand_into(script, word, world, &mut fields)?;
        Ok(Arg::new(glob::without_escapes(&fields.current), fields.form))
    }

    pub(super) fn expand_pattern(
        &mut self,
        script: &Rc<Script>,
        word: &str,
        world: &mut World,
    ) -> Result<String> {
        let mut fields = Fields::default();
        self.expand_into(script, word, world, &mut fields)?;
        Ok(fields.into_pattern())
    }

    pub(super) fn expand_document(
        &mut self,
        script: &Rc<Script>,
        body: &str,
        world: &mut World,
    ) -> Result<String> {
        self.substitute(script, body, world)?;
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
                    self.push_pieces(&pieces, true, world, &mut fields)?;
                    text.push_str(&glob::without_escapes(&fields.current));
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
        world: &mut World,
        fields: &mut Fields,
    ) -> Result<()> {
        self.substitute(script, word, world)?;
        self.push_word(word, false, world, fields)
    }

    /// Runs every substitution in a word first, so that none hides in a part that is not expanded.
    fn substitute(&mut self, script: &Rc<Script>, word: &str, world: &mut World) -> Result<()> {
        let mut values = rustc_hash::FxHashMap::default();
        for number in lifted_in(word) {
            let Some(lifted) = script.lifted.get(number) else { continue };
            values.insert(number, self.nested(|this| this.value_of(script, lifted, world))?);
        }
        self.substituted = values;
        Ok(())
    }

    fn value_of(
        &mut self,
        script: &Rc<Script>,
        lifted: &Lifted,
        world: &mut World,
    ) -> Result<Rc<str>> {
        let worlds = vec![world.clone()];
        let printed = match lifted {
            Lifted::Command(body) => {
                let run = |this: &mut Self, worlds| {
                    this.run_range(script.source, &script.text, body.clone(), worlds)
                };
                match script.text[body.clone()]
                    .trim_start()
                    .strip_prefix('<')
                    .filter(|file| !file.starts_with(['<', '(']))
                {
                    // `$(<file)` is `$(cat file)`.
                    Some(file) => {
                        self.consumed(|this| {
                            this.run_text(format!("cat {file}").into(), Origin::Computed, worlds)
                        })?
                        .1
                    }
                    None => self.consumed(|this| this.subshell(worlds, run))?.1,
                }
            }
            Lifted::Backquoted(range) => {
                let body = script.text[range.start + 1..range.end - 1]
                    .replace("\\`", "`")
                    .replace("\\$", "$")
                    .replace("\\\\", "\\");
                let is_editable = self.analysis.sources.is_editable(script.source);
                let origin = if is_editable {
                    Origin::Backquotes(Span {
                        source: script.source,
                        start: range.start,
                        end: range.end,
                    })
                } else {
                    Origin::Computed
                };
                self.consumed(|this| {
                    this.subshell(worlds, |this, worlds| this.run_text(body.into(), origin, worlds))
                })?
                .1
            }
            Lifted::Process { body, writes } => {
                self.analysis.has_redirection = true;
                let input =
                    if *writes { Some(Stream::unknown().into()) } else { self.input.clone() };
                let run = |this: &mut Self, worlds| {
                    this.run_range(script.source, &script.text, body.clone(), worlds)
                };
                let (_, printed) = self
                    .with_input(input, |this| this.consumed(|this| this.subshell(worlds, run)))?;
                let name = format!("/dev/fd/{}", 1000 + self.made.len());
                self.made.insert(name.clone().into(), Some(printed));
                return Ok(name.into());
            }
            Lifted::Arithmetic(expression) => {
                let expression = self.expand_document(script, expression, world)?;
                let value = arithmetic(&expression, world)
                    .map_or_else(marks::unknown, |value| value.to_string());
                if expression.contains('=')
                    || expression.contains("++")
                    || expression.contains("--")
                {
                    forget_names_in(&expression, world);
                }
                return Ok(value.into());
            }
            Lifted::Document { .. } => Stream::unknown(),
        };
        Ok(printed.text(self.policy)?.trim_end_matches('\n').into())
    }

    /// Expands text whose substitutions have been run.
    pub(super) fn push_word(
        &mut self,
        word: &str,
        is_quoted: bool,
        world: &mut World,
        fields: &mut Fields,
    ) -> Result<()> {
        // Brush panics on a folder stack position that does not fit a number.
        let position = word.strip_prefix('~').map(|rest| rest.trim_start_matches(['+', '-']));
        if position.is_some_and(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() > 9) {
            return self.push_word(&format!("\\{word}"), is_quoted, world, fields);
        }
        match literal(word) {
            Some(text) => fields.push(text, is_quoted || word.starts_with(['\'', '"'])),
            None => {
                let pieces = word::parse(word, &ParserOptions::default())
                    .map_err(|_| Error::Syntax("a word cannot be expanded"))?;
                self.push_pieces(&pieces, is_quoted, world, fields)?;
            }
        }
        Ok(())
    }

    fn push_pieces(
        &mut self,
        pieces: &[WordPieceWithSource],
        is_quoted: bool,
        world: &mut World,
        fields: &mut Fields,
    ) -> Result<()> {
        for WordPieceWithSource { piece, .. } in pieces {
            match piece {
                WordPiece::Text(text) if is_quoted => fields.push(text, true),
                WordPiece::Text(text) => fields.current.push_str(text),
                WordPiece::SingleQuotedText(text) => fields.push(text, true),
                WordPiece::AnsiCQuotedText(text) => fields
                    .push(escapes::unescape(text).split('\0').next().unwrap_or_default(), true),
                WordPiece::EscapeSequence(text) => {
                    fields.push(text.get(1..).unwrap_or_default(), true)
                }
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    fields.is_begun |= inner.is_empty();
                    self.push_pieces(inner, true, world, fields)?;
                }
                WordPiece::TildeExpansion(tilde) => {
                    fields.push(&home_of(tilde, world).unwrap_or_else(marks::unknown), true)
                }
                WordPiece::ParameterExpansion(expression) => {
                    self.push_parameter(expression, is_quoted, world, fields)?
                }
                WordPiece::CommandSubstitution(text)
                | WordPiece::BackquotedCommandSubstitution(text) => {
                    let value =
                        lifted_in(text).next().and_then(|number| self.substituted.get(&number));
                    fields.form = Form::Listed;
                    fields.push(value.map_or(&marks::unknown(), |value| value), is_quoted);
                }
                WordPiece::ArithmeticExpression(_) => fields.push(&marks::unknown(), true),
            }
            if fields.current.len() > LONGEST_TEXT || fields.done.len() > MOST_WORDS {
                return Err(Error::TooMany("bytes in one word"));
            }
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
    is_plain
        .then_some(word)
        .or_else(|| within('\'', &['\'']))
        .or_else(|| within('"', &['"', '\\', '$']))
}

fn home_of(tilde: &TildeExpr, world: &World) -> Option<String> {
    match tilde {
        TildeExpr::Home => world.value("HOME"),
        TildeExpr::WorkingDir => world.value("PWD"),
        TildeExpr::OldWorkingDir => world.value("OLDPWD"),
        // A static binary cannot use the system's user database.
        TildeExpr::UserHome(user) => {
            let accounts = std::fs::read_to_string("/etc/passwd").unwrap_or_default();
            let listed = accounts.lines().find_map(|line| {
                line.strip_prefix(user.as_str())?.strip_prefix(':')?.split(':').nth(4)
            });
            listed
                .map(str::to_owned)
                .or_else(|| Some(format!("{}/../{user}", world.value("HOME")?)))
        }
        TildeExpr::NthDirFromTopOfDirStack { .. }
        | TildeExpr::NthDirFromBottomOfDirStack { .. } => None,
    }
}

/// Sums of numbers and variables, which is what subscripts and file numbers use.
pub(super) fn arithmetic(expression: &str, world: &World) -> Option<i64> {
    let expression = expression.trim().trim_matches(['(', ')']).replace(' ', "").replace('-', "+-");
    expression.strip_prefix('+').unwrap_or(&expression).split('+').try_fold(0_i64, |sum, term| {
        let (sign, name) = term.strip_prefix('-').map_or((1, term), |name| (-1, name));
        let value: i64 = name.parse().ok().or_else(|| {
            world.variables.contains_key(name).then(|| world.value(name))??.parse().ok()
        })?;
        sum.checked_add(value.checked_mul(sign)?)
    })
}
