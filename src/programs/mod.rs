//! Turns an invocation into accesses, by a declared spec for each program.

mod access;
mod archives;
mod call;
mod context;
mod copying;
mod dispatch;
mod env_files;
mod error;
mod find;
mod footprint;
mod git;
mod git_state;
mod inline_code;
mod interpreters;
mod listing;
mod make;
mod own;
mod patches;
mod regex;
mod roles;
mod row;
mod runners;
mod searching;
mod sed;
mod selection;
pub mod spec;
mod system;
mod table;
mod text;

use std::path::Path;
use std::rc::Rc;

pub use access::{
    Access, Analysis, Effect, GitNarrowing, GitSweep, Operand, Search, Searcher, Transfer, Unknown,
    Way,
};
pub use error::Error;
pub use footprint::{Footprint, footprint};
pub use roles::names_in;
pub use selection::{Globs, Selection};
pub use system::{expand, matching_paths};

use self::context::Context;
use self::system::Environment;
use crate::policy::Policy;
use crate::shell::{self, Dialect, ShellState, Summary};

/// Works out what a command would do in `cwd`. With `keeps_commands`, each simple command is listed.
pub fn analyze(
    command: &str,
    dialect: Dialect,
    cwd: &Path,
    policy: &Policy,
    keeps_commands: bool,
) -> Result<Analysis, Error> {
    let mut state = ShellState::new(dialect, cwd, Rc::new(Environment));
    state.export("HOME", policy.places().home.to_string_lossy());
    let mut context = Context::new(policy);
    let Summary { commands, has_redirection, sources } =
        shell::evaluate(command, state, &mut context, keeps_commands)?;
    let Context { accesses, unknowns, shown_credentials, .. } = context;
    crate::host::trace!("{dialect:?}: {} accesses, {} unknowns", accesses.len(), unknowns.len());
    Ok(Analysis { accesses, unknowns, shown_credentials, commands, has_redirection, sources })
}
