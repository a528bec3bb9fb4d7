//! The machine as the shell sees it: real files and variables, and the table of programs.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::access::{Access, Effect, Exposure, Unknown, Way};
use super::call;
use super::context::Context;
use super::dispatch;
use super::loading::is_load;
use super::long_lists;
use crate::host::Account;
use crate::host::files::{self, Kind, LookupError};
use crate::host::paths::{normalize, resolve};
use crate::secrets::is_setting_name;
use crate::shell::arguments::{Arg, Form};
use crate::shell::error::{Error, Result};
use crate::shell::glob;
use crate::shell::invocation::{Destination, Invocation, Step};
use crate::shell::join;
use crate::shell::state::{GlobOptions, ShellState, Variables};
use crate::shell::stream::Stream;
use crate::shell::system::{FileKind, Files, Folders, Observer, Programs, Writing};

/// After this many accesses, any file may be gone. Looking through them for each test is slow.
const MOST_ACCESSES_RECALLED: usize = 64;

/// The hook's own variables, which are the agent's.
pub struct Environment;

impl Variables for Environment {
    fn value(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn names_setting(&self, name: &str) -> bool {
        is_setting_name(name)
    }

    fn home_of(&self, user: &str) -> Option<String> {
        Account::named(user).map(|account| account.home)
    }
}

/// The paths below `cwd` that a shell pattern matches.
pub fn matching_paths(pattern: &str, cwd: &Path) -> Result<Vec<String>> {
    glob::matching_paths(pattern, cwd, GlobOptions::default(), &mut Disk::default())
}

pub fn kind_on_disk(path: &Path) -> FileKind {
    match files::kind(path) {
        Ok(Some(kind)) => file_kind(kind),
        Ok(None) => FileKind::Missing,
        Err(error) if is_impossible(&error) => FileKind::Missing,
        Err(_) => FileKind::Unknown,
    }
}

fn file_kind(kind: Kind) -> FileKind {
    match kind {
        Kind::File => FileKind::File,
        Kind::Folder => FileKind::Folder,
        Kind::Link => FileKind::Link,
        Kind::Pipe | Kind::Other => FileKind::Other,
    }
}

/// A word that is no path at all, such as a long text.
fn is_impossible(error: &LookupError) -> bool {
    matches!(error.cause.kind(), ErrorKind::InvalidFilename | ErrorKind::InvalidInput)
}

#[derive(Default)]
struct Disk {
    /// The folders that may not be listed. The command fares no better, unless it runs as
    /// another user.
    closed: Vec<PathBuf>,
}

impl Folders for Disk {
    fn kind(&self, path: &Path) -> FileKind {
        kind_on_disk(path)
    }

    fn may_exist(&self, path: &Path) -> bool {
        files::exists(path).unwrap_or_else(|error| !is_impossible(&error))
    }

    fn list(&mut self, folder: &Path) -> Result<Vec<(String, FileKind)>> {
        let entries = match files::list(folder) {
            Ok(entries) => entries,
            Err(error) if is_impossible(&error) => Vec::new(),
            Err(error) if error.is_denied() => {
                self.closed.push(error.path);
                Vec::new()
            }
            Err(error) => {
                return Err(Error::Lookup(
                    format!("a folder could not be listed ({error}).").into(),
                ));
            }
        };
        Ok(entries
            .into_iter()
            .map(|entry| (entry.name.to_string_lossy().into_owned(), file_kind(entry.kind)))
            .collect())
    }
}

impl Folders for Context<'_> {
    fn kind(&self, path: &Path) -> FileKind {
        kind_on_disk(path)
    }

    fn may_exist(&self, path: &Path) -> bool {
        Disk::default().may_exist(path)
    }

    fn list(&mut self, folder: &Path) -> Result<Vec<(String, FileKind)>> {
        let mut disk = Disk::default();
        let entries = disk.list(folder);
        if let Some(closed) = disk.closed.pop() {
            self.note_unknown(Unknown::Folder(closed));
        }
        entries
    }
}

