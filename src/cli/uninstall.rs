//! `readignore uninstall`.

use std::process::ExitCode;

use super::install::report::{Mode, Report};
use super::install::selection::{self, ScopeArgs};
use crate::install::{self, Status, target};

/// Take readignore out of an agent's settings, and leave the policy
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = selection::agent_ids(), required_unless_present = "all", conflicts_with = "all")]
    agent: Option<String>,
    /// Every agent that is installed
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    mode: Mode,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let place = target::locate(args.scope.scope())?;
    // The policy only serves to recognise the Go tool's copy of it.
    let target = selection::with_policy(&place).unwrap_or(place);
    let _lock = install::lock(&target.places);
    let agents = match &args.agent {
        Some(id) => vec![selection::named(id, &target)?],
        None => selection::those(&target, |agent| Status::of(agent, &target).may_be_present()),
    };
    let mut report = Report::new(args.mode);
    // Last in, first out, so that a folder that two agents share goes as it came.
    for agent in agents.iter().rev() {
        report.apply(agent.id, &target, install::uninstall(agent, &target));
    }
    if agents.is_empty() && !args.mode.json {
        anstream::println!("Nothing is installed at {} scope.", target.scope.name());
    }
    report.finish("removed", "not installed")
}
