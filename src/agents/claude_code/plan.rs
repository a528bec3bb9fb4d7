//! Registers with Claude Code.

use std::path::Path;

use serde_json::{Value, json};

use super::settings::{DISABLE_HOOKS, managed_settings, project_settings, user_settings};
use super::wrapper;
use crate::agents::agent::Agent;
use crate::agents::claude_style::{call, is_denial};
use crate::agents::native_rules::{self, Anchor};
use crate::agents::plan::{
    Condition, Content, Entry, Hazard, Plan, PlannedFile, Probe, Scope, Target, Tolerance, Trial,
    key,
};
use crate::agents::registration::{self, TIMEOUT_SECONDS};

const EVENTS: [&str; 7] = [
    "PreToolUse",
    "PostToolUse",
    "PostToolBatch",
    "UserPromptSubmit",
    "PreCompact",
    "SessionEnd",
    "ConfigChange",
];

pub fn plan(agent: &Agent, target: &Target) -> Plan {
    let settings =
        |path, entries| PlannedFile::settings(path, entries).tolerating(Tolerance::ByteOrderMark);
    let [shared, local] = project_settings(&target.root);
    let mut notes = Vec::new();
    let files = match target.scope {
        // Started in a subfolder, Claude Code loads only the local file.
        Scope::Project => vec![
            settings(shared, shared_entries(agent, target)),
            settings(local, machine_entries(agent, target)).machine_specific(),
            PlannedFile::new(target.root.join(".claude/hooks/readignore.sh"), Content::Obsolete),
        ],
        Scope::User => {
            vec![settings(user_settings(&target.places), machine_entries(agent, target))]
        }
        Scope::System => {
            let note = "Claude Code now runs managed hooks only, since a project's hook could \
                        rewrite a call that ours passed.";
            notes.push(note.to_owned());
            let mut entries = machine_entries(agent, target);
            entries.push(Entry::Pin { key: key(&["allowManagedHooksOnly"]), value: true.into() });
            vec![settings(managed_settings(), entries)]
        }
    };
    // On Windows `doctor` gives a line to PowerShell, and Claude Code gives it to Git's bash.
    let tried = if target.scope == Scope::Project && cfg!(windows) { &files[1] } else { &files[0] };
    let mut probes = probes(&tried.path);
    if cfg!(unix) {
        probes.push(wrapper::probe(target));
    }
    Plan { files, notes, probes, hazards: hazards(target) }
}

fn group(matcher: &str, mut handler: Value) -> Value {
    handler["timeout"] = TIMEOUT_SECONDS.into();
    handler["onFailure"] = "block".into();
    json!({ "matcher": matcher, "hooks": [handler] })
}

/// For the committed file. Copilot runs its hooks without their `args`, so they are shell lines.
fn shared_entries(agent: &Agent, target: &Target) -> Vec<Entry> {
    let mut entries = Vec::new();
    for event in EVENTS {
        // Without the binary the prompt is refused, and one message is enough.
        let line = match event {
            "PreCompact" | "SessionEnd" | "ConfigChange" => registration::optional_line(agent),
            _ => registration::shell_line(agent, target),
        };
        let handler = json!({ "type": "command", "command": line });
        entries.extend(registration::hooks(&[event], &group("*", handler)));
    }
    entries.extend(native_rules::claude_code(target, Anchor::Project));
    entries
}

/// The hooks are equal in every file of one machine, and Claude Code runs equal hooks once.
fn machine_entries(agent: &Agent, target: &Target) -> Vec<Entry> {
    let binary = target.binary.to_string_lossy();
    let handler = json!({ "type": "command", "command": binary, "args": ["hook", agent.id] });
    let mut entries = registration::hooks(&EVENTS, &group("*", handler.clone()));
    entries.extend(registration::hooks(&["SessionStart"], &group("resume|fork", handler)));
    entries.extend(native_rules::claude_code(target, Anchor::Absolute));
    if cfg!(unix) {
        entries.push(wrapper::entry(target));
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

fn hazards(target: &Target) -> Vec<Hazard> {
    let mut hazards = vec![registration::switch(managed_settings(), &[DISABLE_HOOKS], true)];
    if target.scope == Scope::System {
        return hazards;
    }
    hazards.push(registration::switch(managed_settings(), &["allowManagedHooksOnly"], true));
    hazards.push(registration::switch(user_settings(&target.places), &[DISABLE_HOOKS], true));
    for file in project_settings(&target.root) {
        hazards.push(registration::switch(file.clone(), &[DISABLE_HOOKS], true));
        hazards.push(registration::rival(
            file,
            Condition::ForeignHooks(key(&["hooks", "PreToolUse"])),
        ));
    }
    if cfg!(unix) {
        hazards.extend(wrapper::hazards(target));
    }
    hazards
}
