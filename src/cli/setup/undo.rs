//! `readignore setup --undo`.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use super::hosts::Hosts;
use crate::agents::plan::{Scope, Target};
use crate::cli::install::report::{ChangeReport, Mode, short};
use crate::cli::install::selection;
use crate::cli::question::confirm;
use crate::host::Places;
use crate::install::journal::{Deeds, Journal};
use crate::install::{self, InstallStatus, target};

/// What an undo is to take back.
struct Undo {
    /// `None` where no record says what `setup` did there: every hook goes, and the policy stays.
    scopes: Vec<(Target, Option<Deeds>)>,
    /// What the journal is to hold afterwards.
    journal: Journal,
    notes: Vec<String>,
}

pub fn run(only: Option<Scope>, dry_run: bool, yes: bool) -> anyhow::Result<ExitCode> {
    let project = target::locate(Scope::Project)?;
    let undo = Undo::of(&project, only)?;
    let (preview, mut notes) = undo.carry_out(Mode { dry_run: true, json: false });
    notes.extend(undo.notes.iter().cloned());
    if dry_run {
        return preview.finish("removed", "not installed");
    }
    let mut out = anstream::stdout();
    if preview.has_changes() {
        writeln!(out, "Plan:")?;
        preview.print_outline()?;
        anyhow::ensure!(yes || confirm("Go ahead?", true)?, "nothing was changed");
    }
    let _lock = install::lock(&project.places);
    let (done, _) = undo.carry_out(Mode::default());
    done.print_errors();
    if done.has_failed() {
        return Ok(ExitCode::FAILURE);
    }
    if undo.journal.is_empty() && only != Some(Scope::Project) {
        forget(&project.places)?;
    }
    undo.journal.save(&project)?;
    writeln!(out, "{}", if done.has_changes() { "Undone." } else { "Nothing to undo." })?;
    notes.iter().try_for_each(|note| writeln!(out, "  {note}"))?;
    Ok(ExitCode::SUCCESS)
}

impl Undo {
    fn of(project: &Target, only: Option<Scope>) -> anyhow::Result<Self> {
        let mut journal = Journal::open(&project.places)?;
        let (is_unrecorded, mut scopes, mut notes) = (journal.is_empty(), Vec::new(), Vec::new());
        if only != Some(Scope::User) && !project.places.home.starts_with(&project.root) {
            scopes.push((project.clone(), journal.take(project)));
        }
        let user = Target { scope: Scope::User, ..project.clone() };
        match (only, journal.living_projects().first()) {
            (Some(Scope::Project), _) => {}
            (None, Some(other)) => notes.push(format!(
                "Your user hooks stay, since {} is set up too. `readignore setup --undo --only \
                 user` removes them.",
                short(other, &user)
            )),
            _ => match journal.take(&user) {
                None if !is_unrecorded => {}
                deeds => scopes.push((user, deeds)),
            },
        }
        Ok(Self { scopes, journal, notes })
    }

    fn carry_out(&self, mode: Mode) -> (ChangeReport, Vec<String>) {
        let (mut report, mut notes) = (ChangeReport::new(mode), Vec::new());
        for (target, deeds) in self.scopes.iter().rev() {
            // Last in, first out, so that a folder that two agents share goes as it came.
            for agent in selection::those(target, |_| true).into_iter().rev() {
                let kept = match deeds.as_ref().map(|deeds| deeds.agents.get(agent.id)) {
                    Some(Some(kept)) => kept.as_slice(),
                    None if InstallStatus::of(agent, target).is_present() => &[],
                    _ => continue,
                };
                report.apply(agent.id, target, install::uninstall_except(agent, target, kept));
            }
            let Some(policy) = deeds.as_ref().and_then(|deeds| deeds.policy.as_ref()) else {
                continue;
            };
            match policy.undone(target).transpose() {
                Some(changes) => report.apply_policy(target, changes, None),
                None => notes.push(format!(
                    "{} stays, since it has been edited.",
                    short(&policy.path, target)
                )),
            }
        }
        (report, notes)
    }
}

/// Removes the indexes and the confirmed hosts. The log is the user's, and stays.
fn forget(places: &Places) -> io::Result<()> {
    let unless_missing = |removal: io::Result<()>| match removal {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other,
    };
    unless_missing(fs::remove_dir_all(&places.cache))?;
    let record = Hosts::record(places);
    record.iter().try_for_each(|record| unless_missing(fs::remove_file(record)))?;
    for path in [&places.cache].into_iter().chain(&record) {
        let above = path.ancestors().skip(1);
        // Only an empty folder goes.
        for folder in above.take_while(|it| it.starts_with(&places.home) && *it != places.home) {
            let _ = fs::remove_dir(folder);
        }
    }
    Ok(())
}
