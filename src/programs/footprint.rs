//! Where a command runs and which paths it names. This lists no folder and starts no program.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::error::Error;
use super::roles::names_in;
use super::system::{Environment, kind_on_disk};
use crate::host::paths::{normalize, resolve};
use crate::shell::error::Result;
use crate::shell::invocation::{Code, Destination, Invocation, Step};
use crate::shell::stream::{Stream, Texts};
use crate::shell::system::{FileKind, Files, Folders, Observer, Programs, Writing};
use crate::shell::{self, Arg, Dialect, Form, ShellState, marks};

#[derive(Debug, Default)]
pub struct Footprint {
    /// Absolute. A word that could be a path counts, whether or not anything is there.
    pub paths: Vec<PathBuf>,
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
    fn run(&mut self, invocation: &Invocation) -> Result<Vec<Step>> {
        let Invocation { args, state, .. } = invocation;
        self.add(state, ".");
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
        let mut steps = vec![Step::Print(Stream::unknown())];
        if let Some(code) = shell_code(invocation) {
            let dialect = Dialect::of_shell(args.iter().find(is_shell).map_or("", |arg| &arg.text));
            let shell = Invocation { args: Vec::new(), input: None, ..invocation.clone() };
            steps.push(Step::Interpret(Code { text: code, dialect, must_parse: false }, shell));
        }
        Ok(steps)
    }
}

fn is_shell(arg: &&Arg) -> bool {
    matches!(arg.text.rsplit('/').next(), Some("sh" | "bash" | "zsh" | "dash" | "pwsh"))
}

/// The text after a shell's `-c`, or else a heredoc that it is given.
fn shell_code(invocation: &Invocation) -> Option<Arg> {
    let mut rest = invocation.args.iter().skip_while(|arg| !is_shell(arg));
    rest.next()?;
    if rest.any(|arg| arg.text.starts_with('-') && arg.text.ends_with('c')) {
        return rest.next().cloned();
    }
    Some(Arg::new(invocation.input.as_ref()?.stream.known_text()?, Form::Listed))
}

impl Observer for Footprint {
    fn read(&mut self, state: &ShellState, file: &Arg, _: &Destination) -> bool {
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
