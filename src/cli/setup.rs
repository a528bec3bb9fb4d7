//! `readignore setup`.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{bail, ensure};

use super::doctor;
use super::install::USER_POLICY_NOTE;
use super::install::report::{Mode, Report};
use crate::agents::plan::{Scope, Target};
use crate::agents::{self, Agent};
use crate::host::printable;
use crate::install::{self, Status, starter, target};

const PROJECT_POLICY_NOTE: &str = "Add your own secrets to .readignore, and commit it with .readignore.installed and the agents' settings.";

/// Protect this project in one step: write a policy, install for the agents found, and prove it
#[derive(clap::Args)]
pub struct Args {
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
    /// Install at one scope, not at both
    #[arg(long, value_name = "SCOPE", value_parser = ["project", "user"])]
    only: Option<String>,
    /// Show the changes as a diff, and make none
    #[arg(long)]
    dry_run: bool,
}

/// What a setup is to do.
struct Setup {
    project: Target,
    needs_policy: bool,
    found: Vec<&'static Agent>,
    installs: Vec<(Scope, Vec<&'static Agent>)>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let setup = Setup::here(args.only.as_deref())?;
    let preview = setup.carry_out(Mode { dry_run: true, json: false })?;
    if args.dry_run {
        return preview.finish("installed", "already installed");
    }
    let mut out = anstream::stdout();
    match setup.found.iter().map(|agent| agent.name).collect::<Vec<_>>().as_slice() {
        [] => writeln!(out, "Found no agent.")?,
        names => writeln!(out, "Found {}.", names.join(", "))?,
    }
    if preview.has_changes() {
        writeln!(
            out,
            "Plan (settings are merged, and `readignore uninstall --all` gives them back as they were):"
        )?;
        preview.print_outline()?;
        if !args.yes {
            confirm()?;
        }
    }

    let lock = install::lock(&setup.project.places);
    let done = setup.carry_out(Mode::default())?;
    drop(lock);
    done.print_errors();
    writeln!(out, "{}", if done.has_changes() { "Done." } else { "Nothing to change." })?;
    let mut said = std::collections::HashSet::new();
    done.notes()
        .filter(|&note| said.insert(note))
        .try_for_each(|note| writeln!(out, "  {}", printable(note)))?;
    writeln!(out)?;

    let health = doctor::Report::of(&setup.project)?;
    health.print(&setup.project)?;
    Ok(if done.has_failed() || health.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

impl Setup {
    fn here(only: Option<&str>) -> anyhow::Result<Self> {
        let project = target::locate(Scope::Project)?;
        let user = Target { scope: Scope::User, ..project.clone() };
        // In the home folder a project's settings would be the user's own.
        let is_home = project.places.home.starts_with(&project.root);
        let is_wanted = |scope: &Scope| {
            only.is_none_or(|only| only == scope.name()) && !(is_home && *scope == Scope::Project)
        };
        let is_found = |agent: &&Agent| {
            target::is_detected(agent, &project) || target::is_detected(agent, &user)
        };
        let found: Vec<_> = agents::ALL.into_iter().filter(is_found).collect();
        // What a teammate or an earlier setup left in the project is no reason to write into the home folder.
        let is_used_here = |agent: &Agent| {
            target::is_detected(agent, &user)
                || (target::own_settings(agent, &project).is_some()
                    && !Status::of(agent, &project).is_present())
        };
        let personal = found.iter().copied().filter(|agent| is_used_here(agent)).collect();
        let mut installs = vec![(Scope::Project, found.clone()), (Scope::User, personal)];
        installs.retain(|(scope, agents)| is_wanted(scope) && !agents.is_empty());
        let needs_policy =
            !target::has_policy(&project.root) && (!is_home || project.git_root.is_some());
        Ok(Self { project, needs_policy, found, installs })
    }

    fn carry_out(&self, mode: Mode) -> anyhow::Result<Report> {
        let mut report = Report::new(mode);
        if self.needs_policy {
            report.apply_policy(
                &self.project,
                starter::write_project_policy(&self.project),
                PROJECT_POLICY_NOTE,
            );
        }
        for &(scope, ref agents) in &self.installs {
            let place = Target { scope, ..self.project.clone() };
            if scope == Scope::User {
                report.apply_policy(&place, starter::write_user_policy(&place), USER_POLICY_NOTE);
            }
            let target = target::with_rules(&place, &target::open_policy(&place)?);
            for agent in agents {
                report.apply(agent.id, &target, install::install(agent, &target, false));
            }
        }
        Ok(report)
    }
}

fn confirm() -> anyhow::Result<()> {
    let (mut out, mut answer) = (io::stdout(), String::new());
    write!(out, "Go ahead? [Y/n] ").and_then(|()| out.flush())?;
    let is_answered = io::stdin().read_line(&mut answer)? > 0;
    if !is_answered || !io::stdin().is_terminal() {
        writeln!(out)?;
    }
    ensure!(
        is_answered,
        "nothing was changed, since no answer came. `readignore setup --yes` does not ask"
    );
    match answer.trim().to_lowercase().as_str() {
        "" | "y" | "yes" => Ok(()),
        _ => bail!("nothing was changed"),
    }
}
