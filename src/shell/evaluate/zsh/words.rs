//! A zsh word's quotes, substitutions and parameters. Their results are not globbed, and only a
//! command's output is split.

use super::reading::{take, take_character, take_until, take_while};
use crate::shell::arguments::Form;
use crate::shell::error::Result;
use crate::shell::escapes::unescape;
use crate::shell::evaluate::evaluator::Evaluator;
use crate::shell::evaluate::fields::Fields;
use crate::shell::state::ShellState;

/// What a text stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Bare,
    DoubleQuotes,
    Document,
}

impl Evaluator<'_> {
    /// Expands text whose substitutions have been run.
    pub fn push_zsh_word(
        &mut self,
        mut rest: &str,
        quoting: Quoting,
        state: &mut ShellState,
        fields: &mut Fields,
    ) -> Result<()> {
        let is_quoted = quoting != Quoting::Bare;
        if !is_quoted && rest.starts_with('~') {
            let tilde = take_while(&mut rest, |c| c.is_alphanumeric() || "~+-_.".contains(c));
            self.push_bash_word(tilde, false, state, fields)?;
        }
        loop {
            let plain = take_while(&mut rest, |c| !"\\'\"$".contains(c));
            if !is_quoted {
                fields.push_pattern(plain);
            } else if !plain.is_empty() {
                fields.push(plain, true);
            }
            match take_character(&mut rest) {
                None => return Ok(()),
                Some('\\') if is_quoted && !is_escapable(rest, quoting) => fields.push("\\", true),
                Some('\\') => fields
                    .push(&take_character(&mut rest).map_or_else(String::new, String::from), true),
                Some('\'') if !is_quoted => {
                    fields.push(take_while(&mut rest, |c| c != '\''), true);
                    take_character(&mut rest);
                }
                Some('"') if quoting != Quoting::Document => {
                    let inner = take_until(&mut rest, '"');
                    if inner.is_empty() {
                        fields.push("", true);
                    }
                    self.push_zsh_word(inner, Quoting::DoubleQuotes, state, fields)?;
                }
                Some('$') if !is_quoted && take(&mut rest, "'") => {
                    fields.push(&unescape(take_until(&mut rest, '\'')), true)
                }
                Some('$') if rest.starts_with('(') => {
                    let output = self.substituted_value(take_until(&mut rest, ')'));
                    fields.form = Form::Listed;
                    if is_quoted { fields.push(&output, true) } else { fields.push_split(&output) }
                }
                Some('$') => self.push_zsh_parameter(&mut rest, is_quoted, state, fields)?,
                Some(quote) => fields.push(&quote.to_string(), true),
            }
            fields.check_size()?;
        }
    }
}

fn is_escapable(next: &str, quoting: Quoting) -> bool {
    next.starts_with(['\\', '$', '`']) || quoting == Quoting::DoubleQuotes && next.starts_with('"')
}
