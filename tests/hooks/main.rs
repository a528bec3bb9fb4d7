//! `readignore hook`, as each agent calls it. `payloads/` was captured from the real programs.
#![cfg(unix)]

mod adapters;
mod captured;
mod claude_code;
mod cline;
mod dialects;
mod droid;
mod every_agent;
mod hard_starts;
mod kimi;
mod own_commands;
mod qwen;
mod registration;
mod searches;
mod shells;
#[path = "../support/mod.rs"]
mod support;
mod wrapper;

use serde_json::Value;
use support::{Ran, Scratch};

const SECRET: &str = "zq7Xv2Lm9Rt4Kp";
const MARKER: &str = "[readignore:masked ";
const POLICY: &str =
    ".env\n.env.*\n!.env.example\nsecrets/\n[edit]\nlocked.txt\n[delete]\nkept.txt\n.env\n";

fn project() -> Scratch {
    let dotenv = format!("API_KEY={SECRET}\n");
    Scratch::with(&[
        (".readignore", POLICY),
        (".env", &dotenv),
        (".env.example", "API_KEY=\n"),
        ("sub/.env", &dotenv),
        ("secrets/key.txt", SECRET),
        ("secrets/n.txt", "a\n"),
        ("a.txt", "K=public\n"),
        ("locked.txt", "a\n"),
        ("kept.txt", "a\n"),
    ])
}

/// Calls the hook. The payload's project is `/home/dev/app`.
fn hook(project: &Scratch, agent: &str, payload: &Value) -> Ran {
    project.readignore_with_input(&["hook", agent], localised(project, payload))
}

fn localised(project: &Scratch, payload: &Value) -> String {
    payload.to_string().replace("/home/dev", project.home.to_str().unwrap())
}

fn reply(ran: &Ran) -> Value {
    serde_json::from_str(&ran.stdout).unwrap_or_default()
}
