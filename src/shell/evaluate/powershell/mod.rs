//! Follows PowerShell and cmd. A cmdlet is handed to the system as the POSIX command that does the
//! same to files.

mod binding;
mod cmdlets;
mod commands;
mod environment;
mod expressions;
mod listing;
mod members;
mod objects;
mod searching;
mod session;
mod statements;

use std::rc::Rc;

use self::session::{Session, Use};
use super::evaluator::Evaluator;
use crate::shell::dialect::Dialect;
use crate::shell::error::Result;
use crate::shell::rewrite::Origin;
use crate::shell::state::ShellState;
use crate::shell::syntax::powershell::{parse, parse_cmd};

impl Evaluator<'_> {
    pub(super) fn run_powershell(
        &mut self,
        text: Rc<str>,
        origin: Origin,
        state: ShellState,
    ) -> Result<()> {
        let block = if state.dialect == Dialect::Cmd {
            parse_cmd(&text)?
        } else {
            // Inside another shell's word, an edit would need the quoting of both.
            let sources = &mut self.summary.sources;
            parse(&text, (origin == Origin::Root).then(|| sources.add_powershell(text.clone())))?
        };
        let mut session = Session::new(self, state);
        let printed = session.block(&block, Use::Printed)?;
        session.print(&printed);
        Ok(())
    }
}
