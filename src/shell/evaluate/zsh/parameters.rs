//! Zsh's parameters: arrays that count from 1, subscripts, nesting and operators.

use brush_parser::word::SubstringMatchKind;

use super::flags::Flags;
use super::modifiers::{modified, take_modifiers};
use super::reading::{take, take_character, take_until, take_while};
use crate::shell::arguments::Form;
use crate::shell::error::Result;
use crate::shell::evaluate::arithmetic::sum;
use crate::shell::evaluate::evaluator::Evaluator;
use crate::shell::evaluate::fields::Fields;
use crate::shell::evaluate::operators::{changed, is_missing, replace, slice, trim};
use crate::shell::state::{Shape, ShellState};
use crate::shell::{glob, marks};

#[derive(Default)]
struct Value {
    /// None if it is unset.
    words: Vec<String>,
    is_array: bool,
    /// An associative array's, in the order of `words`.
    keys: Option<Vec<String>>,
    /// Whether the words stay apart in quotes, as with `[@]`.
    stays_apart: bool,
    /// Whether the words are globbed.
    is_pattern: bool,
    form: Form,
}

impl Value {
    fn one(text: impl Into<String>) -> Self {
        Self { words: vec![text.into()], ..Self::default() }
    }

    fn join(&mut self, separator: &str) {
        if self.is_array {
            (self.words, self.is_array) = (vec![self.words.join(separator)], false);
        }
    }

    fn split(&mut self, split: impl Fn(&str) -> Vec<String>) {
        self.words = split(&self.words.join(" "));
        (self.is_array, self.stays_apart) = (true, true);
    }

    fn change(&mut self, change: impl Fn(&str) -> String) {
        self.words = self.words.iter().map(|word| changed(word, &change)).collect();
    }

    fn is_known(&self) -> bool {
        !self.words.iter().any(|word| marks::has_marks(word))
    }

    /// The elements, or else the characters, from an offset that starts at 0.
    fn cut(&mut self, offset: i64, length: i64) {
        if !self.is_array {
            self.change(|text| {
                slice(&text.chars().collect::<Vec<_>>(), offset, length).iter().collect()
            });
        } else if self.is_known() {
            self.words = slice(&self.words, offset, length).to_vec();
        }
    }
}

