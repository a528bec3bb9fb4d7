//! Turns an invocation into accesses, by a declared spec for each program.

mod access;

mod call;
mod context;

mod dispatch;
mod env_files;
mod error;
mod exposure;

mod file_types;
mod footprint;

mod disclosure;
mod git_state;
mod handlers;
mod loading;
mod long_lists;
mod name_listing;
mod notable_names;

mod roles;

mod selection;
pub mod spec;
mod system;

use std::path::Path;
use std::rc::Rc;

pub use access::{
    Access, Analysis, Cleaning, Effect, Exposure, GitNarrowing, GitSweep, Operand, Search,
    Searcher, Sweeping, Tampering, Transfer, Unknown, Way,
};
pub use error::Error;
pub use footprint::{Footprint, footprint};
pub use name_listing::{Lister, NameListing};
pub use roles::names_in;
pub use selection::{Globs, Selection, Selector};
pub use system::matching_paths;

use self::context::Context;
use self::exposure::Watch;
use self::system::Environment;
use crate::policy::Policy;
use crate::shell::{self, Dialect, ShellState, Summary};

/// Works out what a command would do in `cwd`. `keeps_commands` lists each simple command.
pub fn analyze(
    command: &str,
    dialect: Dialect,
    cwd: &Path,
    policy: &Policy,
    keeps_commands: bool,
) -> Result<Analysis, Error> {
    analyze_for(Output::Masked, command, dialect, cwd, policy, keeps_commands)
}

/// How a command's output reaches the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Output {
    Masked,
    /// Then [`Analysis::exposure`] is worked out too.
    Unmasked,
}

pub fn analyze_for(
    output: Output,
    command: &str,
    dialect: Dialect,
    cwd: &Path,
    policy: &Policy,
    keeps_commands: bool,
) -> Result<Analysis, Error> {
    let mut state = ShellState::new(dialect, cwd, Rc::new(Environment));
    state.export("HOME", policy.places().home.to_string_lossy());
    let mut context = Context::new(policy);
    context.watch = (output == Output::Unmasked).then(|| Watch::start(&mut state));
    let Summary { commands, has_redirection, sources } =
        shell::evaluate(command, state, &mut context, keeps_commands)?;
    let Context { accesses, listings, unknowns, shown_credentials, watch, failed_read, .. } =
        context;
    if let Some(error) = failed_read.into_inner()
        && unknowns.iter().any(Unknown::is_file_or_program)
    {
        return Err(Error::UnreadList(error));
    }
    crate::host::trace!("{dialect:?}: {} accesses, {} unknowns", accesses.len(), unknowns.len());
    Ok(Analysis {
        accesses,
        listings,
        unknowns,
        shown_credentials,
        exposure: watch.and_then(|watch| watch.found),
        commands,
        has_redirection,
        sources,
    })
}
