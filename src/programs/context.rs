//! What the programs of one command have done so far, and what the one at hand is given.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{Access, Effect, Exposure, Unknown};
use super::exposure::{Watch, reaches_model};
use super::git_state::{GitAnswers, RepositoryChange};
use crate::host::paths::normalize;

use super::call::Call;
use super::name_listing::NameListing;
use super::notable_names::NotableNames;
use super::spec::role::Role;
use crate::host::decode_text;
use crate::host::files::{self, Kind};
use crate::inventory::Inventory;
use crate::policy::{Operation, Policy, Verdict};
use crate::secrets::formats::Format;
use crate::secrets::is_variable;
use crate::shell::error::{Error, MOST_STEPS, Result};
use crate::shell::invocation::{Code, Destination, Invocation, Step};
use crate::shell::state::ShellState;
use crate::shell::stream::{Input, Stream, Texts};
use crate::shell::system::{Writing, is_standard_input};
use crate::shell::{Arg, Form};
use crate::shell::{Dialect, marks};

/// A list of files or a script is smaller than this.
const LARGEST_READ: usize = 8 << 20;
/// A written text matters only if it is an agent's settings, which are smaller than this.
const LARGEST_KEPT: usize = 256 << 10;
/// Programs that pick and tidy a dotenv file's lines on their way into variables.
const LINE_FILTERS: [&str; 13] = [
    "cat", "grep", "egrep", "rg", "sed", "xargs", "tr", "cut", "awk", "sort", "envsubst", "head",
    "tail",
];
/// `cat build.log | grep error` is a search, which `[hide]` never refuses.
const SEARCH_PROGRAMS: [&str; 4] = ["grep", "egrep", "rg", "wc"];

type Producer<'a> = dyn Fn(&Policy) -> Result<String> + 'a;

pub struct Context<'a> {
    pub policy: &'a Policy,
    /// In the order in which they would happen.
    pub accesses: Vec<Access>,
    pub listings: Vec<NameListing>,
    pub unknowns: Vec<Unknown>,
    /// The latest program that printed a credential.
    pub credential: Option<String>,
    pub shown_credentials: Vec<String>,
    /// Only where nothing masks the command's output.
    pub watch: Option<Watch>,
    pub repository_change: RepositoryChange,
    pub git_answers: GitAnswers,
    /// Whether something has run that may add or remove files.
    pub has_changed_tree: bool,
    /// What the command has made so far: folders, and files with their text.
    pub made: FxHashMap<PathBuf, Option<Stream>>,
    /// Files that a test has found to be there.
    pub found_present: Vec<PathBuf>,
    /// Files in which a test has found a key. That may have changed, so it excuses appends alone.
    pub found_with_key: Vec<PathBuf>,
    pub is_ruled_out: bool,
    /// By the folder that a long list of files lies in.
    pub notable_names: FxHashMap<PathBuf, Option<Rc<NotableNames>>>,
    noted: FxHashSet<(PathBuf, Effect)>,
    deferred: Vec<Box<Producer<'a>>>,

    /// The standard input of the program at hand. `None` is a terminal or nothing.
    pub input: Option<Input>,
    pub output: Destination,
    /// Whether its words are evaluated more than once, so that they cannot be replaced.
    pub is_repeated: bool,
    /// Whether it only passes its files' lines on to become variables.
    is_loading: bool,
    steps: Vec<Step>,
}

/// Whether text that goes here only becomes variables, or a program's stored secret.
pub fn is_load(destination: &Destination) -> bool {
    matches!(destination.end(), Destination::Environment | Destination::SecretStore)
        && destination.stages().all(|program| program.is_some_and(is_line_filter))
}

