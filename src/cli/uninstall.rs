//! `readignore uninstall`.

use std::process::ExitCode;

use super::install::report::{ChangeReport, Mode};
use super::install::selection::{self, ScopeArgs};
use crate::agents::Agent;
use crate::agents::plan::{Scope, Target};
use crate::install::{self, InstallStatus, target};

/// Take readignore out of an agent's settings, and leave the policy
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("which").args(["agent", "all"]).required(true)))]
pub struct Args {
    #[arg(value_parser = selection::agent_ids())]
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
    let mut report = ChangeReport::new(args.mode);
    if let Some(id) = &args.agent {
        let agent = selection::named(id, &target)?;
        report.apply(agent.id, &target, install::uninstall(agent, &target));
    }
    // Last in, first out, so that a folder that two agents share goes as it came.
    for agent in selection::those(&target, |_| args.all).into_iter().rev() {
        match install::uninstall(agent, &target) {
            // Committing no change still clears up after a killed run.
            Ok(outcome) if outcome.changes.is_empty() && args.mode.dry_run => {}
            Ok(outcome) if outcome.changes.is_empty() => outcome.changes.commit()?,
            outcome => report.apply(agent.id, &target, outcome),
        }
    }
    if args.all && !report.has_changes() && !report.has_failed() && !args.mode.json {
        anstream::println!("Nothing is installed at {} scope.", target.scope.name());
    }
    let user = Target { scope: Scope::User, ..target.clone() };
    let is_left = |agent: &Agent| InstallStatus::of(agent, &user).is_present();
    let tells_of_others = args.all && target.scope == Scope::Project && !args.mode.json;
    let status = report.finish("removed", "not installed")?;
    if tells_of_others && !selection::those(&user, is_left).is_empty() {
        anstream::println!(
            "Your user hooks stay. `readignore uninstall --all --global` removes them, and \
             `readignore setup --undo` all that setup did."
        );
    }
    Ok(status)
}
