//! Registers with both of the editor's agents.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{cascade, devin};
use crate::agents::agent::Agent;
use crate::agents::claude_style;
use crate::agents::plan::{
    Entry, Invocation, Key, Plan, PlannedFile, Probe, Scope, Target, Tolerance, key,
};
use crate::agents::registration::{self, TIMEOUT_SECONDS};

pub fn plan(agent: &Agent, target: &Target) -> Plan {
    let mut plan = Plan { notes: vec![registration::untested(agent)], ..Plan::default() };
    add_cascade(&mut plan, agent, target);
    match target.scope {
        Scope::Project => {
            let file = target.root.join(".devin/hooks.v1.json");
            add_devin(&mut plan, agent, target, file, |event| key(&[event]));
        }
        Scope::User => {
            let folder = if cfg!(windows) { "AppData/Roaming/devin" } else { ".config/devin" };
            let file = target.places.home.join(folder).join("config.json");
            add_devin(&mut plan, agent, target, file, |event| key(&["hooks", event]));
        }
        Scope::System => {
            let note = "Only Cascade is known to read the system's hooks. Each user needs \
                        `readignore install windsurf --global` for the default agent.";
            plan.notes.push(note.to_owned());
        }
    }
    plan
}

fn cascade_files(target: &Target) -> Vec<PathBuf> {
    match target.scope {
        // Reports differ on which of the two is read when both are there.
        Scope::Project => {
            let newer = Some(target.root.join(".devin/hooks.json")).filter(|file| file.exists());
            [target.root.join(".windsurf/hooks.json")].into_iter().chain(newer).collect()
        }
        Scope::User => vec![target.places.home.join(".codeium/windsurf/hooks.json")],
        Scope::System => [("windsurf", "Windsurf"), ("devin", "Devin")]
            .map(|(linux, other)| registration::system_folder(linux, other).join("hooks.json"))
            .into(),
    }
}

fn add_cascade(plan: &mut Plan, agent: &Agent, target: &Target) {
    let command = registration::refusing_line(agent, target);
    let mut handler = json!({ "command": command, "show_output": true });
    if target.scope == Scope::Project {
        handler["powershell"] = registration::powershell_line(agent, target).into();
    }
    let read = |_: &Path, file: &Path| {
        let info = json!({ "file_path": file.to_string_lossy() });
        json!({ "agent_action_name": "pre_read_code", "tool_info": info })
    };
    let (files, entries) = (cascade_files(target), registration::hooks(&cascade::EVENTS, &handler));
    let trial = registration::reading(read, |reply| reply.status == Some(2));
    plan.probes.push(registration::probe(&files[0], "pre_read_code", trial));
    plan.files.extend(files.into_iter().map(|file| PlannedFile::settings(file, entries.clone())));
}

fn add_devin(
    plan: &mut Plan,
    agent: &Agent,
    target: &Target,
    file: PathBuf,
    list: fn(&str) -> Key,
) {
    let command = registration::refusing_line(agent, target);
    let handler = json!({ "type": "command", "command": command, "timeout": TIMEOUT_SECONDS });
    let entries = devin::EVENTS.map(|(event, matcher)| Entry::Hook {
        list: list(event),
        element: json!({ "matcher": matcher, "hooks": [handler] }),
    });
    let read = |cwd: &Path, file: &Path| {
        let input = json!({ "file_path": file.to_string_lossy() });
        claude_style::call("PreToolUse", cwd, "read", input)
    };
    plan.probes.push(Probe {
        invocation: Invocation::Handler { file: file.clone(), list: list("PreToolUse") },
        trial: registration::reading(read, |reply| reply.status == Some(2)),
        environment: Vec::new(),
    });
    plan.files.push(PlannedFile::settings(file, entries.into()).tolerating(Tolerance::Comments));
}
