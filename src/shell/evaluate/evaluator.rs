//! The evaluator's own state, and the scopes that change it for a while.

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::frames::{Escape, FunctionCall};
use super::merging::Endings;
use crate::shell::arguments::{Arg, Form};
use crate::shell::dialect::Dialect;
use crate::shell::error::{DEEPEST_NESTING, Error, MOST_STEPS, Result};
use crate::shell::invocation::Destination;
use crate::shell::rewrite::{Origin, Span};
use crate::shell::state::ShellState;
use crate::shell::stream::{Input, Stream};
use crate::shell::summary::{SimpleCommand, Summary};
use crate::shell::syntax::Script;
use crate::shell::system::{self, System};

pub struct Evaluator<'a> {
    pub system: &'a mut dyn System,
    pub summary: Summary,
    /// `None` is a terminal or nothing.
    pub input: Option<Input>,
    pub output: Output,
    /// Whether the words at hand are evaluated more than once, so that they cannot be replaced.
    pub is_repeated: bool,
    /// Where the output of a substitution in the word at hand goes.
    pub substitutes_into: Destination,
    /// The values of the lifted substitutions in the word at hand.
    pub substituted: FxHashMap<usize, Rc<str>>,
    pub aliases: FxHashMap<String, String>,
    /// States that left by `break`, `continue` or `return`.
    pub escaped: Vec<(Escape, ShellState)>,
    pub traps: Vec<Arg>,
    /// The latest heredoc, if its text stands in the command as it is.
    pub document: Option<(Rc<str>, Span)>,
    pub calls: Vec<FunctionCall>,
    listed_commands: Option<FxHashSet<SimpleCommand>>,
    parsed: FxHashMap<(usize, Range<usize>), Rc<Script>>,
    depth: usize,
    steps: usize,
}

/// Standard output of the commands at hand.
#[derive(Default)]
pub struct Output {
    pub destination: Destination,
    /// What every branch has printed in turn, unless it goes to the model.
    printed: Vec<Stream>,
    /// The secret files whose entries are among that.
    pub loaded: Vec<PathBuf>,
    /// Whether a stage has handed its input to some other program.
    pub is_diverted: bool,
}

impl Output {
    pub fn stream(self) -> Stream {
        Stream::concatenate(self.printed)
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(system: &'a mut dyn System, keeps_commands: bool) -> Self {
        Self {
            system,
            summary: Summary::default(),
            input: None,
            output: Output::default(),
            is_repeated: false,
            substitutes_into: Destination::Argument,
            substituted: FxHashMap::default(),
            aliases: FxHashMap::default(),
            escaped: Vec::new(),
            traps: Vec::new(),
            document: None,
            calls: Vec::new(),
            listed_commands: keeps_commands.then(FxHashSet::default),
            parsed: FxHashMap::default(),
            depth: 0,
            steps: 0,
        }
    }

    /// Runs all of one shell's text, and then its traps.
    pub fn run_to_exit(&mut self, text: Rc<str>, origin: Origin, state: ShellState) -> Result<()> {
        if matches!(state.dialect, Dialect::Windows | Dialect::Cmd) {
            return self.nested(|this| this.run_powershell(text, origin, state));
        }
        let outer_traps = std::mem::take(&mut self.traps);
        let last = self.run_text(text, origin, vec![state.clone()])?.states()?;
        for trap in std::mem::replace(&mut self.traps, outer_traps) {
            let states = if last.is_empty() { vec![state.clone()] } else { last.clone() };
            self.run_text(trap.text.as_str().into(), origin_of(&trap), states)?;
        }
        Ok(())
    }

    pub fn run_text(
        &mut self,
        text: Rc<str>,
        origin: Origin,
        states: Vec<ShellState>,
    ) -> Result<Endings> {
        let source = self.summary.sources.add(text.clone(), origin);
        self.run_range(source, &text, 0..text.len(), states)
    }

    pub fn run_range(
        &mut self,
        source: usize,
        text: &Rc<str>,
        range: Range<usize>,
        states: Vec<ShellState>,
    ) -> Result<Endings> {
        let script = match self.parsed.get(&(source, range.clone())) {
            Some(script) => script.clone(),
            None => {
                let dialect = states.first().map_or(Dialect::Posix, |state| state.dialect);
                Rc::new(Script::parse(source, text.clone(), range.clone(), dialect)?)
            }
        };
        if self.is_repeated && self.summary.sources.is_editable(source) {
            self.parsed.insert((source, range), script.clone());
        }
        self.nested(|this| {
            this.sequence(&script, script.lists.iter().flat_map(|list| &list.0), states)
        })
    }

    /// A stretch of a script, unless its text was put together while the command ran.
    pub fn editable_span(&self, script: &Script, range: Range<usize>) -> Option<Span> {
        if !self.summary.sources.is_editable(script.source) {
            return None;
        }
        Some(Span { source: script.source, start: range.start, end: range.end })
    }

    /// Bounds recursion through substitutions, functions, wrappers and shells.
    pub fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend()?;
        let result = run(self);
        self.ascend();
        result
    }

