//! `readignore generate`.

use std::io::Write;
use std::process::ExitCode;

use super::install::report::short;
use super::install::selection::{self, ScopeArgs};
use super::output::print_json;
use crate::install::{self, target};

/// Print the files that an install would write where no settings exist, and write nothing
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = selection::agent_ids())]
    agent: String,
    #[command(flatten)]
    scope: ScopeArgs,
    /// Report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let target = selection::with_policy(&target::locate(args.scope.scope())?)?;
    let agent = selection::named(&args.agent, &target)?;
    let files = install::generate(agent, &target)?;
    let files = files.iter().map(|file| {
        let path = file.path.strip_prefix(&target.root).map_or_else(
            |_| short(&file.path, &target),
            |inside| inside.to_string_lossy().replace('\\', "/"),
        );
        (path, if file.executable { "755" } else { "644" }, &file.text)
    });
    if args.json {
        let files = files.map(
            |(path, mode, text)| serde_json::json!({ "path": path, "mode": mode, "text": text }),
        );
        print_json(&serde_json::json!({ "agent": agent.id, "files": files.collect::<Vec<_>>() }))?;
    } else {
        let mut out = std::io::stdout().lock();
        writeln!(out, "# {}, {} scope", agent.name, target.scope.name())?;
        for (path, mode, text) in files {
            writeln!(out, "=== {} :: {path} (mode {mode}) ===\n{}\n", agent.id, text.trim_end())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
