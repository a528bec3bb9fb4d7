//! `readignore adapters`, the capability matrix.

use std::io::Write;
use std::process::ExitCode;

use anstyle::Style;
use serde::Serialize;

use super::output::print_json;
use crate::agents::{self, Capabilities};
use crate::host::Places;
use crate::policy::Policy;

const HEADING: Style = Style::new().bold();

/// List the supported agents, and what is enforced on each
#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    id: &'static str,
    name: &'static str,
    /// This project has the agent's files.
    detected: bool,
    /// The home folder has them.
    detected_for_user: bool,
    #[serde(flatten)]
    capabilities: Capabilities,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // A broken policy is no reason to withhold the list.
    let root =
        Policy::here().map(|policy| policy.project_root()).or_else(|_| std::env::current_dir())?;
    let home = Places::from_environment().home;
    let rows = agents::ALL.map(|agent| Row {
        id: agent.id,
        name: agent.name,
        detected: agent.detection.in_project(&root),
        detected_for_user: agent.detection.in_home(&home),
        capabilities: agent.capabilities,
    });
    if args.json {
        print_json(&rows)?;
    } else {
        print(&rows)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn print(rows: &[Row]) -> std::io::Result<()> {
    let mut out = anstream::stdout().lock();
    // The first three columns are the Go tool's.
    let line = |[id, strength, detected, also, scopes, tested]: [&str; 6]| {
        format!("{id:<13}{strength:<10}{detected:<10}{also:<8}{scopes:<21}{tested}")
    };
    let heading = line(["ID", "STRENGTH", "DETECTED", "ALSO", "SCOPES", "TESTED WITH"]);
    writeln!(out, "{HEADING}{heading}{HEADING:#}")?;
    for Row { id, detected, capabilities: can, .. } in rows {
        let detected = if *detected { "yes" } else { "no" };
        let tested = can.tested_with.unwrap_or("untested: built from docs");
        writeln!(
            out,
            "{}",
            line([
                id,
                can.strength,
                detected,
                can.also.unwrap_or("-"),
                &can.scopes.join(","),
                tested
            ])
        )?;
    }
    let mut topic = |title: &str, text: fn(&Capabilities) -> &'static str| {
        writeln!(out, "\n{HEADING}{title}{HEADING:#}")?;
        grouped(rows, text)
            .iter()
            .try_for_each(|(text, ids)| writeln!(out, "  - {}: {text}", ids.join(", ")))
    };
    topic("Tools covered", |can| can.tools)?;
    topic("Mentions of a protected file", |can| can.mentions)?;
    topic("Narrowing of searches", |can| can.narrowing)?;
    topic("Masking of output", |can| can.mask.unwrap_or("none"))?;
    topic("Calls on failure (binary missing or crashed)", |can| can.on_failure)?;
    topic("Why an untrusted checkout needs `readignore run`", |can| {
        can.needs_sandbox.unwrap_or("the hooks of a system install hold without it")
    })
}

/// Each distinct text, with the agents that it is true of.
fn grouped(
    rows: &[Row],
    text: fn(&Capabilities) -> &'static str,
) -> Vec<(&'static str, Vec<&'static str>)> {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for row in rows {
        let text = text(&row.capabilities);
        match groups.iter_mut().find(|(known, _)| *known == text) {
            Some((_, ids)) => ids.push(row.id),
            None => groups.push((text, vec![row.id])),
        }
    }
    groups
}
