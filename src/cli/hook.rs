//! `readignore hook`, the process that an agent starts around each tool call.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use serde_json::{Map, Value};

use crate::agents::{self, Agent, Reply, payload};
use crate::host::last_resort::{self, LastReply};

/// The Go tool registers its script with a timeout of 5 s, after which the call would run.
const DEADLINE: Duration = Duration::from_secs(4);

/// Answer one hook call, given as JSON on standard input (agents run this)
#[derive(clap::Args)]
pub struct Args {
    /// The agent that calls
    #[arg(value_parser = PossibleValuesParser::new(agents::ALL.map(|agent| agent.id)))]
    agent: String,
    /// Answer each line of input with a line, until it ends (plugins use this, and keep the deadline)
    #[arg(long)]
    lines: bool,
}

/// Answers a hook call before clap is built; `None` if the arguments are for another command.
pub fn intercept(arguments: &[OsString]) -> Option<ExitCode> {
    let claude_code = agents::ALL[0];
    let is_option = |word: &OsString| word.as_encoded_bytes().starts_with(b"-");
    match arguments {
        [command, id, rest @ ..]
            if command == "hook" && !is_option(id) && !rest.iter().any(is_option) =>
        {
            Some(serve_id(&id.to_string_lossy()))
        }
        // The Go tool's scripts expect status 0, which the refusal of a nameless event has.
        [command] if command == "hook-check" => Some(serve(claude_code, &Map::new().into())),
        // Copilot drops the `args` of a Claude Code hook.
        [] if is_started_as_hook() => Some(serve(claude_code, &Value::Null)),
        _ => None,
    }
}

fn is_started_as_hook() -> bool {
    let is_set = |name| std::env::var_os(name).is_some();
    (is_set("COPILOT_CLI") || is_set("COPILOT_PROJECT_DIR") || is_set("CLAUDE_PROJECT_DIR"))
        && !io::stdin().is_terminal()
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    match agents::find(&args.agent) {
        Some(agent) if args.lines => serve_lines(agent),
        _ => Ok(serve_id(&args.agent)),
    }
}

/// Each payload is judged afresh, so edits to the policy act at once here too.
fn serve_lines(agent: &'static Agent) -> anyhow::Result<ExitCode> {
    let mut input = io::stdin().lock();
    while let Some(payload) = payload::read_line(&mut input)? {
        let reply = payload
            .map_or_else(|failure| agent.fail(&Value::Null, &failure), |call| agent.answer(&call));
        writeln!(io::stdout(), "{}", reply.stdout.trim_end())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn serve_id(id: &str) -> ExitCode {
    if let Some(agent) = agents::find(id) {
        return serve(agent, &Value::Null);
    }
    // Status 2 is the refusal that most agents obey.
    let ids = agents::ALL.map(|agent| agent.id).join(", ");
    eprintln!("readignore: no agent is called {id:?}. The ids are: {ids}");
    ExitCode::from(2)
}

/// `unread` stands in for the payload until it has been parsed.
fn serve(agent: &'static Agent, unread: &Value) -> ExitCode {
    arm(agent, unread);
    let payload = match payload::read(io::stdin().lock()) {
        Ok(payload) => payload,
        Err(failure) => return send(&agent.fail(unread, &failure)),
    };
    let agent = agent.sender(&payload);
    arm(agent, &payload);
    send(&agent.answer(&payload))
}

fn arm(agent: &Agent, payload: &Value) {
    last_resort::arm(DEADLINE, |cause| {
        let Reply { stdout, stderr, status } = agent.refusal(payload, cause);
        LastReply { stdout, stderr, status: status.into() }
    });
}

fn send(reply: &Reply) -> ExitCode {
    // With the agent gone there is no one left to tell.
    let _ = io::stdout().write_all(reply.stdout.as_bytes());
    let _ = io::stderr().write_all(reply.stderr.as_bytes());
    reply.status.into()
}
