//! Follows a command as its shell would, down every branch, and runs nothing.

mod arithmetic;
mod assignments;
mod builtins;
mod combinations;
mod command;
mod conditions;
mod control;
mod evaluator;
mod expansion;
mod fields;
mod fixpoint;
mod frames;
mod globbing;
mod invoking;
mod long_loops;
mod loops;
mod merging;
mod operators;
mod options;
mod parameters;
mod pipelines;
mod powershell;
mod redirection;
mod sharing;
mod substitution;
mod widening;
mod zsh;

use self::evaluator::Evaluator;
use super::error::{Error, LONGEST_TEXT, Result};
use super::marks;
use super::rewrite::Origin;
use super::state::ShellState;
use super::summary::Summary;
use super::system::System;

/// Hands `system` each invocation that the command may make, starting from `state`. With
/// `keeps_commands`, the summary lists each simple command.
pub fn evaluate(
    command: &str,
    state: ShellState,
    system: &mut dyn System,
    keeps_commands: bool,
) -> Result<Summary> {
    if command.len() > LONGEST_TEXT {
        return Err(Error::TooMany("bytes"));
    }
    if command.contains('\0') || marks::has_marks(command) {
        return Err(Error::Syntax("it holds a NUL or a Unicode noncharacter"));
    }
    let mut evaluator = Evaluator::new(system, keeps_commands);
    evaluator.run_to_exit(command.into(), Origin::Root, state)?;
    Ok(evaluator.summary)
}
