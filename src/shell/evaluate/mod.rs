//! Follows a command as bash would, down every branch, noting what it touches and running nothing.

mod assignments;
mod builtins;
mod command;
mod conditions;
mod control;
mod expansion;
mod fixpoint;
mod loops;
mod parameters;
mod redirection;
mod sharing;
mod world;

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::loops::{Call, Escape};
use self::world::Outcome;
pub(super) use self::world::{World, merge};
use super::access::{Access, Analysis, Effect, SimpleCommand};
use super::arguments::{Arg, Form};
use super::error::{DEEPEST_NESTING, Error, MOST_STEPS, Result};
use super::git::{Answers, RepositoryChange};
use super::marks;
use super::rewrite::{Origin, Span};
use super::stream::Stream;
use super::syntax::Script;
use crate::host::paths::normalize;
use crate::policy::Policy;

pub(super) struct Evaluator<'a> {
    pub policy: &'a Policy,
    pub analysis: Analysis,
    /// `None` is a terminal or nothing.
    pub input: Option<Input>,
    /// Whether the words at hand are evaluated more than once, so that they cannot be replaced.
    pub is_repeated: bool,
    /// Whether what the commands at hand print goes to a file, a variable or a search, not to the model.
    pub is_consumed: bool,
    pub repository_change: RepositoryChange,
    pub git_answers: Answers,
    /// Whether something has run that may add or remove files.
    pub has_changed_tree: bool,
    /// What the command has made so far: folders, and files with their text.
    pub made: FxHashMap<PathBuf, Option<Stream>>,
    /// Where the commands at hand print to, if anything listens.
    output: Option<Vec<Stream>>,
    commands: Option<FxHashSet<SimpleCommand>>,
    noted: FxHashSet<(PathBuf, Effect)>,
    parsed: FxHashMap<(usize, Range<usize>), Rc<Script>>,
    aliases: FxHashMap<String, String>,
    /// The values of the lifted substitutions in the word at hand.
    substituted: FxHashMap<usize, Rc<str>>,
    /// States that left by `break`, `continue` or `return`.
    escaped: Vec<(Escape, World)>,
    traps: Vec<Arg>,
    /// The latest heredoc, if its text stands in the command as it is.
    document: Option<(Rc<str>, Span)>,
    /// Files that a test has found to be there.
    found_present: Vec<PathBuf>,
    calls: Vec<Call>,
    depth: usize,
    steps: usize,
}

/// Standard input, worked out once.
#[derive(Clone)]
pub(super) struct Input {
    pub stream: Stream,
    text: Rc<OnceCell<Rc<str>>>,
}

impl From<Stream> for Input {
    fn from(stream: Stream) -> Self {
        Self { stream, text: Rc::default() }
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(policy: &'a Policy, keeps_commands: bool) -> Self {
        Self {
            policy,
            analysis: Analysis::default(),
            input: None,
            is_repeated: false,
            is_consumed: false,
            repository_change: RepositoryChange::None,
            git_answers: Answers::default(),
            has_changed_tree: false,
            made: FxHashMap::default(),
            output: None,
            commands: keeps_commands.then(FxHashSet::default),
            noted: FxHashSet::default(),
            parsed: FxHashMap::default(),
            aliases: FxHashMap::default(),
            substituted: FxHashMap::default(),
            escaped: Vec::new(),
            traps: Vec::new(),
            document: None,
            found_present: Vec::new(),
            calls: Vec::new(),
            depth: 0,
            steps: 0,
        }
    }

    /// The state of the agent's shell before the command.
    pub fn first_world(&self, cwd: &Path) -> World {
        let mut world = World { cwd: Some(cwd.into()), ..World::default() };
        world.export("HOME", self.policy.places().home.to_string_lossy());
        world
    }

    /// Runs the command that the agent gave.
    pub fn run_root(&mut self, command: &str, world: World) -> Result<()> {
        self.run_to_exit(command.into(), Origin::Root, world)
    }

    /// Runs text in a new shell. `arguments` start with `$0`.
    pub fn run_in_new_shell(
        &mut self,
        code: &Arg,
        world: &World,
        arguments: Vec<String>,
    ) -> Result<()> {
        let document = self
            .document
            .take_if(|(text, _)| **text == code.text)
            .map(|(_, body)| Origin::Document(body));
        self.run_to_exit(
            code.text.as_str().into(),
            document.unwrap_or_else(|| origin_of(code)),
            world.child(arguments),
        )
    }

    fn run_to_exit(&mut self, text: Rc<str>, origin: Origin, world: World) -> Result<()> {
        let outer_traps = std::mem::take(&mut self.traps);
        let last = self.run_text(text, origin, vec![world.clone()])?.worlds()?;
        for trap in std::mem::replace(&mut self.traps, outer_traps) {
            let worlds = if last.is_empty() { vec![world.clone()] } else { last.clone() };
            self.run_text(trap.text.as_str().into(), origin_of(&trap), worlds)?;
        }
        Ok(())
    }

    fn run_text(&mut self, text: Rc<str>, origin: Origin, worlds: Vec<World>) -> Result<Outcome> {
        let source = self.analysis.sources.add(text.clone(), origin);
        self.run_range(source, &text, 0..text.len(), worlds)
    }

    fn run_range(
        &mut self,
        source: usize,
        text: &Rc<str>,
        range: Range<usize>,
        worlds: Vec<World>,
    ) -> Result<Outcome> {
        let script = match self.parsed.get(&(source, range.clone())) {
            Some(script) => script.clone(),
            None => Rc::new(Script::parse(source, text.clone(), range.clone())?),
        };
        if self.is_repeated && self.analysis.sources.is_editable(source) {
            self.parsed.insert((source, range), script.clone());
        }
        self.nested(|this| {
            this.sequence(&script, script.lists.iter().flat_map(|list| &list.0), worlds)
        })
    }

    /// Bounds recursion through substitutions, functions, wrappers and shells.
    pub fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.steps += 1;
        if self.depth > 2 * DEEPEST_NESTING {
            return Err(Error::TooDeep);
        }
        if self.steps > MOST_STEPS {
            return Err(Error::TooMany("steps"));
        }
        let result = run(self);
        self.depth -= 1;
        result
    }

