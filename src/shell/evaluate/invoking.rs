//! Hands a program's invocation to the system, and follows what the program does in turn.

use super::evaluator::{Evaluator, origin_of};
use crate::shell::arguments::Arg;
use crate::shell::error::{Error, Result};
use crate::shell::invocation::{Code, Destination, Invocation, Step};
use crate::shell::marks::LOADED;
use crate::shell::rewrite::Origin;
use crate::shell::state::ShellState;
use crate::shell::summary::SimpleCommand;

impl Evaluator<'_> {
    /// Returns whether the program succeeds, if that is known.
    pub(super) fn run_program(&mut self, args: &[Arg], state: &ShellState) -> Result<Option<bool>> {
        let input = self.input.as_ref().and_then(|input| input.stream.known_text());
        if !state.loaded_files.is_empty() && input.is_some_and(|text| text.contains(LOADED))
            // Whatever printed it has been judged by the whole way to the store.
            && *self.output.destination.end() != Destination::SecretStore
            && !self.system.stores_input(args)
        {
            self.system.show_loaded(state);
        }
        self.invoke(&Invocation {
            args: args.to_vec(),
            state: state.clone(),
            input: self.input.clone(),
            output: self.output.destination.clone(),
            is_repeated: self.is_repeated,
        })
    }

    fn invoke(&mut self, invocation: &Invocation) -> Result<Option<bool>> {
        let mut succeeds = None;
        for step in self.system.run(invocation)? {
            match step {
                Step::Print(stream) => self.print(stream),
                Step::Load(file) => self.output.loaded.push(file),
                Step::Succeed => succeeds = Some(true),
                Step::Run(inner) => {
                    // `xargs` only tidies the entries while it runs `echo`.
                    if inner.args.first().is_none_or(|name| name.text != "echo")
                        && invocation.input.is_some()
                    {
                        self.output.is_diverted = true;
                    }
                    self.note_command(|| SimpleCommand::of(&inner.args));
                    self.nested(|this| this.invoke(&inner))?;
                }
                Step::Become(other) => succeeds = self.nested(|this| this.invoke(&other))?,
                Step::Interpret(code, shell) => match self.interpret(&code, shell) {
                    Err(Error::Syntax(_)) if !code.must_parse => {}
                    result => result?,
                },
            }
        }
        Ok(succeeds)
    }

    /// Runs text in a new shell.
    fn interpret(&mut self, code: &Code, shell: Invocation) -> Result<()> {
        let origin = match self.document.take_if(|(text, _)| **text == code.text.text) {
            Some((_, body)) => Origin::Document(body),
            None => origin_of(&code.text),
        };
        let arguments = shell.args.into_iter().map(|arg| arg.text).collect();
        let state = shell.state.child(code.dialect, arguments);
        let was_repeated = std::mem::replace(&mut self.is_repeated, shell.is_repeated);
        let result = self.with_input(shell.input, |this| {
            this.run_to_exit(code.text.text.as_str().into(), origin, state)
        });
        self.is_repeated = was_repeated;
        result
    }
}