impl Files for Context<'_> {
    fn physical(&self, path: &Path) -> PathBuf {
        resolve(path, self.policy.cwd(), true).path
    }

    fn is_folder(&self, path: &Path) -> bool {
        Context::is_folder(self, path)
    }

    /// A file that is missing may yet be made, but one that is there stays unless we saw it go.
    fn test_file(&mut self, path: &Path) -> Option<bool> {
        let removes = |access: &Access| match access {
            Access::Transfer(transfer) => transfer.way == Way::Move,
            Access::Clean(_) => true,
            other => matches!(other, Access::Path(_, Effect::Remove | Effect::RemoveTree)),
        };
        if self.accesses.len() > MOST_ACCESSES_RECALLED
            || self.accesses.iter().any(removes)
            || !path.is_file()
        {
            return None;
        }
        self.found_present.push(normalize(path));
        Some(true)
    }

    fn test_folder(&self, path: &Path) -> Option<bool> {
        if self.has_changed_tree {
            return None;
        }
        Some(path.metadata().ok()?.is_dir())
    }

    fn written(&self, path: &Path) -> Option<Stream> {
        self.written_text(path)
    }

    fn shorten(&mut self, state: &ShellState, names: &mut Vec<Arg>) {
        long_lists::shorten(self, state, names, |name| long_lists::name_if(name, Form::Globbed));
    }

    fn name_pipe(&mut self, text: Stream) -> String {
        let name = format!("/dev/fd/{}", 1000 + self.made.len());
        self.made.insert(name.clone().into(), Some(text));
        name
    }
}

impl Programs for Context<'_> {
    fn stores_input(&self, command: &[Arg]) -> bool {
        call::stores_input(command)
    }

    fn run(&mut self, invocation: &Invocation) -> Result<Vec<Step>> {
        let Invocation { args, state, output, .. } = invocation;
        // A refusal of `source .env && CMD` offers `readignore exec` with that command.
        if let Some(Access::Path(_, Effect::Source(next @ None))) = self.accesses.last_mut()
            && !is_load(output)
            && args
                .first()
                .is_some_and(|name| !matches!(&*name.text, "echo" | "printf" | "env" | "printenv"))
            && args.iter().all(|arg| arg.form == Form::Literal)
        {
            *next = Some(join(&args.iter().map(|arg| arg.text.clone()).collect::<Vec<_>>()));
        }
        if args.first().is_some_and(|program| !program.is_known()) {
            self.note_unknown(Unknown::Program);
        }
        self.during(invocation, |context| dispatch::run(context, state, args))
    }
}

impl Observer for Context<'_> {
    fn read(&mut self, state: &ShellState, file: &Arg, reader: &Destination) -> bool {
        if is_load(reader) && state.paths(file).iter().any(|path| self.is_secret(path)) {
            return self.source(state, file);
        }
        self.touch(state, file, Effect::Read);
        false
    }

    fn source(&mut self, state: &ShellState, file: &Arg) -> bool {
        self.touch(state, file, Effect::Source(None));
        state.paths(file).iter().any(|path| self.is_secret(path))
    }

    fn write(
        &mut self,
        state: &ShellState,
        file: &Arg,
        text: &Stream,
        writing: Writing,
    ) -> Result<()> {
        self.write_stream(state, file, text, writing)
    }

    fn show_loaded(&mut self, state: &ShellState) {
        self.reveal_environment(state);
    }

    fn show_credential(&mut self) {
        match &self.credential {
            Some(program) if self.shown_credentials.contains(program) => {}
            Some(program) => self.shown_credentials.push(program.clone()),
            None => self.expose(Exposure::Variable),
        }
    }

    fn set_ruled_out(&mut self, is_ruled_out: bool) -> bool {
        std::mem::replace(&mut self.is_ruled_out, is_ruled_out)
    }
}
