//! Registers with Cursor.

use std::path::Path;

use serde_json::json;

use crate::agents::agent::Agent;
use crate::agents::plan::{
    Condition, Entry, Invocation, MARKER, Plan, PlannedFile, Probe, Scope, Target, key,
};
use crate::agents::protocol::Reply;
use crate::agents::registration::{self, NOT_INSTALLED, TIMEOUT_SECONDS};

/// `beforeShellExecution` backs `preToolUse` up, should a command's rewrite not be applied.
const EVENTS: [&str; 6] = [
    "preToolUse",
    "beforeShellExecution",
    "beforeMCPExecution",
    "beforeReadFile",
    "beforeTabFileRead",
    "beforeSubmitPrompt",
];

/// A project's hook. No one line suits sh, fish and PowerShell, but on Windows Cursor runs the
/// `.ps1` file of this name.
const SCRIPT: &str = ".cursor/hooks/readignore";

const RULE: &str = "The files that `.readignore` or `.clineignore` lists are protected. Do not \
    read or search those under `[read]`, `[use]` or before any header, change those under \
    `[edit]`, or remove those under `[delete]`, by any route. If a call is refused, do not look \
    for a way around: `readignore peek FILE` shows a file's keys without their secrets.";

pub fn plan(agent: &Agent, target: &Target) -> Plan {
    let project = target.root.join(".cursor");
    let folder = match target.scope {
        Scope::Project => project.clone(),
        Scope::User => target.places.home.join(".cursor"),
        Scope::System => registration::system_folder("cursor", "Cursor"),
    };
    let file = folder.join("hooks.json");
    let probes = probes(target, &file);
    let mut files = vec![PlannedFile::settings(file, entries(agent, target))];
    if target.scope == Scope::Project {
        files.extend(scripts(agent, target));
        let header = "---\ndescription: Protected files\nalwaysApply: true\n---";
        let rule = format!("{header}\n<!-- {MARKER}. -->\n{RULE}\n");
        files.push(PlannedFile::whole(project.join("rules/readignore.mdc"), rule));
    }
    let hazards = vec![registration::rival(
        project.join("hooks.json"),
        Condition::ForeignHooks(key(&["hooks", "preToolUse"])),
    )];
    Plan { files, notes: Vec::new(), probes, hazards }
}

/// Cursor puts a pipe before the command or a here-document after it, so it must be a plain one.
fn entries(agent: &Agent, target: &Target) -> Vec<Entry> {
    let program = match target.scope {
        Scope::Project => SCRIPT.to_owned(),
        Scope::User | Scope::System => registration::quoted_binary(target),
    };
    let command = format!("{program} hook {}", agent.id);
    let mut handler = json!({ "command": command, "timeout": TIMEOUT_SECONDS, "failClosed": true });
    let mut entries = vec![Entry::Default { key: key(&["version"]), value: 1.into() }];
    entries.extend(registration::hooks(&EVENTS, &handler));
    // No other tool's output can be replaced, but a command may have moved its shell.
    for (event, matcher) in [("postToolUse", "^(MCP:.*|Shell)$"), ("postToolUseFailure", "^Shell$")]
    {
        handler["matcher"] = matcher.into();
        entries.extend(registration::hooks(&[event], &handler));
    }
    entries
}

fn scripts(agent: &Agent, target: &Target) -> [PlannedFile; 2] {
    let heading = format!("# {MARKER}; `readignore update` overwrites it.");
    let posix = registration::project_line(agent, &Reply::exit_2(NOT_INSTALLED));
    // Cursor loses the status of a PowerShell script, so this one refuses by its reply.
    let missing = registration::not_installed(agent);
    let powershell = registration::powershell_running(agent, "$input | readignore", &missing);
    let encoding = "$OutputEncoding = New-Object Text.UTF8Encoding $false";
    let script = target.root.join(SCRIPT);
    [
        PlannedFile::whole(
            script.with_extension("ps1"),
            format!("{heading}\n{encoding}\n{powershell}\n"),
        ),
        PlannedFile::script(script, format!("#!/bin/sh\n{heading}\n{posix}\n"), None),
    ]
}

fn probes(target: &Target, file: &Path) -> Vec<Probe> {
    let read = |cwd: &Path, file: &Path| {
        json!({
            "hook_event_name": "beforeReadFile",
            "workspace_roots": [cwd.to_string_lossy()],
            "file_path": file.to_string_lossy(),
        })
    };
    let trial = registration::reading(read, |reply| reply.json["permission"] == "deny");
    let probe = |invocation| Probe { invocation, trial, environment: Vec::new() };
    let by_standard_input = registration::probe(file, "beforeReadFile", trial);
    if cfg!(unix) {
        let (file, list) = (file.to_owned(), key(&["hooks", "beforeReadFile"]));
        vec![by_standard_input, probe(Invocation::HereDocument { file, list })]
    } else if target.scope == Scope::Project {
        vec![probe(Invocation::Script(target.root.join(SCRIPT).with_extension("ps1")))]
    } else {
        vec![by_standard_input]
    }
}
