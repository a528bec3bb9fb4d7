//! The state of one PowerShell process.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::objects::{self, Object, Objects};
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::{Error, MOST_WORDS, Result};
use crate::shell::evaluate::evaluator::Evaluator;
use crate::shell::evaluate::merging::merge;
use crate::shell::invocation::Destination;
use crate::shell::state::ShellState;
use crate::shell::stream::Stream;
use crate::shell::syntax::powershell::tree::{Block, Statement};
use crate::shell::system::Writing;

/// What becomes of a command's output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// It is only shown, so it need not be worked out.
    Printed,
    /// It is only searched or counted.
    Searched,
    Kept,
    /// Its lines become environment variables.
    Loaded,
}

pub struct Session<'s, 'e> {
    pub evaluator: &'s mut Evaluator<'e>,
    /// The working folders and environments that it may have.
    pub states: Vec<ShellState>,
    pub functions: FxHashMap<String, Block>,
    /// The calls of functions that are being run.
    pub running: Vec<Vec<Arg>>,
    /// Whether `continue` or its kin has ended the block at hand.
    pub has_left: bool,
    variables: FxHashMap<String, Rc<[Object]>>,
}

impl<'s, 'e> Session<'s, 'e> {
    pub fn new(evaluator: &'s mut Evaluator<'e>, state: ShellState) -> Self {
        let (functions, running, variables) = Default::default();
        Self { evaluator, states: vec![state], functions, running, has_left: false, variables }
    }

    /// Bounds recursion and the number of steps.
    pub fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.evaluator.descend()?;
        let result = run(self);
        self.evaluator.ascend();
        result
    }

    /// Runs what may be skipped. Afterwards, all that held before may still hold.
    pub fn perhaps<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (states, variables) = (self.states.clone(), self.variables.clone());
        let result = run(self)?;
        self.has_left = false;
        self.states = merge(states.into_iter().chain(std::mem::take(&mut self.states)))?;
        for (name, earlier) in variables {
            let now = self.variables.entry(name).or_default();
            let is_kept = Rc::ptr_eq(now, &earlier)
                || now.len() >= earlier.len()
                    && now.iter().zip(&*earlier).all(|(one, other)| one.is_same(other));
            if !is_kept {
                *now = earlier.iter().chain(&**now).cloned().collect();
            }
        }
        Ok(result)
    }

    /// Runs one turn of a loop, or one call.
    pub fn turn(&mut self, body: &[Statement], output: Use) -> Result<Objects> {
        let was_repeated = std::mem::replace(&mut self.evaluator.is_repeated, true);
        let printed = self.block(body, output);
        self.evaluator.is_repeated = was_repeated;
        self.has_left = false;
        printed
    }

    pub fn variable(&self, name: &str) -> Objects {
        let name = if name == "psitem" { "_" } else { name };
        if let Some(objects) = self.variables.get(name) {
            return objects.to_vec();
        }
        let inherited = match name {
            "true" | "false" => return objects::boolean(Some(name == "true")),
            "null" => return Vec::new(),
            "matches" => return self.perhaps_loaded(),
            "home" | "env:userprofile" => "HOME".to_owned(),
            "pwd" | "env:cd" => "PWD".to_owned(),
            _ => match name.strip_prefix("env:") {
                Some(name) => name.to_uppercase(),
                None => return objects::unknown(),
            },
        };
        let value = |state: &ShellState| {
            state.value(&inherited).unwrap_or_else(|| state.absent_value(&inherited))
        };
        self.states.iter().map(|state| Object::Text(value(state))).collect()
    }

    pub fn set(&mut self, name: &str, objects: Objects) -> Result<()> {
        if objects.len() > MOST_WORDS {
            return Err(Error::TooMany("words"));
        }
        if let (Some(name), Some(last)) = (name.strip_prefix("env:"), objects.last()) {
            self.states
                .iter_mut()
                .for_each(|state| state.export(&name.to_uppercase(), last.text()));
        }
        self.variables.insert(name.to_owned(), objects.into());
        Ok(())
    }

    /// Runs with `$_` set.
    pub fn with_current<T>(
        &mut self,
        current: Objects,
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.variables.insert("_".to_owned(), current.into());
        let result = run(self);
        self.variables.remove("_");
        self.variables.extend(outer.map(|outer| ("_".to_owned(), outer)));
        result
    }

    pub fn print(&mut self, objects: &[Object]) {
        let text = objects::lines(objects);
        self.reveal(&text);
        self.evaluator.print(Stream::known(text));
    }

    /// Runs a program in each state, and gives the lines that it prints.
    pub fn run(
        &mut self,
        command: &[Arg],
        input: Option<&[Object]>,
        output: Use,
    ) -> Result<Objects> {
        let input = input.map(|objects| Stream::known(objects::lines(objects)).into());
        let states = &self.states;
        let run = |evaluator: &mut Evaluator| {
            let input = input.or_else(|| evaluator.input.clone());
            evaluator.with_input(input, |evaluator| {
                states.iter().try_for_each(|state| evaluator.run_program(command, state).map(drop))
            })
        };
        if output == Use::Printed {
            return run(self.evaluator).map(|()| objects::unknown());
        }
        // Not a variable: what a program prints into one counts as loaded, and this may be shown.
        let printed = self.evaluator.capture(Destination::File, run)?.1.stream();
        if output == Use::Searched && !printed.holds_credential() {
            return Ok(objects::unknown());
        }
        let text = printed.text(self.evaluator.system)?;
        Ok(text.lines().map(|line| Object::Text(line.to_owned())).collect())
    }

    /// Runs a POSIX command, whose words have one space between them, on some paths.
    pub fn run_on(&mut self, command: &str, paths: Vec<Arg>, output: Use) -> Result<Objects> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let words = command.split(' ').chain(["--"]).map(|word| Arg::new(word, Form::Literal));
        self.run(&words.chain(paths).collect::<Vec<_>>(), None, output)
    }

    pub fn write(&mut self, files: &[Arg], text: &str, writing: Writing) -> Result<()> {
        if !files.is_empty() {
            self.reveal(text);
        }
        let text = Stream::known(text);
        for state in &self.states {
            files
                .iter()
                .try_for_each(|file| self.evaluator.system.write(state, file, &text, writing))?;
        }
        Ok(())
    }
}
