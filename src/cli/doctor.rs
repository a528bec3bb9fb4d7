//! `readignore doctor`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Context;
use serde::Serialize;

use super::install::findings::{self, caution, counted, mark, some_of};
use super::install::report::short;
use super::output::{Progress, print_json};
use crate::agents;
use crate::agents::plan::{Scope, Target};
use crate::host::printable;
use crate::install::contents::Holdings;
use crate::install::health::{self, AgentHealth, Finding, Laboratory, ProjectTree, ScopeHealth};
use crate::install::target;
use crate::inventory::Inventory;
use crate::policy;

const LEGEND: &str = "\
The guard refuses a tool call before it runs; the mask hides secrets in what a call prints; the
wrapper masks a shell command while it runs, and when it fails.";

/// Try each layer against a made-up secret, and show what is really in force
#[derive(clap::Args)]
pub struct Args {
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
pub(super) struct Diagnosis {
    in_force: bool,
    /// Whether a finding is about a secret that can still reach the model.
    leaves_secrets_open: bool,
    policies: Vec<String>,
    /// The project's `[read]` and `[use]` files and folders.
    protected: Vec<String>,
    agents: Vec<AgentHealth>,
    sandbox: Option<Sandbox>,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Sandbox {
    works: bool,
    problem: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let project = target::locate(Scope::Project)?;
    let report = Diagnosis::of(&project)?;
    if args.json {
        print_json(&report)?
    } else {
        report.print(&project)?
    }
    Ok(if report.in_force { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Diagnosis {
    pub(super) fn of(project: &Target) -> anyhow::Result<Self> {
        let laboratory = Laboratory::new().context("cannot make a temporary project")?;
        let examined = Self::examine(project, laboratory);
        let mut report = examined
            .unwrap_or_else(|error| Self { findings: Finding::all_in(error), ..Self::default() });
        report.findings = findings::arrange(report.findings);
        report.in_force = !report.has_errors() && report.agents.iter().any(|agent| agent.in_force);
        Ok(report)
    }

    fn examine(project: &Target, mut laboratory: Laboratory) -> Result<Self, policy::Error> {
        let (policy, mut progress) = (target::open_policy(project)?, Progress::new("examining"));
        let survey = ProjectTree::take(&policy, &project.root, &mut || progress.tick())?;
        laboratory.has_command_rules = !policy.settings().commands.is_empty();
        let targets = target::at_every_scope(project, &policy);
        let agents: Vec<_> = agents::ALL
            .iter()
            .filter_map(|agent| health::examine(agent, &targets, &laboratory))
            .collect();

        let mut findings: Vec<_> = agents.iter().flat_map(|agent| agent.findings.clone()).collect();
        findings.extend(health::lint(&survey));
        findings.extend(health::sandbox_openings(&policy));
        let contents = Holdings::of_project(&policy, &project.root, &mut || progress.tick());
        let has_user_policy = survey.files.iter().any(|file| file.is_global);
        let home = if has_user_policy { Holdings::of_home(&policy) } else { Holdings::default() };
        findings.extend(health::exposure(&survey, &contents, &home));
        let listing = Inventory::new(&policy).complete(&mut |_| progress.tick());
        findings.extend(health::gaps_in_the_mask(&policy, &listing));
        let problem = laboratory.try_sandbox(&project.binary).err();
        let slash = |is_folder| if is_folder { "/" } else { "" };
        Ok(Self {
            in_force: false,
            leaves_secrets_open: findings.iter().any(|finding| finding.leaves_secret_open),
            policies: survey.files.iter().map(|file| short(&file.path, project)).collect(),
            protected: survey
                .secrets()
                .map(|seen| short(&seen.path, project) + slash(seen.is_folder))
                .collect(),
            agents,
            sandbox: Some(Sandbox { works: problem.is_none(), problem }),
            findings,
        })
    }

    pub(super) fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    pub(super) fn print(&self, project: &Target) -> std::io::Result<()> {
        let mut out = anstream::stdout().lock();
        if !self.policies.is_empty() {
            let protected = if self.protected.is_empty() {
                "no file here yet".into()
            } else {
                some_of(&self.protected, 6)
            };
            writeln!(out, "Policy   {}\nSecrets  {protected}", some_of(&self.policies, 4))?;
        }
        match self.sandbox.as_ref().map(|sandbox| &sandbox.problem) {
            Some(None) => writeln!(
                out,
                "Sandbox  {} kernel, for an agent started with `readignore run -- AGENT`",
                mark(true)
            )?,
            Some(Some(problem)) => {
                writeln!(out, "Sandbox  {} {}", mark(false), printable(problem))?
            }
            None => {}
        }
        if !self.agents.is_empty() {
            writeln!(
                out,
                "\n{:<13} {:<9} {:<19} {:<6} {:<8} IN A HOSTILE CHECKOUT",
                "AGENT", "SCOPE", "GUARD", "MASK", "WRAPPER"
            )?;
            self.agents.iter().try_for_each(|agent| print_agent(&mut out, agent))?;
            writeln!(out, "{LEGEND}")?;
        }
        findings::print(&mut out, &self.findings, project)?;
        let is_partial = self.in_force && self.leaves_secrets_open;
        let sign = if is_partial { caution() } else { mark(self.in_force) };
        writeln!(out, "\n{sign} {}", self.verdict())
    }

    fn verdict(&self) -> String {
        let guarded: Vec<_> =
            self.agents.iter().filter(|agent| agent.in_force).map(|agent| agent.id).collect();
        match self.findings.iter().filter(|finding| finding.is_error()).count() {
            0 if self.agents.is_empty() => {
                "No agent was found. Once you have one, run `readignore setup`.".into()
            }
            0 if guarded.is_empty() => "No agent is guarded. Run `readignore setup`.".into(),
            0 if self.leaves_secrets_open => format!(
                "The hooks work for {}, but the secrets named above are not fully protected.",
                guarded.join(", ")
            ),
            0 => format!("Protection is in force for {}.", guarded.join(", ")),
            errors => format!("Protection is not fully in force: {}.", counted(errors, "error")),
        }
    }
}

fn print_agent(out: &mut impl Write, health: &AgentHealth) -> std::io::Result<()> {
    let Some(capabilities) = agents::find(health.id).map(|agent| agent.capabilities) else {
        return Ok(());
    };
    if health.scopes.is_empty() {
        return writeln!(out, "{:<13} {:<9} {} not installed", health.id, "-", mark(false));
    }
    for &ScopeHealth { scope, guard, mask, wrapper, .. } in &health.scopes {
        let strength = match capabilities.tested_with {
            _ if !guard => "not in force".to_owned(),
            None => format!("{}, untested", capabilities.strength),
            Some(_) => capabilities.strength.to_owned(),
        };
        let hostile = match scope {
            Scope::System if health.holds_in_hostile_checkout => "holds",
            _ if health.holds_in_hostile_checkout => "left to the system install",
            Scope::Project | Scope::User if capabilities.needs_sandbox.is_none() => {
                "needs --system or readignore run"
            }
            _ => "needs readignore run",
        };
        let [mask, wrapper] = [mask, wrapper].map(|layer| layer.map_or("-".to_owned(), mark));
        writeln!(
            out,
            "{:<13} {:<9} {} {strength:<17} {mask}      {wrapper}        {hostile}",
            health.id,
            scope.name(),
            mark(guard)
        )?;
    }
    Ok(())
}
