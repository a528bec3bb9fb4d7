//! Lets the system shorten a loop over very many files to those that can change a verdict.

use brush_parser::ast::{Command, CompoundList};

use super::evaluator::Evaluator;
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::Result;
use crate::shell::state::ShellState;
use crate::shell::stream::{Input, Stream};
use crate::shell::syntax::Script;

/// A shorter loop is followed turn by turn.
const LONG_LOOP: usize = 1000;
/// Commands that make another path of the one that they are given.
const PATH_MAKERS: [&str; 8] =
    ["dirname", "basename", "realpath", "readlink", "cd", "pushd", "eval", "xargs"];

impl Evaluator<'_> {
    pub(super) fn shorten_values(
        &mut self,
        script: &Script,
        name: &str,
        body: &CompoundList,
        state: &ShellState,
        values: &mut Vec<Arg>,
    ) {
        if values.len() > LONG_LOOP
            && state.functions.is_empty()
            && uses_only_whole(script, body, name)
        {
            self.system.shorten(state, values);
        }
    }

    /// A shorter input that does for `while read name; do ...; done`, if there is one.
    pub(super) fn shortened_input(
        &mut self,
        script: &Script,
        condition: &CompoundList,
        body: &CompoundList,
        states: &[ShellState],
    ) -> Result<Option<Input>> {
        let (Some(name), [state]) = (variable_read_by(condition), states) else { return Ok(None) };
        let text = self.input_text()?;
        let separator = if text.contains('\0') { "\0" } else { "\n" };
        if state.input_offset > 0 || text.matches(separator).nth(LONG_LOOP).is_none() {
            return Ok(None);
        }
        let mut lines =
            text.split_terminator(separator).map(|line| Arg::new(line, Form::Listed)).collect();
        self.shorten_values(script, name, body, state, &mut lines);
        let kept: String = lines.iter().flat_map(|line| [&line.text, separator]).collect();
        Ok(Some(Stream::known(kept).into()))
    }
}

/// The name in a condition that is `read`, some options, and one name.
fn variable_read_by(condition: &CompoundList) -> Option<&str> {
    let [Command::Simple(command)] = &condition.0.first()?.0.first.seq[..] else { return None };
    let words = command.suffix.as_ref()?.0.iter().filter_map(|item| match item {
        brush_parser::ast::CommandPrefixOrSuffixItem::Word(word) => Some(word.value.as_str()),
        _ => None,
    });
    let names: Vec<_> = words.filter(|word| word.starts_with(char::is_alphabetic)).collect();
    match names[..] {
        [name] if command.word_or_name.as_ref()?.value == "read" => Some(name),
        _ => None,
    }
}

/// Whether the body only ever passes the variable on as it is. `$f.key` or `$(dirname $f)` could
/// lead from an ordinary file to a protected one.
fn uses_only_whole(script: &Script, body: &CompoundList, name: &str) -> bool {
    let own = body.to_string();
    let substitutions = script.substitutions_in(&own).join(" ");
    let (plain, braced) = (format!("${name}"), format!("${{{name}"));
    let is_harmless = |word: &str| {
        let word = word.trim_matches(['"', ';', ':', '<', '>']);
        let is_whole = word == plain || word.strip_suffix('}') == Some(&braced);
        let mentions = |start: &str| {
            word.split(start)
                .skip(1)
                .any(|after| !after.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
        };
        !PATH_MAKERS.contains(&word) && (is_whole || !mentions(&plain) && !mentions(&braced))
    };
    // A substitution that prints the name may go on to change it.
    let prints_name =
        ["echo", "printf", "<<<"].iter().any(|printer| substitutions.contains(printer));
    let text = format!("{own} {substitutions}");
    !prints_name && text.split(|c: char| c.is_whitespace() || "()|".contains(c)).all(is_harmless)
}
