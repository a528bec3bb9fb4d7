//! Makes the changes of `install`, `update`, `uninstall` and `setup`, and tells of them.

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::agents::plan::{Scope, Target};
use crate::cli::output::print_json;
use crate::host::{paths, printable};
use crate::install::{Changes, Error, New, Prepared};

#[derive(clap::Args, Clone, Copy, Default)]
pub struct Mode {
    /// Show the changes as a diff, and make none
    #[arg(long)]
    pub dry_run: bool,
    /// Report as JSON
    #[arg(long)]
    pub json: bool,
}

pub struct ChangeReport {
    mode: Mode,
    steps: Vec<ReportedStep>,
}

#[derive(Serialize)]
struct ReportedStep {
    /// An agent's id, or `policy`.
    subject: &'static str,
    scope: Scope,
    files: Vec<ShownChange>,
    notes: Vec<String>,
    error: Option<String>,
}

#[derive(Serialize)]
struct ShownChange {
    path: String,
    action: &'static str,
    #[serde(skip_serializing_if = "String::is_empty")]
    diff: String,
}

impl ChangeReport {
    pub fn new(mode: Mode) -> Self {
        Self { mode, steps: Vec::new() }
    }

    /// Commits an agent's changes, unless this is a dry run. A failure stops no other agent.
    pub fn apply(
        &mut self,
        subject: &'static str,
        target: &Target,
        outcome: Result<Prepared, Error>,
    ) {
        let mut step = ReportedStep {
            subject,
            scope: target.scope,
            files: Vec::new(),
            notes: Vec::new(),
            error: None,
        };
        let done = outcome.and_then(|Prepared { changes, notes }| {
            let files = self.describe(&changes, target);
            if !self.mode.dry_run {
                changes.commit()?;
            }
            step.notes = if files.is_empty() { Vec::new() } else { notes };
            step.files = files;
            Ok(())
        });
        step.error = done.err().map(|error| match &error {
            Error::Io { cause, .. }
                if cause.kind() == ErrorKind::PermissionDenied && target.scope == Scope::System =>
            {
                format!("{error}. A system install needs root: run it with sudo")
            }
            _ => error.to_string(),
        });
        self.steps.push(step);
    }

    /// As [`Self::apply`], for readignore's own files, which go unmentioned if they do not change.
    pub fn apply_policy(
        &mut self,
        target: &Target,
        changes: Result<Changes, Error>,
        note: Option<&str>,
    ) {
        if !changes.as_ref().is_ok_and(Changes::is_empty) {
            self.apply(
                "policy",
                target,
                changes.map(|changes| Prepared {
                    changes,
                    notes: note.map(str::to_owned).into_iter().collect(),
                }),
            );
        }
    }

    fn describe(&self, changes: &Changes, target: &Target) -> Vec<ShownChange> {
        // Records outside the project are our own business.
        let shown = changes
            .iter()
            .filter(|change| !change.is_record || change.path.starts_with(&target.root));
        let files = shown.map(|change| ShownChange {
            path: match &change.new {
                New::Moved(from) => {
                    format!("{} to {}", short(from, target), short(&change.path, target))
                }
                _ => short(&change.path, target),
            },
            action: change.verb(),
            diff: if self.mode.dry_run && !change.is_record {
                changes.diff(change)
            } else {
                String::new()
            },
        });
        files.collect()
    }

    pub fn has_failed(&self) -> bool {
        self.steps.iter().any(|step| step.error.is_some())
    }

    pub fn has_changes(&self) -> bool {
        self.steps.iter().any(|step| !step.files.is_empty())
    }

    /// Prints the report. `done` and `unchanged` say how a step with and without changes went.
    pub fn finish(self, done: &str, unchanged: &str) -> anyhow::Result<ExitCode> {
        if self.mode.json {
            print_json(&serde_json::json!({ "dry_run": self.mode.dry_run, "steps": self.steps }))?;
        } else {
            self.print_steps(done, unchanged)?;
        }
        self.print_errors();
        Ok(if self.has_failed() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }

    fn print_steps(&self, done: &str, unchanged: &str) -> std::io::Result<()> {
        let (mut out, bold) = (anstream::stdout(), Style::new().bold());
        for step in self.steps.iter().filter(|step| step.error.is_none()) {
            let outcome = match step.subject {
                _ if step.files.is_empty() => unchanged,
                "policy" if step.files[0].action != "remove" => "written",
                _ => done,
            };
            let would = if self.mode.dry_run && !step.files.is_empty() { "would be " } else { "" };
            writeln!(
                out,
                "{bold}{}{bold:#} ({}): {would}{outcome}",
                step.subject,
                step.scope.name()
            )?;
            for file in &step.files {
                writeln!(out, "  {} {}", file.action, file.path)?;
                print_diff(&mut out, file)?;
            }
            step.notes.iter().try_for_each(|note| writeln!(out, "  note: {}", printable(note)))?;
        }
        Ok(())
    }

    /// Prints a line for each step that changes something, with its files but not their diffs.
    pub fn print_outline(&self) -> std::io::Result<()> {
        let (mut out, mut seen) = (anstream::stdout(), std::collections::HashSet::new());
        for step in &self.steps {
            let mut heading = format!("{} ({})", step.subject, step.scope.name());
            for file in step.files.iter().filter(|file| seen.insert(&file.path)) {
                writeln!(
                    out,
                    "  {:<23} {} {}",
                    std::mem::take(&mut heading),
                    file.action,
                    file.path
                )?;
            }
        }
        Ok(())
    }

    /// Without the advice to install with `--global`, where that has been done too.
    pub fn notes(&self) -> impl Iterator<Item = &String> {
        self.steps.iter().flat_map(|step| {
            let is_global = |other: &ReportedStep| {
                other.subject == step.subject && other.scope == Scope::User && other.error.is_none()
            };
            let is_done = self.steps.iter().any(is_global);
            step.notes.iter().filter(move |note| !(is_done && note.contains("--global")))
        })
    }

    pub fn print_errors(&self) {
        for error in self.steps.iter().filter_map(|step| step.error.as_ref()) {
            eprintln!("readignore: {}", printable(error));
        }
    }
}

fn print_diff(out: &mut impl Write, file: &ShownChange) -> std::io::Result<()> {
    if !file.diff.is_empty() {
        let old = if file.action == "create" { "/dev/null" } else { &file.path };
        writeln!(out, "--- {old}\n+++ {}", file.path)?;
    }
    for line in file.diff.lines() {
        let colour = match line.chars().next() {
            Some('+') => AnsiColor::Green,
            Some('-') => AnsiColor::Red,
            _ => AnsiColor::Cyan,
        };
        let style = colour.on_default();
        writeln!(out, "{style}{line}{style:#}")?;
    }
    Ok(())
}

/// A path for people: from the working folder in the project, and from `~` in the home folder.
pub fn short(path: &Path, target: &Target) -> String {
    let is_project =
        path.starts_with(&target.root) && !target.places.home.starts_with(&target.root);
    let shown = match (std::env::current_dir(), path.strip_prefix(&target.places.home)) {
        (Ok(cwd), _) if is_project => paths::relative(path, &cwd),
        (_, Ok(rest)) => Path::new("~").join(rest),
        _ => path.to_owned(),
    };
    printable(&shown.to_string_lossy())
}
