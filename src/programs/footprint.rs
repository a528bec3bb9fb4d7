//! Where a command runs and which paths it names. This lists no folder and starts no program.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::call::{self, Call};
use super::disclosure::{self, Shown};
use super::error::Error;
use super::roles::names_in;
use super::spec::handler::Handler;
use super::spec::meaning::Meaning;
use super::spec::option::Flavor;
use super::system::{Environment, kind_on_disk};
use crate::host::paths::{normalize, resolve};
use crate::secrets::is_shell_history;
use crate::shell::error::Result;
use crate::shell::invocation::{Code, Destination, Invocation, Step};
use crate::shell::stream::{Stream, Texts};
use crate::shell::system::{FileKind, Files, Folders, Observer, Programs, Writing};
use crate::shell::{self, Arg, Dialect, Form, ShellState, marks};

#[derive(Debug, Default)]
pub struct Footprint {
    /// Absolute. A word that could be a path counts, whether or not anything is there.
    pub paths: Vec<PathBuf>,
    /// Whether its output must be judged as a settings file, as that of `docker inspect`.
    pub prints_settings: bool,
    seen: FxHashSet<PathBuf>,
}

pub fn footprint(command: &str, dialect: Dialect, cwd: &Path) -> Result<Footprint, Error> {
    let mut footprint = Footprint::default();
    let state = ShellState::new(dialect, cwd, Rc::new(Environment));
    shell::evaluate(command, state, &mut footprint, false)?;
    Ok(footprint)
}

impl Footprint {
    fn add(&mut self, state: &ShellState, name: &str) {
        if let Some(path) = state.locate(name).map(|path| normalize(&path))
            && self.seen.insert(path.clone())
        {
            self.paths.push(path);
        }
    }
}

impl Programs for Footprint {
    fn stores_input(&self, command: &[Arg]) -> bool {
        call::stores_input(command)
    }

    fn run(&mut self, invocation: &Invocation) -> Result<Vec<Step>> {
        let Invocation { args, state, output, .. } = invocation;
        let Some((program, arguments)) = args.split_first() else { return Ok(Vec::new()) };
        let call = Call::new(program, arguments, state, Flavor::POSSIBLE[0]);
        self.prints_settings |= *output.end() == Destination::Model && prints_settings(&call);
        self.add(state, ".");
        self.add(&call.state, ".");
        // A bare word lies in the working folder, which is there already.
        let names = args.iter().flat_map(|arg| names_in(&arg.text));
        for name in names.filter(|name| name.contains('/') || name == "..") {
            self.add(state, &name);
        }
        for folder in args.iter().skip(1).filter(|arg| !arg.text.contains(['/', '\n'])) {
            if state.locate(&folder.text).is_some_and(|path| self.is_folder(&path)) {
                self.add(state, &folder.text);
            }
        }
        Ok([Step::Print(Stream::unknown())]
            .into_iter()
            .chain(inner_step(&call, invocation))
            .collect())
    }
}

fn prints_settings(call: &Call) -> bool {
    let prints_variables = match call.spec().handler {
        Some(Handler::Env) => call.parsed.rest.iter().all(|arg| arg.text.contains('=')),
        handler => handler == Some(Handler::PrintEnvironment) && call.name == "printenv",
    };
    prints_variables
        || matches!(disclosure::of(call), Shown::Status | Shown::Settings)
        || call.args.iter().any(|arg| is_shell_history(arg.text.as_ref()))
}

/// The command or the shell code that a program runs in turn.
fn inner_step(call: &Call, invocation: &Invocation) -> Option<Step> {
    let start = |args: &[Arg]| Invocation {
        args: args.to_vec(),
        state: call.state.clone(),
        ..invocation.clone()
    };
    let rest = call.parsed.rest;
    let command = match call.spec().handler? {
        Handler::PosixShell => {
            let text = if call.parsed.has(Meaning::OperandIsScript) {
                rest.first()?.clone()
            } else {
                Arg::new(invocation.input.as_ref()?.stream.known_text()?, Form::Listed)
            };
            let code = Code { text, dialect: Dialect::of_shell(call.name), must_parse: false };
            return Some(Step::Interpret(code, Invocation { input: None, ..start(&[]) }));
        }
        Handler::Python | Handler::Interpreter => call.known_script()?,
        Handler::AfterSeparator => call.args.splitn(2, |arg| arg.text == "--").nth(1)?,
        Handler::Env => &rest[rest.iter().position(|arg| !arg.text.contains('='))?..],
        Handler::Wrapper
        | Handler::Injector
        | Handler::DotenvRun
        | Handler::OwnExec
        | Handler::OwnWrap
        | Handler::Xargs
        | Handler::Watch => rest,
        _ => return None,
    };
    if command.is_empty() { None } else { Some(Step::Run(start(command))) }
}

impl Observer for Footprint {
    fn read(&mut self, state: &ShellState, file: &Arg, _: &Destination) -> bool {
        self.prints_settings |= is_shell_history(file.text.as_ref());
        self.source(state, file)
    }

    fn source(&mut self, state: &ShellState, file: &Arg) -> bool {
        self.add(state, &file.text);
        false
    }

    fn write(&mut self, state: &ShellState, file: &Arg, _: &Stream, _: Writing) -> Result<()> {
        self.add(state, &file.text);
        Ok(())
    }

    fn show_loaded(&mut self, _: &ShellState) {}

    fn show_credential(&mut self) {}

    fn set_ruled_out(&mut self, _: bool) -> bool {
        false
    }
}

impl Texts for Footprint {
    fn file_text(&self, _: &Path) -> Result<Rc<str>> {
        Ok(marks::unknown().into())
    }

    fn deferred_text(&self, _: usize) -> Result<Rc<str>> {
        Ok(marks::unknown().into())
    }
}

/// A pattern stays as it is, and so stands for the folder that it starts from.
impl Folders for Footprint {
    fn list(&mut self, _: &Path) -> Result<Vec<(String, FileKind)>> {
        Ok(Vec::new())
    }

    fn kind(&self, path: &Path) -> FileKind {
        kind_on_disk(path)
    }

    fn may_exist(&self, _: &Path) -> bool {
        true
    }
}

impl Files for Footprint {
    fn physical(&self, path: &Path) -> PathBuf {
        resolve(path, path, true).path
    }

    fn is_folder(&self, path: &Path) -> bool {
        kind_on_disk(path) == FileKind::Folder
    }

    fn test_file(&mut self, _: &Path) -> Option<bool> {
        None
    }

    fn test_folder(&self, _: &Path) -> Option<bool> {
        None
    }

    fn written(&self, _: &Path) -> Option<Stream> {
        None
    }

    fn name_pipe(&mut self, _: Stream) -> String {
        marks::unknown()
    }
}
