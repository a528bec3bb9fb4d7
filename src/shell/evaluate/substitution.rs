//! Command, process and arithmetic substitutions.

use std::rc::Rc;

use super::arithmetic::{forget_names_in, sum};
use super::evaluator::Evaluator;
use super::merging::Endings;
use crate::shell::dialect::Dialect;
use crate::shell::error::Result;
use crate::shell::invocation::Destination;
use crate::shell::marks;
use crate::shell::rewrite::Origin;
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;
use crate::shell::syntax::{Lifted, Script, lifted_in};

impl Evaluator<'_> {
    /// Runs every substitution in a word first, so that none hides in a part that is not expanded.
    pub(super) fn substitute(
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
                let origin = self
                    .editable_span(script, range.clone())
                    .map_or(Origin::Computed, Origin::Backquotes);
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

    /// The output of the lifted substitution that a text names.
    pub(super) fn substituted_value(&self, text: &str) -> Rc<str> {
        let value = lifted_in(text).next().and_then(|number| self.substituted.get(&number));
        value.cloned().unwrap_or_else(|| marks::unknown().into())
    }
}
