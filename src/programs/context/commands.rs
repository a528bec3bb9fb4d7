//! The commands that the program at hand runs.

use super::Context;
use crate::shell::error::{Error, MOST_STEPS, Result};
use crate::shell::invocation::{Code, Invocation, Step};
use crate::shell::state::ShellState;
use crate::shell::stream::Input;
use crate::shell::{Arg, Dialect, Form};

impl Context<'_> {
    /// Whether the program at hand runs another.
    pub fn is_wrapper(&self) -> bool {
        self.steps
            .iter()
            .any(|step| !matches!(step, Step::Print(_) | Step::Load(_) | Step::Succeed))
    }

    /// Runs a command on behalf of the program at hand. It may start with `NAME=value` words.
    pub fn run_command(&mut self, state: &ShellState, mut command: &[Arg]) -> Result<()> {
        let mut state = state.clone();
        while let [first, rest @ ..] = command
            && let Some((name, value)) = first.text.split_once('=')
            && !name.contains('/')
        {
            state.export(name, value);
            command = rest;
        }
        if command.is_empty() {
            return Ok(());
        }
        self.add_step(Step::Run(self.invocation(state, command.to_vec())))
    }

    /// Says that the program at hand is the same as another command.
    pub fn become_command(&mut self, state: &ShellState, command: Vec<Arg>) -> Result<()> {
        self.add_step(Step::Become(self.invocation(state.clone(), command)))
    }

    /// Runs text with `sh`. `arguments` start with `$0`.
    pub fn run_in_new_shell(
        &mut self,
        text: &Arg,
        state: &ShellState,
        arguments: Vec<String>,
    ) -> Result<()> {
        let code = Code { text: text.clone(), dialect: Dialect::Posix, must_parse: true };
        self.interpret(code, state, arguments)
    }

    /// Runs text in a new shell of any dialect. `arguments` start with `$0`.
    pub fn interpret(
        &mut self,
        code: Code,
        state: &ShellState,
        arguments: Vec<String>,
    ) -> Result<()> {
        let args = arguments.into_iter().map(|text| Arg::new(text, Form::Expanded)).collect();
        self.add_step(Step::Interpret(code, self.invocation(state.clone(), args)))
    }

    fn invocation(&self, state: ShellState, args: Vec<Arg>) -> Invocation {
        let (input, output) = (self.input.clone(), self.output.clone());
        Invocation { args, state, input, output, is_repeated: self.is_repeated }
    }

    fn add_step(&mut self, step: Step) -> Result<()> {
        self.steps.push(step);
        if self.steps.len() > MOST_STEPS { Err(Error::TooMany("steps")) } else { Ok(()) }
    }

    /// The commands that `describe` runs are run many times over.
    pub fn repeated<T>(&mut self, describe: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = std::mem::replace(&mut self.is_repeated, true);
        let result = describe(self);
        self.is_repeated = before;
        result
    }

    /// The commands that `describe` runs get this input.
    pub fn with_input<T>(
        &mut self,
        input: Option<Input>,
        describe: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let before = std::mem::replace(&mut self.input, input);
        let result = describe(self);
        self.input = before;
        result
    }

    pub fn succeed(&mut self) {
        self.steps.push(Step::Succeed);
    }
}
