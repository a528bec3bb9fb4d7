//! Follows PowerShell and cmd. A cmdlet is handed to the system as the POSIX command that does the
//! same to files.

mod binding;
mod cmdlets;
mod commands;
mod expressions;
mod listing;
mod members;
mod objects;
mod session;
mod statements;

use self::session::{Session, Use};
use super::evaluator::Evaluator;
use crate::shell::error::Result;
use crate::shell::state::ShellState;
use crate::shell::syntax::powershell::parse;

impl Evaluator<'_> {
    pub(super) fn run_powershell(&mut self, text: &str, state: ShellState) -> Result<()> {
        let mut session = Session::new(self, state);
        let printed = session.block(&parse(text)?, Use::Printed)?;
        session.print(&printed);
        Ok(())
    }
}
