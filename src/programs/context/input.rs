//! The input and the files that a program finds, with what the command has made so far.

use std::path::Path;
use std::rc::Rc;

use super::Context;
use crate::host::decode_text;
use crate::host::files::{self, Kind};
use crate::host::paths::normalize;
use crate::inventory::Inventory;
use crate::policy::{Operation, Verdict};
use crate::programs::call::Call;
use crate::programs::spec::role::Role;
use crate::shell::error::Result;
use crate::shell::state::ShellState;
use crate::shell::stream::{Input, Stream, Texts};
use crate::shell::system::is_standard_input;
use crate::shell::{Arg, marks};

/// A list of files or a script is smaller than this.
const LARGEST_READ: usize = 8 << 20;

impl Context<'_> {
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

    /// Whether a file's contents are kept from the agent. They are if the policy cannot say.
    pub fn is_secret(&self, path: &Path) -> bool {
        !matches!(
            Inventory::new(self.policy).judge(path, Operation::Read),
            Ok(Verdict::Allowed | Verdict::Hidden(_))
        )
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
        {
            match files::read(path, LARGEST_READ) {
                Ok(Some(bytes)) => return Ok(decode_text(&bytes).into()),
                // The command itself would get this text, so the failure must not excuse it.
                Err(error) if !error.is_denied() && is_maybe_regular(path) => {
                    self.failed_read.get_or_init(|| error);
                }
                Ok(None) | Err(_) => {}
            }
        }
        Ok(format!("{}\n", marks::UNKNOWN).into())
    }

    fn deferred_text(&self, number: usize) -> Result<Rc<str>> {
        Ok(self.deferred[number](self.policy)?.into())
    }
}

fn is_maybe_regular(path: &Path) -> bool {
    matches!(files::kind(path), Ok(Some(Kind::File)) | Err(_))
}
