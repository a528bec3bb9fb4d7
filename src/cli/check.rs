//! `readignore check`.

use std::io::Write;
use std::process::ExitCode;

use serde::Serialize;

use super::install::findings::{self, counted, mark, some_of};
use super::install::report::short;
use super::output::{Progress, print_json};
use crate::agents::plan::{Scope, Target};
use crate::agents::{self, Agent};
use crate::install::health::{self, Finding, ProjectTree};
use crate::install::{InstallStatus, target};
use crate::policy::{self, PolicyFile, Section};

const RULES_SHOWN: usize = 40;

/// Find mistakes in the policy, and see whether each hook is registered
#[derive(clap::Args)]
pub struct Args {
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct CheckReport {
    ok: bool,
    policies: Vec<PolicySummary>,
    agents: Vec<Registration>,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct PolicySummary {
    file: String,
    sections: Vec<SectionSummary>,
}

#[derive(Serialize)]
struct SectionSummary {
    section: Section,
    /// The rules stand before any header, and count as `[hide]` because they name well-known noise.
    classified: bool,
    rules: Vec<String>,
}

#[derive(Serialize)]
struct Registration {
    id: &'static str,
    project: String,
    user: String,
    system: String,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let project = target::locate(Scope::Project)?;
    let mut report = examine(&project)
        .unwrap_or_else(|error| CheckReport { findings: Finding::all_in(error), ..<_>::default() });
    report.findings = findings::arrange(report.findings);
    report.ok = !report.findings.iter().any(Finding::is_error);
    if args.json {
        print_json(&report)?
    } else {
        print(&report, &project)?
    }
    Ok(if report.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn examine(project: &Target) -> Result<CheckReport, policy::Error> {
    let (policy, mut progress) =
        (target::open_policy(project)?.without_starter(), Progress::new("checking"));
    let survey = ProjectTree::take(&policy, &project.root, &mut || progress.tick())?;
    let mut findings = health::lint(&survey);
    let targets = target::at_every_scope(project, &policy);
    let agents = agents::ALL.map(|agent| registration(agent, &targets, &mut findings)).into();
    let policies = survey.files.iter().map(|file| summary(file, project)).collect();
    Ok(CheckReport { ok: false, policies, agents, findings })
}

fn registration(agent: &Agent, targets: &[Target; 3], findings: &mut Vec<Finding>) -> Registration {
    let [project, user, system] = targets.each_ref().map(|target| {
        let status = InstallStatus::of(agent, target);
        findings.extend(health::registration_findings(agent, &status));
        status.summary()
    });
    Registration { id: agent.id, project, user, system }
}

fn summary(file: &PolicyFile, project: &Target) -> PolicySummary {
    let kinds =
        Section::ALL.map(|section| (section, false)).into_iter().chain([(Section::Hide, true)]);
    let sections = kinds.map(|(section, classified)| {
        let own =
            file.rules().filter(|rule| rule.section == section && rule.classified == classified);
        let mut rules: Vec<String> = own.map(|rule| rule.text).collect();
        rules.dedup();
        SectionSummary { section, classified, rules }
    });
    PolicySummary {
        file: short(&file.path, project),
        sections: sections.filter(|it| !it.rules.is_empty()).collect(),
    }
}

fn print(report: &CheckReport, project: &Target) -> std::io::Result<()> {
    let mut out = anstream::stdout().lock();
    let errors = report.findings.iter().filter(|finding| finding.is_error()).count();
    let rules = report
        .policies
        .iter()
        .flat_map(|policy| &policy.sections)
        .map(|section| section.rules.len())
        .sum();
    let counts = [(errors, "error"), (report.findings.len() - errors, "warning")];
    let mut headline: Vec<_> = counts
        .into_iter()
        .filter(|it| it.0 > 0)
        .map(|(count, noun)| counted(count, noun))
        .collect();
    if !report.policies.is_empty() {
        let files: Vec<_> = report.policies.iter().map(|policy| policy.file.clone()).collect();
        headline.insert(0, format!("{} in {}", counted(rules, "rule"), some_of(&files, 3)));
    }
    writeln!(out, "{} {}", mark(report.ok), headline.join("; "))?;

    let agents = if report.policies.is_empty() { &[][..] } else { &report.agents };
    for agent in agents {
        let others = [("user", &agent.user), ("system", &agent.system)].into_iter();
        let others = others
            .filter(|(_, state)| *state != "not installed")
            .map(|(scope, state)| format!("; {scope}: {state}"));
        writeln!(out, "  {:<14} {}{}", agent.id, agent.project, others.collect::<String>())?;
    }
    // Only where the policy's text does not say by itself which rule is of which kind.
    for policy in report
        .policies
        .iter()
        .filter(|policy| policy.sections.iter().any(|section| section.classified))
    {
        writeln!(
            out,
            "\n{}: well-known noise before any header is hidden, not kept secret",
            policy.file
        )?;
        for SectionSummary { section, rules, .. } in &policy.sections {
            writeln!(out, "  {:<8} {}", section.to_string(), some_of(rules, RULES_SHOWN))?;
        }
    }
    findings::print(&mut out, &report.findings, project)
}