impl Evaluator<'_> {
    /// Takes a parameter off the text that follows a `$`.
    pub(super) fn push_zsh_parameter(
        &mut self,
        rest: &mut &str,
        is_quoted: bool,
        state: &mut ShellState,
        fields: &mut Fields,
    ) -> Result<()> {
        let Some((value, flags)) = self.zsh_parameter(rest, is_quoted, state)? else {
            fields.push("$", true);
            return Ok(());
        };
        fields.form = fields.form.max(value.form).max(Form::Expanded);
        if flags.has('^') && value.words.len() > 1 && fields.splits() {
            fields.push_choices(&value.words);
            return Ok(());
        }
        if value.words.is_empty() && !value.stays_apart {
            fields.push("", is_quoted);
        }
        for (position, word) in value.words.iter().enumerate() {
            if position > 0 {
                fields.end_field();
            }
            match (is_quoted, value.is_pattern) {
                (false, true) => fields.push_pattern(word),
                _ if is_quoted || !word.is_empty() => fields.push(word, true),
                _ => {}
            }
        }
        Ok(())
    }

    /// `None` if the `$` stands for itself.
    fn zsh_parameter(
        &mut self,
        rest: &mut &str,
        is_quoted: bool,
        state: &mut ShellState,
    ) -> Result<Option<(Value, Flags)>> {
        let in_braces = take(rest, "{");
        let mut inside = if in_braces { take_until(rest, '}') } else { *rest };
        let flags = Flags::take(&mut inside, in_braces);
        let name = take_name(&mut inside);
        let mut value = match name {
            "" if !in_braces => return Ok(None),
            "" => self.nested(|this| this.inner_value(&mut inside, is_quoted, state))?,
            name => look_up(name, state),
        };
        if flags.has('P') && value.is_known() {
            value = look_up(&value.words.concat(), state);
        }
        let mut subscripts = 0;
        while (in_braces || subscripts == 0) && inside.contains(']') && take(&mut inside, "[") {
            self.subscript(&mut value, take_until(&mut inside, ']'), state)?;
            subscripts += 1;
        }
        if let Some(keys) = value.keys.take().filter(|keys| flags.has('k') && !keys.is_empty()) {
            let pairs = keys.into_iter().zip(value.words);
            value.words = if flags.has('v') {
                pairs.flat_map(<[String; 2]>::from).collect()
            } else {
                pairs.map(|(key, _)| key).collect()
            };
        }
        value.stays_apart |= flags.has('@');
        if is_quoted && !value.stays_apart && !flags.has('#') {
            value.join(flags.join_with.as_deref().unwrap_or(" "));
        }
        let modifiers = take_modifiers(&mut inside, in_braces);
        if !modifiers.is_empty() {
            value.change(|word| modified(word, &modifiers, state));
        }
        if in_braces {
            self.zsh_operator(&mut value, name, inside, &flags, is_quoted, state)?;
        } else {
            *rest = inside;
        }
        apply_flags(&mut value, &flags, is_quoted, state);
        Ok(Some((value, flags)))
    }

    /// The parameter, substitution or quoted text that stands in place of a name.
    fn inner_value(
        &mut self,
        rest: &mut &str,
        is_quoted: bool,
        state: &mut ShellState,
    ) -> Result<Value> {
        if take(rest, "\"") {
            let mut inner = take_until(rest, '"');
            return self.inner_value(&mut inner, true, state);
        }
        if rest.starts_with("$(") {
            let output = self.substituted_value(take_until(rest, ')'));
            let mut value = Value { form: Form::Listed, ..Value::one(&*output) };
            if !is_quoted {
                value.split(|text| text.split_whitespace().map(str::to_owned).collect());
            }
            return Ok(value);
        }
        if take(rest, "$")
            && let Some((value, _)) = self.zsh_parameter(rest, is_quoted, state)?
        {
            return Ok(Value { stays_apart: false, ..value });
        }
        Ok(Value::default())
    }

    fn subscript(
        &mut self,
        value: &mut Value,
        subscript: &str,
        state: &mut ShellState,
    ) -> Result<()> {
        if matches!(subscript, "@" | "*") {
            value.stays_apart = subscript == "@";
            return Ok(());
        }
        let text = glob::without_escapes(&self.operand(subscript, state)?);
        let is_searched = subscript.starts_with('(') || marks::has_marks(&text);
        if let Some(keys) = value.keys.take() {
            if !is_searched {
                let entries = keys.iter().zip(std::mem::take(&mut value.words));
                value.words = entries
                    .filter(|(key, _)| **key == text || marks::has_marks(key))
                    .map(|(_, word)| word)
                    .collect();
            }
            return Ok(());
        }
        let (first, last) = text.split_once(',').unwrap_or((&text, &text));
        let count = match &value.words[..] {
            [text] if !value.is_array => text.chars().count(),
            words => words.len(),
        } as i64;
        let position = |text| sum(text, state).map(|at| if at < 0 { at + count + 1 } else { at });
        match position(first).zip(position(last)) {
            Some((first, last)) => {
                let offset = first.max(1) - 1;
                value.cut(offset, last.saturating_sub(offset).max(0));
                value.is_array &= text.contains(',') || value.words.len() > 1;
            }
            // It may pick any element.
            None if value.is_array => value.stays_apart = true,
            None => value.change(|_| marks::unknown()),
        }
        Ok(())
    }

    fn zsh_operator(
        &mut self,
        value: &mut Value,
        name: &str,
        mut rest: &str,
        flags: &Flags,
        is_quoted: bool,
        state: &mut ShellState,
    ) -> Result<()> {
        let is_forced = take(&mut rest, "::");
        let has_colon = take(&mut rest, ":");
        let whole = rest;
        match take_character(&mut rest) {
            None | Some('?') => {}
            Some(operator @ ('-' | '=')) => {
                if is_forced || is_missing(&value.words, has_colon) {
                    *value = self.word_value(rest, is_quoted, state)?;
                    if operator == '=' {
                        state.set_value(name, value.words.join(" "));
                    }
                }
            }
            Some('+') if value.words.is_empty() => {}
            Some('+') => *value = self.word_value(rest, is_quoted, state)?,
            Some('#') if has_colon => {
                let pattern = self.zsh_pattern(rest, state)?;
                let is_kept = |word: &str| glob::matches(&pattern, word, false) == flags.has('M');
                value.words.retain(|word| {
                    marks::has_marks(word) || marks::has_marks(&pattern) || is_kept(word)
                });
            }
            Some(end @ ('#' | '%')) => {
                let is_greedy = take(&mut rest, &end.to_string());
                let pattern = self.zsh_pattern(rest, state)?;
                value.change(|text| {
                    let kept = trim(text, &pattern, end == '#', is_greedy).unwrap_or(text);
                    match (flags.has('M'), end) {
                        (false, _) => kept.to_owned(),
                        (true, '#') => text[..text.len() - kept.len()].to_owned(),
                        (true, _) => text[kept.len()..].to_owned(),
                    }
                });
            }
            Some('/') => {
                let is_global = take(&mut rest, "/");
                let kind = match () {
                    () if take(&mut rest, "#") => SubstringMatchKind::Prefix,
                    () if take(&mut rest, "%") => SubstringMatchKind::Suffix,
                    () if is_global => SubstringMatchKind::Anywhere,
                    () => SubstringMatchKind::FirstOccurrence,
                };
                let pattern = self.zsh_pattern(take_until(&mut rest, '/'), state)?;
                let new = glob::without_escapes(&self.operand(rest, state)?);
                value.change(|text| match has_colon {
                    true if glob::matches(&pattern, text, false) => new.clone(),
                    true => text.to_owned(),
                    false => replace(text, &pattern, &new, &kind),
                });
            }
            Some(operator @ ('|' | '*')) => {
                let other = look_up(rest, state);
                if other.is_known() && value.is_known() {
                    value.words.retain(|word| other.words.contains(word) == (operator == '*'));
                }
            }
            Some('^') => value.words.extend(look_up(rest.trim_start_matches('^'), state).words),
            Some(_) => {
                let text = glob::without_escapes(&self.operand(whole, state)?);
                let (offset, length) = match text.split_once(':') {
                    Some((offset, length)) => (sum(offset, state), sum(length, state)),
                    None => (sum(&text, state), Some(i64::MAX)),
                };
                if let Some((offset, length)) = offset.zip(length) {
                    // In this form `$@` starts at `$0`.
                    value.cut(offset - i64::from(matches!(name, "@" | "*") && offset > 0), length);
                }
            }
        }
        Ok(())
    }

    /// The word after `:-` and its kin.
    fn word_value(&mut self, word: &str, is_quoted: bool, state: &mut ShellState) -> Result<Value> {
        let mut fields = Fields::split_at(String::new());
        self.push_word(word, is_quoted, state, &mut fields)?;
        let (form, mut words) = (fields.form, fields.into_patterns());
        let is_pattern = words.iter().any(|word| glob::has_wildcards(word));
        if !is_pattern {
            words = words.iter().map(|word| glob::without_escapes(word)).collect();
        }
        let is_array = words.len() > 1;
        Ok(Value { words, is_array, stays_apart: is_array, is_pattern, form, keys: None })
    }

    fn zsh_pattern(&mut self, word: &str, state: &mut ShellState) -> Result<String> {
        Ok(super::patterns::as_bash(&self.operand(word, state)?, state.options.has_extended_globs))
    }
}

