//! Pipelines: each stage gets the text of the one before, and is told where its own goes.

use std::rc::Rc;

use brush_parser::ast::{
    self, Command, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind as Kind,
    IoFileRedirectTarget as Target, IoRedirect,
};

use super::combinations;
use super::evaluator::Evaluator;
use super::merging::Endings;
use super::redirection::destination_of;
use crate::shell::arguments::{Arg, Form};
use crate::shell::dialect::Dialect;
use crate::shell::error::Result;
use crate::shell::invocation::Destination;
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;
use crate::shell::syntax::Script;

/// Stages of a pipeline that may refer to one another.
const LONGEST_CHAIN: usize = 64;
const MOST_LEADING_WORDS: usize = 12;

impl Evaluator<'_> {
    pub(super) fn pipeline(
        &mut self,
        script: &Rc<Script>,
        pipeline: &ast::Pipeline,
        mut states: Vec<ShellState>,
    ) -> Result<Endings> {
        combinations::complete(script, pipeline, &mut states)?;
        let endings =
            self.shared(states, |this, states| this.stages(script, &pipeline.seq, states))?;
        Ok(if pipeline.bang {
            Endings { succeeded: endings.failed, failed: endings.succeeded }
        } else {
            endings
        })
    }

    fn stages(
        &mut self,
        script: &Rc<Script>,
        stages: &[Command],
        states: Vec<ShellState>,
    ) -> Result<Endings> {
        let (last, earlier) = match stages {
            [] => return Ok(Endings::either(states)),
            [only] => return self.command(script, only, states),
            [earlier @ .., last] => (last, earlier),
        };
        let mut destinations = vec![self.output.destination.clone()];
        for (count, reader) in stages[1..].iter().rev().enumerate() {
            let then = &destinations[count];
            // Far stages go unnamed, so that no chain grows as long as the pipeline.
            let is_cut = count % LONGEST_CHAIN == LONGEST_CHAIN - 1;
            destinations.push(if is_cut {
                Destination::pipe(None, then.end().clone())
            } else if self.system.stores_input(&typed_words(reader)) {
                Destination::SecretStore
            } else {
                pipe_into(reader, then)
            });
        }
        let fresh: Vec<_> =
            states.iter().map(|state| ShellState { input_offset: 0, ..state.clone() }).collect();
        let stage = |this: &mut Self, command, input, states| {
            this.with_input(input, |this| {
                this.subshell(states, |this, states| this.command(script, command, states))
            })
        };
        let mut input = self.input.clone();
        for (position, (command, destination)) in
            earlier.iter().zip(destinations.into_iter().rev()).enumerate()
        {
            let start = if position == 0 { states.clone() } else { fresh.clone() };
            let (_, mut output) =
                self.capture(destination, |this| stage(this, command, input, start))?;
            self.output.loaded.append(&mut output.loaded);
            self.output.is_diverted |= output.is_diverted;
            let mut piped = output.stream();
            // Deferred text nests one level a stage.
            if position % LONGEST_CHAIN == LONGEST_CHAIN - 1 {
                piped = Stream::Known(piped.text(self.system)?);
            }
            input = Some(piped.into());
        }
        // Zsh runs the last stage in the shell itself.
        if let Some(first) = states.first().filter(|state| state.dialect == Dialect::Zsh) {
            let mut endings = self.with_input(input, |this| this.command(script, last, fresh))?;
            endings.change(|after| after.input_offset = first.input_offset);
            return Ok(endings);
        }
        stage(self, last, input, fresh)?;
        Ok(Endings::either(states))
    }
}

/// A simple command's first words, which is enough to tell its subcommand.
fn typed_words(stage: &Command) -> Vec<Arg> {
    let Command::Simple(simple) = stage else { return Vec::new() };
    let items = simple.suffix.iter().flat_map(|suffix| &suffix.0);
    let words =
        items.filter_map(|item| if let Item::Word(word) = item { Some(word) } else { None });
    let words = simple.word_or_name.iter().chain(words).take(MOST_LEADING_WORDS);
    words.map(|word| Arg::new(&word.value, Form::Literal)).collect()
}

/// The pipe into a stage that prints to `then`, unless it is redirected.
fn pipe_into(stage: &Command, then: &Destination) -> Destination {
    let Command::Simple(simple) = stage else { return Destination::pipe(None, then.clone()) };
    let items = simple.suffix.iter().flat_map(|suffix| &suffix.0);
    let redirected = items.rev().find_map(|item| {
        let Item::IoRedirect(redirection) = item else { return None };
        match redirection {
            IoRedirect::File(_, Kind::Read | Kind::DuplicateInput, _) => None,
            IoRedirect::File(None | Some(1), _, Target::Duplicate(word)) => {
                destination_of(&word.value, true)
            }
            IoRedirect::File(None | Some(1), _, Target::Filename(word))
            | IoRedirect::OutputAndError(word, _) => destination_of(&word.value, false),
            _ => None,
        }
    });
    let program = simple.word_or_name.as_ref().map(|name| name.value.clone());
    Destination::pipe(program, redirected.unwrap_or_else(|| then.clone()))
}
