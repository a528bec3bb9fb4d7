//! `readignore explain`.

use std::path::Path;
use std::process::ExitCode;

use anstream::println;
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::output::print_json;
use crate::agents::{COMMAND_RULES_VARIABLE, hook_files};
use crate::guard::{Action, Decision, Dialect, Guard, Masking, Rewrite, ToolCall};
use crate::host::environment::programs_named;
use crate::host::paths::{normalize, relative};
use crate::host::printable;
use crate::policy::Policy;
use crate::programs::{self, Access, Analysis, Effect, Sweeping, Way};
use crate::shell;

/// Show what a command or a path would touch, and which rule decides
#[derive(clap::Args)]
#[command(after_help = "Nothing is run. Examples:\n  readignore explain .env\n  \
                  readignore explain 'grep -r TODO .'")]
pub struct Args {
    /// Read the command as PowerShell or cmd
    #[arg(long)]
    windows: bool,
    /// Read the command as this shell would, such as zsh [default: bash]
    #[arg(long, conflicts_with = "windows")]
    shell: Option<String>,
    /// Judge it for an agent whose output cannot be masked
    #[arg(long)]
    unmasked: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// A path, or a command line
    #[arg(required = true, value_name = "COMMAND")]
    words: Vec<String>,
}

#[derive(Serialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Label {
    Pass,
    Approve,
    Narrow,
    Refuse,
}

impl Label {
    fn of(decision: &Decision) -> Self {
        match decision {
            Decision::Pass => Self::Pass,
            Decision::Approve => Self::Approve,
            Decision::Narrow(_) => Self::Narrow,
            Decision::Refuse(_) => Self::Refuse,
        }
    }
}

#[derive(Serialize)]
struct Row {
    access: &'static str,
    path: String,
    decision: Label,
    rule: Option<String>,
}

#[derive(Serialize)]
struct Report {
    accesses: Vec<Row>,
    /// What cannot be told without running the command.
    unknown: Vec<String>,
    decision: Label,
    message: Option<String>,
    narrowed: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (policy, hook_files) = (Policy::here()?, hook_files());
    let guard = Guard::new(&policy, &hook_files).with_command_variable(COMMAND_RULES_VARIABLE);
    let text = if let [only] = &args.words[..] { only.clone() } else { shell::join(&args.words) };
    let dialect = match &args.shell {
        _ if args.windows => Dialect::Windows,
        Some(shell) => Dialect::of_shell(shell),
        None => Dialect::Posix,
    };
    let (analysis, action) = if is_path(&text) {
        let path = policy.cwd().join(&text);
        let read = if path.is_dir() { Effect::Named } else { Effect::Show };
        let effects = [read, Effect::Write(None), Effect::RemoveTree];
        let accesses = effects.map(|effect| Access::Path(path.clone(), effect)).into();
        (Analysis { accesses, ..Analysis::default() }, Action::Read(text))
    } else {
        // The decision below reports a command that cannot be analyzed.
        let analysis = programs::analyze(&text, dialect, policy.cwd(), &policy, false);
        (analysis.unwrap_or_default(), Action::Shell { command: text, dialect, cwd: None })
    };
    let is_command = matches!(action, Action::Shell { .. });
    let masking = if args.unmasked { Masking::Off } else { Masking::On };
    let cwd = policy.cwd();
    let decision = guard.decide(&ToolCall::new("explain", cwd.to_owned(), vec![action], masking));
    let (message, narrowed) = match &decision {
        Decision::Pass | Decision::Approve => (None, None),
        Decision::Refuse(refusal) => (Some(refusal.message(cwd)), None),
        Decision::Narrow(narrowing) => match &narrowing.rewrites[..] {
            [(_, Rewrite::Command(command))] => {
                (Some(narrowing.message(cwd)), Some(command.clone()))
            }
            _ => (Some(narrowing.message(cwd)), None),
        },
    };
    let Analysis { accesses, unknowns, .. } = analysis;
    let unknown = unknowns.iter().map(ToString::to_string).collect();
    let decisions = guard.explain(&accesses, masking);
    let rows = accesses.iter().zip(&decisions).filter_map(|(access, it)| row(cwd, access, it));
    let report = Report {
        accesses: rows.collect(),
        unknown,
        decision: Label::of(&decision),
        message,
        narrowed,
    };
    if args.json {
        print_json(&report)?
    } else {
        print(&report, is_command)
    }
    Ok(ExitCode::SUCCESS)
}