fn take_name<'a>(rest: &mut &'a str) -> &'a str {
    if rest.starts_with(|c: char| c.is_ascii_digit()) {
        return take_while(rest, |c| c.is_ascii_digit());
    }
    if rest.starts_with(['@', '*', '#', '?', '!', '-', '$'])
        && !rest.starts_with("${")
        && !rest.starts_with("$(")
    {
        let (name, after) = rest.split_at(1);
        *rest = after;
        return name;
    }
    take_while(rest, |c| c.is_ascii_alphanumeric() || c == '_')
}

fn look_up(name: &str, state: &ShellState) -> Value {
    match (name, name.parse::<usize>(), &state.positional) {
        (_, Ok(number), Some(all)) => {
            Value { words: all.get(number).cloned().into_iter().collect(), ..Value::default() }
        }
        ("@" | "*" | "argv", _, Some(all)) => {
            let words = all.iter().skip(1).cloned().collect();
            Value { words, is_array: true, stays_apart: name == "@", ..Value::default() }
        }
        ("#", _, Some(all)) => Value::one(all.len().saturating_sub(1).to_string()),
        ("@" | "*" | "argv" | "#" | "?" | "!" | "-" | "$", ..) | (_, Ok(_), None) => {
            Value::one(marks::unknown())
        }
        _ => {
            let Some(variable) = state.variable(name) else {
                return Value::one(state.absent_value(name));
            };
            let (keys, words) = variable.items.iter().cloned().unzip();
            Value {
                words,
                is_array: variable.shape != Shape::Scalar,
                keys: (variable.shape == Shape::Map).then_some(keys),
                form: if variable.is_listed { Form::Listed } else { Form::Expanded },
                ..Value::default()
            }
        }
    }
}

fn apply_flags(value: &mut Value, flags: &Flags, is_quoted: bool, state: &ShellState) {
    if flags.has('#') || flags.has('+') {
        let number = match &value.words[..] {
            words if flags.has('+') => usize::from(!words.is_empty()),
            [text] if !value.is_array => text.chars().count(),
            words => words.len(),
        };
        *value = Value::one(if value.is_known() { number.to_string() } else { marks::unknown() });
    }
    if let Some(separator) = &flags.join_with {
        value.join(separator);
    }
    let splits_words =
        flags.has('=') || state.options.splits_words && !is_quoted && !value.is_array;
    if let Some(separator) = &flags.split_at {
        value.split(|text| {
            text.split(separator).filter(|part| !part.is_empty()).map(str::to_owned).collect()
        });
    } else if splits_words || flags.has('z') || flags.has('Z') {
        let separators = state.value("IFS").unwrap_or_default();
        value.split(|text| {
            let parts = text.split(|c| separators.contains(c));
            parts.filter(|part| !part.is_empty()).map(str::to_owned).collect()
        });
    }
    flags.finish(&mut value.words);
    value.is_pattern |= flags.has('~') || state.options.globs_values;
}
