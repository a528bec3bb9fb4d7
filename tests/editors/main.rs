//! The hooks in editors. No editor runs here: the payloads follow their source and docs.
#![cfg(unix)]

mod cline;
mod cursor;
mod devin;
mod exposure;
mod powershell;
mod prose;
#[path = "../support/mod.rs"]
mod support;
mod vscode;

use serde_json::{Value, json};
use support::{Ran, Scratch};

const SECRET: &str = "zq7Xv2Lm9Rt4Kp";

/// `.env` and `local.json` are ignored by git, and `api/prod.yml` is not.
fn project() -> Scratch {
    let project = Scratch::with(&[
        (".readignore", ".env\nlocal.json\n/api/prod.yml\n[edit]\nlocked.txt\n"),
        (".gitignore", ".env\nlocal.json\n"),
        (".env", &format!("API_KEY={SECRET}\n")),
        ("local.json", r#"{"signing": "Hk3vB8nQ1xWz"}"#),
        ("api/prod.yml", "password: Tr5mY9cD2fLs\n"),
        ("api/main.ts", "export function handleLogin() {}\n"),
        ("copy.js", &format!("const key = '{SECRET}';\n")),
        ("locked.txt", "a\n"),
    ]);
    project
        .prepare("git init -q && git add .readignore .gitignore api/main.ts && git commit -qm a");
    project
}

/// Calls a hook. `ROOT` in the payload stands for the project.
fn hook(project: &Scratch, agent: &str, payload: &Value) -> Ran {
    let payload = payload.to_string().replace("ROOT", project.root.to_str().unwrap());
    project.readignore_with_input(&["hook", agent], payload)
}

fn reply(ran: &Ran) -> Value {
    serde_json::from_str(&ran.stdout).unwrap_or_default()
}

fn settings(project: &Scratch, file: &str) -> Value {
    project.read(file).parse().unwrap()
}

/// A call in the envelope that Claude Code introduced.
fn before(tool: &str, input: Value) -> Value {
    json!({
        "hook_event_name": "PreToolUse",
        "session_id": "one",
        "tool_name": tool,
        "tool_input": input,
    })
}

fn with(mut payload: Value, fields: Value) -> Value {
    payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    payload
}

fn is_silent(ran: &Ran) -> bool {
    ran.status == 0 && ran.stderr.is_empty() && matches!(ran.stdout.trim(), "" | "{}")
}
