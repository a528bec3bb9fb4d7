//! The JavaScript plugins that forward to the binary, and the replies that they understand.

use std::path::Path;

use serde_json::{Value, json};

use super::agent::Agent;
use super::plan::{Invocation, MARKER, Probe, Scope, Target, Trial};
use super::protocol::{Answer, Reply};
use super::registration::{NOT_INSTALLED, reading};

const FORWARD: &str = include_str!("shims/forward.js");
const IMPORT: &str = "import { forward } from \"./forward.js\";";

/// One self-contained file: `source`, with the forwarding code in place of its import.
pub fn render(agent: &Agent, target: &Target, source: &str) -> String {
    let binary = if target.scope == Scope::Project {
        json!("readignore")
    } else {
        json!(target.binary.to_string_lossy())
    };
    let forward = FORWARD
        .replace("export async", "async")
        .replace("\"{not installed}\"", &json!(NOT_INSTALLED).to_string())
        .replace("\"{agent}\"", &json!(agent.id).to_string())
        .replace("\"{binary}\"", &binary.to_string());
    format!(
        "// {MARKER}; `readignore update` overwrites it.\n{}",
        source.replace(IMPORT, forward.trim_end())
    )
}

pub fn reply(answer: Answer) -> Reply {
    match answer {
        Answer::Pass | Answer::Approve => Reply::empty_object(),
        Answer::Narrow { input, note } => Reply::json(json!({ "input": input, "note": note })),
        Answer::Replace(output) => Reply::json(json!({ "output": output })),
        Answer::Refuse(message) | Answer::Fail(message) => {
            Reply::json(json!({ "refuse": message }))
        }
    }
}

/// Trials of a plugin's guard and mask, through a driver that stands in for the agent.
pub fn probes(
    file: &Path,
    driver: &'static str,
    read: fn(&Path, &Path) -> Value,
    output: fn(&Path, &str) -> Value,
) -> Vec<Probe> {
    let trials =
        [reading(read, |reply| reply.json["refuse"].is_string()), Trial::Mask { payload: output }];
    let invocation = Invocation::Plugin { file: file.to_owned(), driver };
    trials
        .map(|trial| Probe { invocation: invocation.clone(), trial, environment: Vec::new() })
        .into()
}
