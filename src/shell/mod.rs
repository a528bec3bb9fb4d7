//! Works out what a command line would read, write and remove, without running it.

mod access;
mod arguments;
mod error;
mod escapes;
mod evaluate;
mod git;
pub mod glob;
mod marks;
mod programs;
mod quoting;
mod rewrite;
mod selection;
mod stream;
mod syntax;
mod windows;

use std::path::Path;

pub use access::{
    Access, Analysis, Effect, GitNarrowing, GitSweep, Operand, Search, Searcher, SimpleCommand,
    Transfer, Way,
};
pub use error::Error;
pub use marks::has_marks as has_unknown_parts;
pub use programs::names_in;
pub use quoting::{join, quote};
pub use rewrite::{Edits, Span};
pub use selection::{Globs, Selection};

use crate::policy::Policy;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    /// PowerShell or cmd.
    Windows,
}

/// Analyzes a command that would run in `cwd`. With `keeps_commands`, each simple command is listed.
pub fn analyze(
    command: &str,
    dialect: Dialect,
    cwd: &Path,
    policy: &Policy,
    keeps_commands: bool,
) -> Result<Analysis, Error> {
    if command.len() > error::LONGEST_TEXT {
        return Err(Error::TooMany("bytes"));
    }
    if command.contains('\0') || marks::has_marks(command) {
        return Err(Error::Syntax("it holds a NUL or a Unicode noncharacter"));
    }
    let mut evaluator = evaluate::Evaluator::new(policy, keeps_commands);
    let world = evaluator.first_world(cwd);
    match dialect {
        Dialect::Posix => evaluator.run_root(command, world)?,
        Dialect::Windows => windows::run(&mut evaluator, &world, command)?,
    }
    Ok(evaluator.analysis)
}