/// Whether a command takes one value out of a file for a variable or an argument, as
/// `$(grep ^DB_URL= .env | cut -d= -f2-)` and `$(cat token)` do.
fn takes_one_value(Invocation { args, output, .. }: &Invocation) -> bool {
    let [program, arguments @ ..] = &args[..] else { return false };
    let names_key = |arg: &Arg| {
        let mut words = arg.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        words.any(|word| word.len() > 2 && is_variable(word))
    };
    let is_inverted = |arg: &Arg| arg.text.starts_with('-') && arg.text.contains('v');
    let is_dotenv = |arg: &Arg| Format::by_name(arg.text.as_ref()) == Some(Format::Dotenv);
    matches!(output.end(), Destination::Variable | Destination::Argument)
        && output.stages().all(|stage| stage.is_some_and(is_line_filter))
        && match program.text.as_str() {
            "cat" => !arguments.iter().any(is_dotenv),
            "grep" | "egrep" | "rg" | "sed" | "awk" => {
                arguments.iter().any(names_key) && !arguments.iter().any(is_inverted)
            }
            _ => false,
        }
}

fn is_line_filter(program: &str) -> bool {
    LINE_FILTERS.contains(&program.rsplit('/').next().unwrap_or(program))
}

impl<'a> Context<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        Self {
            policy,
            accesses: Vec::new(),
            listings: Vec::new(),
            unknowns: Vec::new(),
            notable_names: FxHashMap::default(),
            credential: None,
            shown_credentials: Vec::new(),
            watch: None,
            repository_change: RepositoryChange::None,
            git_answers: GitAnswers::default(),
            has_changed_tree: false,
            made: FxHashMap::default(),
            found_present: Vec::new(),
            found_with_key: Vec::new(),
            is_ruled_out: false,
            noted: FxHashSet::default(),
            deferred: Vec::new(),
            input: None,
            output: Destination::Model,
            is_repeated: false,
            is_loading: false,
            steps: Vec::new(),
        }
    }

    /// Lets `describe` say what one program does, and gives the steps for the shell to follow.
    pub fn during(
        &mut self,
        invocation: &Invocation,
        describe: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<Step>> {
        self.input.clone_from(&invocation.input);
        self.output.clone_from(&invocation.output);
        self.is_repeated = invocation.is_repeated;
        self.is_loading = is_load(&self.output)
            && invocation.args.first().is_some_and(|program| is_line_filter(&program.text))
            || takes_one_value(invocation);
        let result = describe(self);
        self.is_loading = false;
        let steps = std::mem::take(&mut self.steps);
        result.map(|()| steps)
    }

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

    /// Whether the output may become file names or commands.
    pub fn is_captured(&self) -> bool {
        !matches!(self.output, Destination::Model | Destination::Nowhere)
    }

    /// Whether the output goes to a file, a variable or a search, and not to the model as it is.
    pub fn is_consumed(&self) -> bool {
        *self.output.end() != Destination::Model
            || self.output.stages().flatten().any(|program| SEARCH_PROGRAMS.contains(&program))
    }

    /// Whether the output goes to a program that keeps it as a secret, and nowhere else.
    pub fn is_stored(&self) -> bool {
        *self.output.end() == Destination::SecretStore && is_load(&self.output)
    }

    /// Whether the output would reach the model as it is.
    pub fn is_exposed(&self, state: &ShellState) -> bool {
        self.watch.is_some() && reaches_model(&self.output, state)
    }

    pub fn expose(&mut self, exposure: Exposure) {
        if let Some(watch) = &mut self.watch {
            watch.found.get_or_insert(exposure);
        }
    }

    /// Whether any text in the command may stand for a credential.
    pub fn has_credentials(&self) -> bool {
        self.credential.is_some() || self.watch.as_ref().is_some_and(Watch::has_secret_variables)
    }

    pub fn print(&mut self, stream: Stream) {
        self.steps.push(Step::Print(stream));
    }

    pub fn print_line(&mut self, line: &str) {
        self.print(Stream::known(format!("{line}\n")));
    }

    /// Prints text that is worked out only if something uses it.
    pub fn print_later(&mut self, produce: impl Fn(&Policy) -> Result<String> + 'a) {
        let stream = self.later(produce);
        self.print(stream);
    }

    pub fn later(&mut self, produce: impl Fn(&Policy) -> Result<String> + 'a) -> Stream {
        self.deferred.push(Box::new(produce));
        Stream::Deferred(self.deferred.len() - 1)
    }

    pub fn input_stream(&self) -> Stream {
        Input::stream_of(self.input.as_ref())
    }

    /// The text of the files that a program prints or reads, or else of its standard input.
    pub fn input_of(&self, call: &Call) -> Stream {
        let files = call.operands().filter(|(_, role)| matches!(role, Role::Show | Role::Read));
        self.text_of_files(&call.state, files.map(|(file, _)| file))
    }

    /// With no file, that of standard input.
    pub fn text_of_files<'f>(
        &self,
        state: &ShellState,
        files: impl Iterator<Item = &'f Arg>,
    ) -> Stream {
        let texts: Vec<_> = files.map(|file| self.file_stream(state, &file.text)).collect();
        if texts.is_empty() { self.input_stream() } else { Stream::concatenate(texts) }
    }

    pub fn input_text(&self) -> Result<Rc<str>> {
        Input::text_of(self.input.as_ref(), self)
    }

    /// The text that this command has written to a file.
    pub fn written_text(&self, path: &Path) -> Option<Stream> {
        if self.made.is_empty() {
            return None;
        }
        self.made.get(&normalize(path))?.clone()
    }

    /// The text of a file that this command has written, or of its standard input.
    pub fn made_file(&self, state: &ShellState, name: &str) -> Option<Stream> {
        if is_standard_input(name) {
            return Some(self.input_stream());
        }
        self.written_text(&state.locate(name)?)
    }

    pub fn file_stream(&self, state: &ShellState, name: &str) -> Stream {
        self.made_file(state, name)
            .or_else(|| Some(Stream::File(state.locate(name)?.into())))
            .unwrap_or_else(Stream::unknown)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        matches!(files::is_folder(path), Ok(true))
            || matches!(self.made.get(&normalize(path)), Some(None))
    }

    pub fn make_folder(&mut self, path: &Path) {
        for folder in normalize(path).ancestors() {
            self.made.entry(folder.to_owned()).or_insert(None);
        }
    }

    /// Whether a file's contents are kept from the agent. They are if the policy cannot say.
    pub fn is_secret(&self, path: &Path) -> bool {
        !matches!(
            Inventory::new(self.policy).judge(path, Operation::Read),
            Ok(Verdict::Allowed | Verdict::Hidden(_))
        )
    }

    pub fn note_unknown(&mut self, unknown: Unknown) {
        if !self.unknowns.contains(&unknown) {
            self.unknowns.push(unknown);
        }
    }

    /// The paths that an argument may be. One that cannot be told is noted as that.
    pub fn paths(&mut self, state: &ShellState, arg: &Arg, effect: &Effect) -> Vec<PathBuf> {
        let paths = state.paths(arg);
        let is_lost = paths.is_empty() && state.cwd.is_none() && !arg.text.is_empty();
        if is_lost || marks::known(&arg.text).is_none() {
            self.note_unknown(Unknown::of(effect));
        }
        paths
    }

    pub fn touch(&mut self, state: &ShellState, arg: &Arg, effect: Effect) {
        if arg.text.starts_with("/proc/") && arg.text.ends_with("/environ") {
            self.reveal_environment(state);
        }
        for path in self.paths(state, arg, &effect) {
            self.touch_path(path, effect.clone());
        }
    }

    pub fn touch_path(&mut self, path: PathBuf, mut effect: Effect) {
        let devices = ["/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"];
        let writes = effect.writes();
        let is_needless_append = self.is_ruled_out
            && matches!(effect, Effect::Append(_))
            && self.found_with_key.contains(&normalize(&path));
        if path.to_str().is_some_and(|path| devices.contains(&path))
            || writes && self.is_spared(&path)
            || is_needless_append
        {
            return;
        }
        if self.is_loading && matches!(effect, Effect::Show | Effect::Read) && self.is_secret(&path)
        {
            self.steps.push(Step::Load(path.clone()));
            effect = Effect::Source(None);
        }
        self.has_changed_tree |= writes || matches!(effect, Effect::Remove | Effect::RemoveTree);
        if self.noted.insert((path.clone(), effect.clone())) {
            self.accesses.push(Access::Path(path, effect));
        }
    }

    pub fn succeed(&mut self) {
        self.steps.push(Step::Succeed);
    }

    /// `[ -f .env ] || cp .env.example .env` writes nothing where the file is there.
    fn is_spared(&self, path: &Path) -> bool {
        self.is_ruled_out && self.found_present.contains(&normalize(path))
    }

    /// Notes an access that is more than one path and one effect.
    pub fn note(&mut self, access: Access) {
        match &access {
            Access::Transfer(transfer) if self.is_spared(&transfer.to) => return,
            // A path may now mean something new.
            Access::Transfer(_) => self.noted.clear(),
            Access::Search(search) if self.is_loading => {
                let paths = search.operands.iter().map(|operand| search.cwd.join(&operand.text));
                if paths.clone().all(|path| matches!(files::kind(&path), Ok(Some(Kind::File)))) {
                    return paths.for_each(|path| self.touch_path(path, Effect::Read));
                }
            }
            _ => {}
        }
        self.accesses.push(access);
    }

    /// Notes a recursive listing, if the model would get it as it is.
    pub fn note_listing(&mut self, listing: NameListing) {
        let only_shortens = |program| matches!(program, Some("head" | "tail" | "sort" | "cat"));
        if *self.output.end() == Destination::Model
            && self.output.stages().all(only_shortens)
            && !self.is_repeated
        {
            self.listings.push(listing);
        }
    }

    /// Notes a write, and remembers its text in case the command goes on to run or read the file.
    pub fn write_stream(
        &mut self,
        state: &ShellState,
        file: &Arg,
        text: &Stream,
        writing: Writing,
    ) -> Result<()> {
        let path = state.locate(&file.text).filter(|path| !path.starts_with("/dev"));
        let effect = match (writing, text.known_text()) {
            (_, Some(known)) if known.len() > LARGEST_KEPT && writing == Writing::Replace => {
                Effect::Write(None)
            }
            (Writing::Replace, known) => {
                Effect::Write(known.filter(|text| !marks::has_marks(text)).map(Rc::from))
            }
            (Writing::Append, Some(known)) => Effect::Append(known.into()),
            // Only in a secret file does it matter enough to work it out.
            (Writing::Append, None) if path.as_ref().is_some_and(|path| self.is_secret(path)) => {
                Effect::Append(text.text(self)?)
            }
            (Writing::Append, None) => Effect::Append(marks::unknown().into()),
        };
        self.touch(state, file, effect);
        if let Some(path) = path {
            let text = match self.written_text(&path) {
                Some(earlier) if writing == Writing::Append => {
                    Stream::concatenate(vec![earlier, text.clone()])
                }
                _ => text.clone(),
            };
            self.made.insert(normalize(&path), Some(text));
        }
        Ok(())
    }

    /// The program at hand prints its variables.
    pub fn print_environment(&mut self, state: &ShellState) {
        self.reveal_environment(state);
        if state.holds_credential(true) {
            self.print(Stream::credential());
        }
    }

    /// The command would print what its env files put into the environment.
    pub fn reveal_environment(&mut self, state: &ShellState) {
        let was_loading = std::mem::take(&mut self.is_loading);
        for file in &state.loaded_files {
            self.touch_path(file.clone(), Effect::Read);
        }
        self.is_loading = was_loading;
    }
}

impl Texts for Context<'_> {
    /// A protected file is never opened, so no decision depends on it.
    fn file_text(&self, path: &Path) -> Result<Rc<str>> {
        if !path.starts_with("/proc")
            && !matches!(
                Inventory::new(self.policy).judge(path, Operation::Read)?,
                Verdict::Forbidden(_)
            )
            && let Ok(Some(bytes)) = files::read(path, LARGEST_READ)
        {
            return Ok(decode_text(&bytes).into());
        }
        Ok(format!("{}\n", marks::UNKNOWN).into())
    }

    fn deferred_text(&self, number: usize) -> Result<Rc<str>> {
        Ok(self.deferred[number](self.policy)?.into())
    }
}
