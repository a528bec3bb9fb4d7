//! `readignore hook`, the process that an agent starts around each tool call.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::{Command, ExitCode};

use clap::builder::PossibleValuesParser;
use serde_json::{Map, Value};

use crate::install::refresh_native_rules;
use crate::{agents, hook};

/// Answer one hook call, given as JSON on standard input (agents run this)
#[derive(clap::Args)]
pub struct Args {
    /// The agent that calls
    #[arg(value_parser = PossibleValuesParser::new(agents::ALL.map(|agent| agent.id)))]
    agent: String,
    /// Answer each line of input with a line, until it ends (for plugins, which keep the deadline)
    #[arg(long)]
    lines: bool,
}

/// Serves an agent before clap is built; `None` if the arguments are for another command.
pub fn intercept(arguments: &[OsString]) -> Option<ExitCode> {
    let is_option = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    match arguments {
        [command, id, rest @ ..]
            if command == "hook" && !is_option(id) && !rest.iter().any(is_option) =>
        {
            Some(serve(&id.to_string_lossy()))
        }
        // The Go tool's scripts expect status 0, which the refusal of a nameless event has.
        [command] if command == "hook-check" => {
            hook::serve(agents::DEFAULT, &Map::new().into(), refresh_native_rules)
        }
        [command, dashes, program, arguments @ ..] if command == "wrap" && dashes == "--" => {
            let mut command = Command::new(program);
            command.args(arguments);
            Some(hook::wrap(command))
        }
        [line] if !is_option(line) => {
            agents::handover(&std::env::args_os().next()?, line).map(hook::take_over)
        }
        [] if agents::is_hook_environment() && !io::stdin().is_terminal() => {
            hook::serve(agents::DEFAULT, &Value::Null, refresh_native_rules)
        }
        _ => None,
    }
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    match agents::find(&args.agent) {
        Some(agent) if args.lines => hook::serve_lines(agent)?,
        _ => return Ok(serve(&args.agent)),
    }
    Ok(ExitCode::SUCCESS)
}

fn serve(id: &str) -> ExitCode {
    if let Some(agent) = agents::find(id) {
        hook::serve(agent, &Value::Null, refresh_native_rules);
    }
    // Status 2 is the refusal that most agents obey.
    let ids = agents::ALL.map(|agent| agent.id).join(", ");
    eprintln!("readignore: no agent is called {id:?}. The ids are: {ids}");
    ExitCode::from(2)
}
