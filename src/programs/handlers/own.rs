//! Commands that concern readignore itself.

use crate::host::ours::has_our_name;
use crate::programs::access::{Access, Tampering};
use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::env_files::with_default_env_file;
use crate::programs::spec::meaning::Meaning;
use crate::shell::error::Result;
use crate::shell::stream::Stream;

/// Any command that the spec does not list as open to the agent.
pub fn setup(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    let only_shows = call.parsed.has_any(&[Meaning::Help, Meaning::DryRun]);
    if !call.parsed.operands.is_empty() && !only_shows {
        context.note(Access::Tamper(Tampering::UserCommand));
    }
    Ok(())
}

pub fn tool(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    if call.parsed.has(Meaning::UserOnly) && !call.parsed.has(Meaning::Help) {
        context.note(Access::Tamper(Tampering::UserCommand));
    }
    Ok(())
}

pub fn exec(context: &mut Context, call: &Call) -> Result<()> {
    let mut state = with_default_env_file(&call.state);
    context.watch.iter().for_each(|watch| watch.enter_mask(&mut state));
    let mut input = context.input.clone();
    if call.parsed.has(Meaning::Key) {
        context.credential = Some("readignore exec --stdin".to_owned());
        input = Some(Stream::credential().into());
    }
    context.with_input(input, |context| context.run_command(&state, call.parsed.rest))
}

pub fn wrap(context: &mut Context, call: &Call) -> Result<()> {
    let mut state = call.state.clone();
    context.watch.iter().for_each(|watch| watch.enter_mask(&mut state));
    context.run_command(&state, call.parsed.rest)
}

/// A package manager's command to remove packages.
pub fn uninstall(context: &mut Context, call: &Call) -> Result<()> {
    context.print(Stream::unknown());
    if call.parsed.operands.iter().any(|package| has_our_name(&package.text)) {
        context.note(Access::Tamper(Tampering::Uninstall));
    }
    Ok(())
}
