//! `readignore explain`.

use std::path::Path;
use std::process::ExitCode;

use anstream::println;
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::output::print_json;
use crate::agents::hook_files;
use crate::guard::{Action, Decision, Dialect, Guard, Rewrite, ToolCall};
use crate::host::paths::{normalize, relative};
use crate::host::printable;
use crate::policy::Policy;
use crate::shell::{self, Access, Effect, Way};

/// Show what a command or a path would touch, and which rule decides
#[derive(clap::Args)]
#[command(
    after_help = "Nothing is run. Examples:\n  readignore explain .env\n  readignore explain 'grep -r TODO .'"
)]
pub struct Args {
    /// Read the command as PowerShell or cmd
    #[arg(long)]
    windows: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// A path, or a command line
    #[arg(required = true, value_name = "COMMAND")]
    words: Vec<String>,
}

#[derive(Serialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Pass,
    Approve,
    Narrow,
    Refuse,
}

#[derive(Serialize)]
struct Row {
    access: &'static str,
    path: String,
    decision: Outcome,
    rule: Option<String>,
}

#[derive(Serialize)]
struct Report {
    accesses: Vec<Row>,
    decision: Outcome,
    message: Option<String>,
    narrowed: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (policy, hook_files) = (Policy::here()?, hook_files());
    let guard = Guard::new(&policy, &hook_files);
    let text = if let [only] = &args.words[..] { only.clone() } else { shell::join(&args.words) };
    let dialect = if args.windows { Dialect::Windows } else { Dialect::Posix };
    let (accesses, action) = if is_path(&text) {
        let path = policy.cwd().join(&text);
        let read = if path.is_dir() { Effect::Named } else { Effect::Show };
        (
            [read, Effect::Write(None), Effect::RemoveTree]
                .map(|effect| Access::Path(path.clone(), effect))
                .into(),
            Action::Read(text),
        )
    } else {
        // The decision below reports a command that cannot be analyzed.
        let accesses = shell::analyze(&text, dialect, policy.cwd(), &policy, false)
            .map(|analysis| analysis.accesses);
        (accesses.unwrap_or_default(), Action::Shell { command: text, dialect, cwd: None })
    };
    let is_command = matches!(action, Action::Shell { .. });
    let call = ToolCall {
        tool: "explain".to_owned(),
        cwd: policy.cwd().to_owned(),
        actions: vec![action],
    };
    let (decision, message, narrowed) = match guard.decide(&call) {
        Decision::Pass => (Outcome::Pass, None, None),
        Decision::Approve => (Outcome::Approve, None, None),
        Decision::Refuse(finding) => (Outcome::Refuse, Some(finding.message), None),
        Decision::Narrow(narrowing) => {
            let command = narrowing.rewrites.into_iter().find_map(|(_, rewrite)| {
                if let Rewrite::Command(command) = rewrite { Some(command) } else { None }
            });
            (Outcome::Narrow, Some(narrowing.finding.message), command)
        }
    };
    let report = Report {
        accesses: accesses.iter().filter_map(|access| row(&guard, policy.cwd(), access)).collect(),
        decision,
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
            && which::which(text).is_err()
}

fn row(guard: &Guard, cwd: &Path, access: &Access) -> Option<Row> {
    let shown = |path: &Path| relative(&normalize(path), cwd).display().to_string();
    let (name, path) = match access {
        Access::Path(path, Effect::Named) if !path.exists() => return None,
        Access::Path(path, Effect::Write(_)) => ("write", shown(path)),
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
        Access::Git(sweep) => (sweep.verb, format!("{} files through git", sweep.files.len())),
        Access::Tamper(_) => ("alter", "readignore itself".to_owned()),
    };
    let (decision, finding) = match guard.explain_access(access) {
        Ok(None) => (Outcome::Pass, None),
        Ok(finding) => (Outcome::Narrow, finding),
        Err(finding) => (Outcome::Refuse, Some(finding)),
    };
    Some(Row { access: name, path, decision, rule: finding.and_then(|finding| finding.rule) })
}

fn print(report: &Report, is_command: bool) {
    let label = |outcome| {
        let (word, colour) = match outcome {
            Outcome::Pass => ("pass", AnsiColor::Green),
            Outcome::Approve => ("approve", AnsiColor::Green),
            Outcome::Narrow => ("narrow", AnsiColor::Yellow),
            Outcome::Refuse => ("refuse", AnsiColor::Red),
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
    if is_command {
        let gap = if report.accesses.is_empty() { "" } else { "\n" };
        println!(
            "{gap}{}  {}",
            label(report.decision),
            report.message.as_deref().unwrap_or("It touches nothing protected.")
        );
    }
    if let Some(command) = &report.narrowed {
        println!("{}", command.lines().map(printable).collect::<Vec<_>>().join("\n"));
    }
}
