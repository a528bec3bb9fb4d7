//! Registers with Claude Code.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::settings::{SWITCHES, managed_settings, user_settings};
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

fn project_settings(target: &Target) -> [PathBuf; 2] {
    ["settings.json", "settings.local.json"].map(|name| target.root.join(".claude").join(name))
}

pub fn plan(agent: &Agent, target: &Target) -> Plan {
    let settings = |path, anchor| {
        PlannedFile::settings(path, entries(agent, target, anchor))
            .tolerating(Tolerance::ByteOrderMark)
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
                "Claude Code now runs managed hooks only, since a project's hook could rewrite \
                 a call that ours passed.",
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

fn entries(agent: &Agent, target: &Target, anchor: Anchor) -> Vec<Entry> {
    // Copilot runs a project's hooks without their `args`, so those are shell lines.
    let mut handler = match target.scope {
        Scope::Project => {
            json!({ "type": "command", "command": registration::shell_line(agent, target) })
        }
        _ => {
            let binary = target.binary.to_string_lossy();
            json!({ "type": "command", "command": binary, "args": ["hook", agent.id] })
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
