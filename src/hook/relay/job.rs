//! What the relay is asked to do.

use std::io;
use std::process::Command;

use crate::hook::masking::Touched;
use crate::host::printable;
use crate::secrets::{Collector, Masker, OutputKind};

pub struct Job {
    pub command: Command,
    /// False leaves the program our own standard output. Its errors are always masked.
    pub masks_stdout: bool,
    /// Whether the program gets a terminal if we have one.
    pub keeps_terminal: bool,
}

/// The secrets of a running program, which may make new ones.
pub struct Secrets<'a> {
    pub collector: Collector<'a>,
    pub touched: Touched,
}

impl Secrets<'_> {
    pub(super) fn masker(&self) -> (Masker, OutputKind) {
        (self.collector.finish(), self.touched.kind)
    }

    /// Reads the files again, and says whether they hold anything new.
    #[cfg(unix)]
    pub(super) fn refresh(&mut self) -> Result<bool, crate::secrets::Error> {
        self.collector.refresh(&self.touched.paths)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run {}: {cause}", printable(program))]
    Start { program: String, cause: io::Error },
    #[error("cannot pass on the program's output: {0}")]
    Relay(#[from] io::Error),
}

impl Error {
    pub fn starting(command: &Command, cause: io::Error) -> Self {
        Self::Start { program: command.get_program().to_string_lossy().into_owned(), cause }
    }

    /// As a shell would end.
    pub fn status(&self) -> u8 {
        match self {
            Self::Start { cause, .. } if cause.kind() == io::ErrorKind::NotFound => 127,
            Self::Start { .. } => 126,
            Self::Relay(_) => 1,
        }
    }
}