    /// Counts a step, and a level until [`Self::ascend`].
    pub fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        self.steps += 1;
        if self.depth > 2 * DEEPEST_NESTING {
            return Err(Error::TooDeep);
        }
        if self.steps > MOST_STEPS { Err(Error::TooMany("steps")) } else { Ok(()) }
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn repeated<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = std::mem::replace(&mut self.is_repeated, true);
        let result = run(self);
        self.is_repeated = before;
        result
    }

    pub fn with_input<T>(
        &mut self,
        input: Option<Input>,
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let before = std::mem::replace(&mut self.input, input);
        let result = run(self);
        self.input = before;
        result
    }

    /// Runs with standard output sent elsewhere, and also gives that output.
    pub fn capture<T>(
        &mut self,
        destination: Destination,
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Output)> {
        let outer =
            std::mem::replace(&mut self.output, Output { destination, ..Output::default() });
        let result = run(self);
        let inner = std::mem::replace(&mut self.output, outer);
        Ok((result?, inner))
    }

    /// Expands words whose substitutions go to `destination`.
    pub fn substituting<T>(
        &mut self,
        destination: Destination,
        expand: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.substitutes_into, destination);
        let result = expand(self);
        self.substitutes_into = outer;
        result
    }

    pub fn print(&mut self, stream: Stream) {
        if self.output.destination != Destination::Model {
            self.output.printed.push(stream);
        } else if stream.holds_credential() {
            self.system.show_credential();
        }
    }

    pub fn print_line(&mut self, line: &str) {
        self.print(Stream::known(format!("{line}\n")));
    }

    /// `set`, `export -p` and their kin.
    pub fn print_variables(&mut self, state: &ShellState) {
        self.system.show_loaded(state);
        self.print(if state.holds_credential(false) {
            Stream::credential()
        } else {
            Stream::unknown()
        });
    }

    pub fn input_text(&self) -> Result<Rc<str>> {
        Input::text_of(self.input.as_ref(), self.system)
    }

    /// The text of a file that this command has written, or of its standard input.
    pub fn made_file(&self, state: &ShellState, name: &str) -> Option<Stream> {
        if system::is_standard_input(name) {
            return Some(Input::stream_of(self.input.as_ref()));
        }
        self.system.written(&state.locate(name)?)
    }

    pub fn file_stream(&self, state: &ShellState, name: &str) -> Stream {
        self.made_file(state, name).unwrap_or_else(|| system::file_stream(self.system, state, name))
    }

    pub fn note_command(&mut self, command: impl FnOnce() -> SimpleCommand) {
        if let Some(seen) = &mut self.listed_commands {
            let command = command();
            if seen.insert(command.clone()) {
                self.summary.commands.push(command);
            }
        }
    }
}

pub fn origin_of(code: &Arg) -> Origin {
    match code.word {
        Some(word) if code.form == Form::Literal => Origin::Word(word),
        _ => Origin::Computed,
    }
}