    pub fn repeated<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = std::mem::replace(&mut self.is_repeated, true);
        let result = run(self);
        self.is_repeated = before;
        result
    }

    /// As [`Self::capture`], where the model does not see the output.
    pub fn consumed<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Stream)> {
        let before = std::mem::replace(&mut self.is_consumed, true);
        let result = self.capture(run);
        self.is_consumed = before;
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

    /// Also gives what was printed, by every branch in turn.
    pub fn capture<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Stream)> {
        let outer = self.output.replace(Vec::new());
        let result = run(self);
        let printed = std::mem::replace(&mut self.output, outer);
        Ok((result?, Stream::concatenate(printed.unwrap_or_default())))
    }

    pub fn is_captured(&self) -> bool {
        self.output.is_some()
    }

    pub fn print(&mut self, stream: Stream) {
        if let Some(output) = &mut self.output {
            output.push(stream);
        }
    }

    pub fn print_line(&mut self, line: &str) {
        self.print(Stream::known(format!("{line}\n")));
    }

    pub fn input_stream(&self) -> Stream {
        self.input.as_ref().map_or_else(Stream::unknown, |input| input.stream.clone())
    }

    pub fn input_text(&self) -> Result<Rc<str>> {
        let Some(input) = &self.input else { return Ok(marks::unknown().into()) };
        if let Some(text) = input.text.get() {
            return Ok(text.clone());
        }
        let text = input.stream.text(self.policy)?;
        Ok(input.text.get_or_init(|| text).clone())
    }

    /// The text of a file that this command has written, or of its standard input.
    pub fn made_file(&self, world: &World, name: &str) -> Option<Stream> {
        if matches!(name, "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0") {
            return Some(self.input_stream());
        }
        let path = world.locate(name).filter(|_| !self.made.is_empty())?;
        self.made.get(&normalize(&path))?.clone()
    }

    pub fn file_stream(&self, world: &World, name: &str) -> Stream {
        self.made_file(world, name)
            .or_else(|| world.locate(name).map(Stream::of_file))
            .unwrap_or_else(Stream::unknown)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        path.is_dir() || matches!(self.made.get(&normalize(path)), Some(None))
    }

    pub fn make_folder(&mut self, path: &Path) {
        for folder in normalize(path).ancestors() {
            self.made.entry(folder.to_owned()).or_insert(None);
        }
    }

    /// The paths that an argument may be. Where branches printed several lines, it may be any.
    pub fn paths(&self, world: &World, arg: &Arg) -> Vec<PathBuf> {
        let is_list = arg.form == Form::Listed && arg.text.contains('\n');
        let lines = if is_list { arg.text.lines().collect() } else { vec![arg.text.as_str()] };
        lines
            .into_iter()
            .filter(|line| line.len() < 4096)
            .filter_map(|line| world.locate(line))
            .collect()
    }

    pub fn touch(&mut self, world: &World, arg: &Arg, effect: Effect) {
        if arg.text.starts_with("/proc/") && arg.text.ends_with("/environ") {
            self.reveal_environment(world);
        }
        for path in self.paths(world, arg) {
            self.touch_path(path, effect.clone());
        }
    }

    pub fn touch_path(&mut self, path: PathBuf, effect: Effect) {
        let is_device = matches!(
            path.to_str(),
            Some("/dev/null" | "/dev/stdin" | "/dev/stdout" | "/dev/stderr" | "/dev/tty")
        );
        self.has_changed_tree |=
            !is_device && matches!(effect, Effect::Write(_) | Effect::Remove | Effect::RemoveTree);
        if !is_device && self.noted.insert((path.clone(), effect.clone())) {
            self.analysis.accesses.push(Access::Path(path, effect));
        }
    }

    /// Notes an access after which a path may mean something new.
    pub fn note(&mut self, access: Access) {
        if matches!(access, Access::Transfer(_)) {
            self.noted.clear();
        }
        self.analysis.accesses.push(access);
    }

    /// The command would print what `--env-file` put into the environment.
    pub fn reveal_environment(&mut self, world: &World) {
        for file in &world.loaded_files {
            self.touch_path(file.clone(), Effect::Read);
        }
    }

    pub fn note_command(&mut self, command: impl FnOnce() -> SimpleCommand) {
        if let Some(seen) = &mut self.commands {
            let command = command();
            if seen.insert(command.clone()) {
                self.analysis.commands.push(command);
            }
        }
    }
}

fn origin_of(code: &Arg) -> Origin {
    code.word.filter(|_| code.form == Form::Literal).map_or(Origin::Computed, Origin::Word)
}
