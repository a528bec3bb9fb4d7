//! `readignore setup`.

mod hosts;
mod undo;

use std::collections::HashSet;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::ensure;

use self::hosts::Hosts;
use super::doctor;
use super::install::policies::{self, USER_POLICY_NOTE};
use super::install::report::{ChangeReport, Mode};
use super::question::confirm;
use crate::agents::plan::{Scope, Target};
use crate::agents::{self, Agent};
use crate::host::printable;
use crate::install::journal::Journal;
use crate::install::starters::Draft;
use crate::install::{self, InstallStatus, target};
use crate::scan::Records;

const PROJECT_POLICY_NOTE: &str =
    "Commit .readignore with the agents' settings and .readignore.installed, if there is one.";

/// Protect this project in one step: find its secrets, install for the agents found, and prove it
#[derive(clap::Args)]
pub struct Args {
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
    /// Work at one scope, not at both
    #[arg(long, value_name = "SCOPE", value_parser = ["project", "user"])]
    only: Option<String>,
    /// Show the changes as a diff, and make none
    #[arg(long)]
    dry_run: bool,
    /// Take back what setup did, in this project and in your home folder
    #[arg(long)]
    undo: bool,
}

/// What a setup is to do at one scope.
struct Stage {
    place: Target,
    policy: Draft,
    agents: Vec<&'static Agent>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let only = Scope::ALL.into_iter().find(|scope| args.only.as_deref() == Some(scope.name()));
    if args.undo {
        return undo::run(only, args.dry_run, args.yes);
    }
    let project = target::locate(Scope::Project)?;
    let found = found_agents(&project);
    let stages = stages(&project, &found, only)?;
    let preview = carry_out(&stages, Mode { dry_run: true, json: false })?;
    if args.dry_run {
        return preview.finish("installed", "already installed");
    }
    let drafts = || stages.iter().map(|stage| (&stage.place, &stage.policy));
    let use_files: Vec<_> = drafts().flat_map(|(_, draft)| draft.use_files.clone()).collect();
    let hosts = Hosts::named_in(&project.places, &use_files)?;

    let mut out = anstream::stdout();
    match found.iter().map(|agent| agent.name).collect::<Vec<_>>().as_slice() {
        [] => writeln!(out, "Found no agent.")?,
        names => writeln!(out, "Found {}.", names.join(", "))?,
    }
    if preview.has_changes() {
        writeln!(out, "Plan (settings are merged, and `readignore setup --undo` takes it back):")?;
        preview.print_outline()?;
    }
    drafts().try_for_each(|(place, draft)| policies::print_advice(&mut out, draft, place))?;
    hosts.print(&mut out)?;
    let has_changes = preview.has_changes() || !hosts.is_empty();
    ensure!(!has_changes || args.yes || confirm("Go ahead?", true)?, "nothing was changed");

    let lock = install::lock(&project.places);
    note_in_journal(&stages, &project)?;
    let done = carry_out(&stages, Mode::default())?;
    hosts.confirm(&project.places)?;
    drop(lock);
    done.print_errors();
    writeln!(out, "{}", if has_changes { "Done." } else { "Nothing to change." })?;
    let mut said = HashSet::new();
    for note in done.notes().filter(|&note| said.insert(note)) {
        writeln!(out, "  {}", printable(note))?;
    }
    writeln!(out)?;

    let health = doctor::Diagnosis::of(&project)?;
    health.print(&project)?;
    print_earlier_leaks(&mut out, &project)?;
    Ok(if done.has_failed() || health.has_errors() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// An instruction file alone says little: `AGENTS.md` serves many agents. It counts only if there
/// is no surer sign of any.
fn found_agents(project: &Target) -> Vec<&'static Agent> {
    let user = Target { scope: Scope::User, ..project.clone() };
    let is_sure = |agent: &&Agent| {
        target::is_detected(agent, &user) || target::own_settings(agent, project).is_some()
    };
    let found: Vec<_> = agents::ALL.into_iter().filter(is_sure).collect();
    if !found.is_empty() {
        return found;
    }
    agents::ALL.into_iter().filter(|agent| target::is_detected(agent, project)).collect()
}

fn stages(
    project: &Target,
    found: &[&'static Agent],
    only: Option<Scope>,
) -> anyhow::Result<Vec<Stage>> {
    let user = Target { scope: Scope::User, ..project.clone() };
    // In the home folder a project's settings would be the user's own.
    let is_home = project.places.home.starts_with(&project.root);
    let mut stages = Vec::new();
    if !is_home || project.git_root.is_some() {
        let agents = if is_home || only == Some(Scope::User) { Vec::new() } else { found.to_vec() };
        let policy = policies::draft(project)?;
        stages.push(Stage { place: project.clone(), policy, agents });
    }
    // What a teammate or an earlier setup left in the project is no reason to write into the home
    // folder.
    let is_used_here = |agent: &&Agent| {
        target::is_detected(agent, &user)
            || (target::own_settings(agent, project).is_some()
                && !InstallStatus::of(agent, project).is_present())
    };
    let agents: Vec<_> = found.iter().copied().filter(is_used_here).collect();
    if only != Some(Scope::Project) && !agents.is_empty() {
        stages.push(Stage { policy: policies::draft(&user)?, place: user, agents });
    }
    Ok(stages)
}

/// Before anything changes, so that a killed run can be undone too.
fn note_in_journal(stages: &[Stage], project: &Target) -> Result<(), install::Error> {
    let mut journal = Journal::open(&project.places)?;
    for Stage { place, policy, agents } in stages {
        let deeds = journal.at(place);
        deeds.note_policy(policy);
        agents.iter().for_each(|agent| deeds.note_agent(agent, place));
    }
    journal.save(project)
}

fn carry_out(stages: &[Stage], mode: Mode) -> anyhow::Result<ChangeReport> {
    let mut report = ChangeReport::new(mode);
    for Stage { place, policy, agents } in stages {
        let is_project = place.scope == Scope::Project;
        let note = if is_project { PROJECT_POLICY_NOTE } else { USER_POLICY_NOTE };
        report.apply_policy(place, policy.changes(place), Some(note));
        let target = target::with_rules(place, &target::open_policy(place)?);
        for agent in agents {
            report.apply(agent.id, &target, install::install(agent, &target, false));
        }
    }
    Ok(report)
}

/// Protection holds without this, so a failure is only told.
fn print_earlier_leaks(out: &mut impl Write, project: &Target) -> io::Result<()> {
    let records = Records::find(&project.places);
    let policy = target::open_policy(project).map_err(anyhow::Error::from);
    match policy.and_then(|policy| super::scan::search(&policy, &records)) {
        Ok(report) if report.leaks.is_empty() => writeln!(out, "{}", report.summary()),
        Ok(report) => writeln!(out, "{} `readignore scan` lists them.", report.summary()),
        Err(error) => writeln!(out, "The agents' transcripts were not searched: {error}"),
    }
}
