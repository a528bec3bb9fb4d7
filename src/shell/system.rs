//! All that the shell sees of the machine, and all that it reports. The caller supplies both.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::arguments::Arg;
use super::error::Result;
use super::invocation::{Destination, Invocation, Step};
use super::state::ShellState;
use super::stream::{Stream, Texts};

/// What a path leads to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    /// Only in a listing. Elsewhere links are followed.
    Link,
    Other,
    Missing,
    /// The look-up failed.
    Unknown,
}

/// The names on disk, which patterns are matched against.
pub trait Folders {
    /// What is on disk now.
    fn kind(&self, path: &Path) -> FileKind;

    /// Whether a name is taken on disk, if only by a link that leads nowhere. It may be, if the
    /// look-up fails.
    fn may_exist(&self, path: &Path) -> bool;

    /// The names in a folder, or none where the command itself would find none.
    fn list(&mut self, folder: &Path) -> Result<Vec<(String, FileKind)>>;
}

/// The file system, as the command will find it.
pub trait Files: Folders + Texts {
    /// The path with its links followed.
    fn physical(&self, path: &Path) -> PathBuf;

    /// Whether it is a folder on disk, or one that the command has made so far.
    fn is_folder(&self, path: &Path) -> bool;

    /// The answer of `test -f` at this point of the command, if it is certain.
    fn test_file(&mut self, path: &Path) -> Option<bool>;

    /// The answer of `test -d` at this point of the command, if it is certain.
    fn test_folder(&self, path: &Path) -> Option<bool>;

    /// The text that the command has written to a file so far.
    fn written(&self, path: &Path) -> Option<Stream>;

    /// May drop names that stand for ordinary files, where enough others like them remain.
    fn shorten(&mut self, _state: &ShellState, _names: &mut Vec<Arg>) {}

    /// A name from which this text can be read, as `<(...)` gives one.
    fn name_pipe(&mut self, text: Stream) -> String;
}

/// What programs do.
pub trait Programs {
    /// What the program prints and what it runs in turn, in order.
    fn run(&mut self, invocation: &Invocation) -> Result<Vec<Step>>;

    /// Whether a command keeps its input as a secret, and never prints it.
    fn stores_input(&self, command: &[Arg]) -> bool;
}

/// How the shell opens a file for output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Writing {
    Replace,
    Append,
}

/// Is told what the shell itself does. An answer of `true` says that the file's secrets have
/// gone into variables.
pub trait Observer {
    /// `< file`, whose text goes to `reader`.
    fn read(&mut self, state: &ShellState, file: &Arg, reader: &Destination) -> bool;

    /// `source file`.
    fn source(&mut self, state: &ShellState, file: &Arg) -> bool;

    fn write(
        &mut self,
        state: &ShellState,
        file: &Arg,
        text: &Stream,
        writing: Writing,
    ) -> Result<()>;

    /// Values that came from the state's `loaded_files` are printed.
    fn show_loaded(&mut self, state: &ShellState);

    /// Text that holds a [credential](super::marks::CREDENTIAL) reaches the model.
    fn show_credential(&mut self);

    /// Says whether what follows lies in a branch that the tests so far rule out, and returns
    /// the earlier setting.
    fn set_ruled_out(&mut self, is_ruled_out: bool) -> bool;
}

pub trait System: Files + Programs + Observer {}

impl<T: Files + Programs + Observer> System for T {}

/// The names under which a program reads its standard input.
pub fn is_standard_input(name: &str) -> bool {
    matches!(name, "-" | "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0")
}

/// A file's text, as the command has left it so far.
pub fn file_stream(files: &dyn Files, state: &ShellState, name: &str) -> Stream {
    match state.locate(name) {
        Some(path) => files.written(&path).unwrap_or_else(|| Stream::File(Rc::from(path))),
        None => Stream::unknown(),
    }
}
