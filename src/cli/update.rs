//! `readignore update`.

use std::process::ExitCode;

use super::install::report::{ChangeReport, Mode};
use super::install::selection::{self, ScopeArgs};
use crate::install::{self, InstallStatus, target};

/// Bring hooks and native rules up to date with the policy and this binary
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = selection::agent_ids(), conflicts_with = "all")]
    agent: Option<String>,
    /// Every agent that is installed (the default)
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    mode: Mode,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let target = selection::with_policy(&target::locate(args.scope.scope())?)?;
    let _lock = install::lock(&target.places);
    let agents = match &args.agent {
        Some(id) => vec![selection::named(id, &target)?],
        None => selection::those(&target, |agent| InstallStatus::of(agent, &target).is_present()),
    };
    let mut report = ChangeReport::new(args.mode);
    for agent in &agents {
        report.apply(agent.id, &target, install::install(agent, &target, true));
    }
    if agents.is_empty() && !args.mode.json {
        let (scope, flag) = (target.scope.name(), target::flag(target.scope));
        anstream::println!(
            "Nothing is installed at {scope} scope. `readignore install --all{flag}` installs."
        );
    }
    report.finish("updated", "up to date")
}