/// A lone word is a path unless it could only be a program, such as `rg`.
fn is_path(text: &str) -> bool {
    Path::new(text).symlink_metadata().is_ok()
        || !text.contains(|c: char| c.is_whitespace() || "<>|;&$`(".contains(c))
            && programs_named(text).is_empty()
}

fn row(cwd: &Path, access: &Access, decision: &Decision) -> Option<Row> {
    let shown = |path: &Path| relative(&normalize(path), cwd).display().to_string();
    let (name, path) = match access {
        Access::Path(path, Effect::Named) if !path.exists() => return None,
        Access::Path(path, Effect::Write(_)) => ("write", shown(path)),
        Access::Path(path, Effect::Append(_)) => ("append", shown(path)),
        Access::Path(path, Effect::Source(_)) => ("load", shown(path)),
        Access::Path(path, Effect::Remove | Effect::RemoveTree) => ("remove", shown(path)),
        Access::Path(path, Effect::Disturb) => ("alter", shown(path)),
        Access::Path(path, _) | Access::Tree(path, _) => ("read", shown(path)),
        Access::Transfer(transfer) => {
            let name = match transfer.way {
                Way::Copy | Way::Checkout => "copy",
                Way::Link => "link",
                Way::Move => "move",
            };
            (name, format!("{} -> {}", shown(&transfer.from), shown(&transfer.to)))
        }
        Access::Search(search) => {
            let operands: Vec<_> = search
                .operands
                .iter()
                .take(4)
                .map(|operand| shown(&search.cwd.join(&operand.text)))
                .collect();
            ("search", operands.join(" ") + if search.operands.len() > 4 { " ..." } else { "" })
        }
        Access::Git(sweep) => {
            let name = match sweep.sweeping {
                Sweeping::Read => "read",
                Sweeping::Stage => "stage",
            };
            (name, format!("{} files through git", sweep.files.len()))
        }
        Access::Clean(cleaning) => ("remove", shown(&cleaning.path)),
        Access::Tamper(_) => ("alter", "readignore itself".to_owned()),
    };
    let rule = match decision {
        Decision::Pass | Decision::Approve => None,
        Decision::Narrow(narrowing) => narrowing.rule(),
        Decision::Refuse(refusal) => refusal.rule(),
    };
    Some(Row { access: name, path, decision: Label::of(decision), rule })
}

fn print(report: &Report, is_command: bool) {
    let label = |outcome| {
        let (word, colour) = match outcome {
            Label::Pass => ("pass", AnsiColor::Green),
            Label::Approve => ("approve", AnsiColor::Green),
            Label::Narrow => ("narrow", AnsiColor::Yellow),
            Label::Refuse => ("refuse", AnsiColor::Red),
        };
        let style = Style::new().bold().fg_color(Some(colour.into()));
        format!("{style}{word:6}{style:#}")
    };
    let here = std::env::current_dir()
        .map(|cwd| format!(", {}{}", cwd.display(), std::path::MAIN_SEPARATOR))
        .unwrap_or_default();
    for row in &report.accesses {
        let rule = row
            .rule
            .as_ref()
            .map(|rule| format!("  {}", rule.replacen(&here, ", ", 1)))
            .unwrap_or_default();
        println!(
            "{}  {:6}  {}",
            label(row.decision),
            row.access,
            printable(&format!("{}{rule}", row.path))
        );
    }
    let doubt = Style::new().bold().fg_color(Some(AnsiColor::Yellow.into()));
    for unknown in &report.unknown {
        println!("{doubt}?{doubt:#}       cannot tell {}", printable(unknown));
    }
    if is_command {
        let gap = if report.accesses.is_empty() && report.unknown.is_empty() { "" } else { "\n" };
        let verdict = match &report.message {
            Some(message) => message,
            None if report.unknown.is_empty() => "It does nothing that a rule forbids.",
            None => "The guard cannot tell all that it touches. That is left to the mask.",
        };
        println!("{gap}{}  {verdict}", label(report.decision));
    }
    if let Some(command) = &report.narrowed {
        println!("{}", command.lines().map(printable).collect::<Vec<_>>().join("\n"));
    }
}
