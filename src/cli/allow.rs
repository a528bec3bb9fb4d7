//! `readignore allow`.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anstream::{print, println};
use anstyle::Style;
use anyhow::{Context, bail};

use crate::agents;
use crate::audit::consent::{self, GRANT_LIFE, RefusedCall};
use crate::audit::{self, Outcome, Record};
use crate::host::{Places, printable};

const CALLS_SHOWN: usize = 9;

/// Let one refused call through once, or bind a secret to a host
#[derive(clap::Args)]
#[command(after_help = "Run it in a terminal of your own. It shows the latest refusals and asks \
                        which to let through. The agent must then make the very same call within \
                        ten minutes. Its output is still masked.")]
pub struct Args {
    /// A secret that programs in the sandbox may use at the server which its file names
    key: Option<String>,
    /// Another server for KEY: a name, or a URL such as postgres://localhost:5433
    #[arg(long, requires = "key")]
    host: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    require_user()?;
    match args.key {
        #[cfg(target_os = "linux")]
        Some(key) => super::bind::run(&key, args.host.as_deref()),
        #[cfg(not(target_os = "linux"))]
        Some(_) => bail!("secrets are bound to hosts for the broker, which runs on Linux only"),
        None => allow_call(),
    }
}

fn allow_call() -> anyhow::Result<ExitCode> {
    let places = Places::from_environment();
    let mut calls = consent::latest(&places).context("cannot read the latest refusals")?;
    calls.truncate(CALLS_SHOWN);
    if calls.is_empty() {
        println!(
            "No refused call is waiting. `readignore log` shows those that cannot be allowed."
        );
        return Ok(ExitCode::SUCCESS);
    }
    // The latest stands last, next to the question.
    calls.iter().enumerate().rev().for_each(|(index, call)| show(index + 1, call));
    let Some(call) = choose(&calls)? else {
        println!("Nothing was allowed.");
        return Ok(ExitCode::FAILURE);
    };
    consent::grant(&places, call).context("cannot save the grant")?;
    audit::record(
        &places,
        &Record {
            agent: &call.agent,
            tool: &call.tool,
            outcome: Outcome::Granted,
            path: call.path.as_deref().map(Path::new),
            rule: call.rule.as_deref(),
        },
    );
    let minutes = GRANT_LIFE.as_secs() / 60;
    println!("Allowed once, for {minutes} minutes. Tell the agent to make the same call again.");
    Ok(ExitCode::SUCCESS)
}

/// The guard refuses this command to an agent. This stops the scripts that an agent runs.
fn require_user() -> anyhow::Result<()> {
    let is_in_sandbox = std::env::var_os("READIGNORE_SANDBOX").is_some();
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    if is_in_sandbox || agents::is_above() || !has_terminal {
        bail!("only the user can allow a call: run this in a terminal, outside the agent");
    }
    Ok(())
}

fn show(number: usize, call: &RefusedCall) {
    let (bold, dim) = (Style::new().bold(), Style::new().dimmed());
    let age = call.time.elapsed().map_or(0, |age| age.as_secs());
    let rounded = Duration::from_secs(if age < 60 { age } else { age - age % 60 });
    let when = humantime::format_duration(rounded);
    let origin = printable(&format!("{} {} in {}", call.agent, call.tool, call.folder));
    println!("{bold}{number}{bold:#}  {dim}{when} ago, {origin}{dim:#}");
    call.summary.lines().for_each(|line| println!("   {bold}{}{bold:#}", printable(line)));
    let inside = format!("{}{}", call.folder, std::path::MAIN_SEPARATOR);
    let cause: Vec<_> =
        call.path.iter().chain(&call.rule).map(|it| it.replace(&inside, "")).collect();
    if !cause.is_empty() {
        println!("   {}", printable(&cause.join(": ")));
    }
    if !call.is_masked {
        println!("   Nothing masks this call: the model gets whatever it shows.");
    }
    println!();
}

fn choose(calls: &[RefusedCall]) -> anyhow::Result<Option<&RefusedCall>> {
    loop {
        print!("Number of the call to let through once, or Enter for none: ");
        io::stdout().flush()?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        let answer = answer.trim();
        if answer.is_empty() {
            return Ok(None);
        }
        match answer.parse::<usize>().ok().and_then(|number| calls.get(number.checked_sub(1)?)) {
            Some(call) => return Ok(Some(call)),
            None => println!("No call has that number."),
        }
    }
}
