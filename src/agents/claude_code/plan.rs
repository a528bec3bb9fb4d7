//! Registers with Claude Code.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::AGENT;
use crate::agents::native_rules::{self, Anchor};
use crate::agents::plan::{
    Condition, Content, Entry, Hazard, Plan, PlannedFile, Probe, Reply, Scope, Target, Tolerance,
    Trial, key,
};
use crate::agents::registration::{self, TIMEOUT_SECONDS};
use crate::host::Places;

const EVENTS: [&str; 7] = [
    "PreToolUse",
    "PostToolUse",
    "PostToolBatch",
    "UserPromptSubmit",
    "PreCompact",
    "SessionEnd",
    "ConfigChange",
];

/// The settings that switch hooks off, if they are there and not false.
pub const SWITCHES: [&[&str]; 2] = [&["disableAllHooks"], &["env", "CLAUDE_CODE_SHELL_PREFIX"]];

pub fn user_settings(places: &Places) -> PathBuf {
    registration::user_folder(places, "CLAUDE_CONFIG_DIR", ".claude").join("settings.json")
}

pub fn managed_settings() -> PathBuf {
    let folder = if cfg!(windows) { r"C:\Program Files\ClaudeCode" } else { "ClaudeCode" };
    registration::system_folder("claude-code", folder).join("managed-settings.json")
}

fn project_settings(target: &Target) -> [PathBuf; 2] {
    ["settings.json", "settings.local.json"].map(|name| target.root.join(".claude").join(name))
}

pub fn plan(target: &Target) -> Plan {
    let settings = |path, anchor| {
        PlannedFile::settings(path, entries(target, anchor)).tolerating(Tolerance::ByteOrderMark)
    };
    let [shared, local] = project_settings(target);
    let (files, note) = match target.scope {
        // Started in a subfolder, Claude Code loads only the local file. It runs equal hooks once.
        Scope::Project => (
            vec![
                settings(shared, Anchor::Project),
                settings(local, Anchor::Absolute).machine_specific(),
                PlannedFile::new(
                    target.root.join(".claude/hooks/readignore.sh"),
                    Content::Obsolete,
                ),
            ],
            None,
        ),
        Scope::User => (vec![settings(user_settings(&target.places), Anchor::Absolute)], None),
        Scope::System => (
            vec![settings(managed_settings(), Anchor::Absolute)],
            Some(
                "Claude Code now runs managed hooks only, since a project's hook could rewrite a call that ours passed.",
            ),
        ),
    };
    let probes = probes(&files[0].path);
    Plan {
        files,
        notes: note.map(str::to_owned).into_iter().collect(),
        probes,
        hazards: hazards(target),
    }
}

fn entries(target: &Target, anchor: Anchor) -> Vec<Entry> {
    // Copilot runs a project's hooks without their `args`, so those are shell lines.
    let mut handler = match target.scope {
        Scope::Project => {
            json!({ "type": "command", "command": registration::shell_line(&AGENT, target) })
        }
        _ => {
            json!({ "type": "command", "command": target.binary.to_string_lossy(), "args": ["hook", AGENT.id] })
        }
    };
    handler["timeout"] = TIMEOUT_SECONDS.into();
    handler["onFailure"] = "block".into();
    let mut entries = registration::hooks(&EVENTS, &json!({ "matcher": "*", "hooks": [handler] }));
    entries.extend(native_rules::claude_code(target, anchor));
    if target.scope == Scope::System {
        entries.push(Entry::Pin { key: key(&["allowManagedHooksOnly"]), value: true.into() });
    }
    entries
}

fn probes(file: &Path) -> Vec<Probe> {
    let read = |cwd: &Path, file: &Path| {
        call("PreToolUse", cwd, "Read", json!({ "file_path": file.to_string_lossy() }))
    };
    let output = |cwd: &Path, output: &str| {
        let mut payload = call("PostToolUse", cwd, "Bash", json!({ "command": "./run" }));
        payload["tool_response"] = json!({ "stdout": output, "stderr": "" });
        payload
    };
    vec![
        registration::probe(file, "PreToolUse", registration::reading(read, is_denial)),
        registration::probe(file, "PostToolUse", Trial::Mask { payload: output }),
    ]
}

/// A payload in the envelope that Codex and Gemini CLI share.
pub fn call(event: &str, cwd: &Path, tool: &str, input: Value) -> Value {
    json!({ "hook_event_name": event, "cwd": cwd.to_string_lossy(), "tool_name": tool, "tool_input": input })
}

pub fn is_denial(reply: &Reply) -> bool {
    reply.status == Some(2) || reply.json["hookSpecificOutput"]["permissionDecision"] == "deny"
}

fn hazards(target: &Target) -> Vec<Hazard> {
    let mut hazards = vec![registration::switch(managed_settings(), SWITCHES[0], true)];
    if target.scope == Scope::System {
        return hazards;
    }
    hazards.push(registration::switch(managed_settings(), &["allowManagedHooksOnly"], true));
    hazards.push(registration::switch(user_settings(&target.places), SWITCHES[0], true));
    for file in project_settings(target) {
        hazards.push(registration::switch(file.clone(), SWITCHES[0], true));
        if target.scope == Scope::Project {
            let is_set = Condition::Mentions(key(SWITCHES[1]), String::new());
            let problem = "sets CLAUDE_CODE_SHELL_PREFIX, which runs in place of the hook";
            hazards.push(registration::disabled_by(
                file.clone(),
                is_set,
                problem,
                "remove that setting",
            ));
        }
        hazards.push(registration::rival(
            file,
            Condition::ForeignHooks(key(&["hooks", "PreToolUse"])),
        ));
    }
    hazards
}
