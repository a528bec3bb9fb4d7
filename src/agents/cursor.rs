//! Cursor: hooks, and a rule that tells the model about the policy. Built from its docs.

use serde_json::{Value, json};

use super::agent::Agent;
use super::failure::Failure;
use super::payload::Fields;
use super::plan::{Condition, Entry, MARKER, Plan, PlannedFile, Scope, Target, key};
use super::profile::{Capabilities, Detection, Folder, Launch, Store, StoreKind, variables};
use super::protocol::{
    Answer, Call, Event, Output, Prompt, Protocol, Reply, Request, working_folder,
};
use super::{actions, registration};
use crate::guard::{Action, Change, HookFile, HookFileKind, Masking, Search};
use crate::host::Places;

const SETTINGS: HookFileKind = HookFileKind::Json(&["version", "hooks.preToolUse"]);

pub static AGENT: Agent = Agent {
    id: "cursor",
    name: "Cursor",
    detection: Detection {
        project: &[".cursor", ".cursorrules", ".cursorignore"],
        home: &[".cursor"],
        variables: &["CURSOR_AGENT"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: Some("soft"),
        scopes: &["project", "user", "system"],
        tools: "all, MCP and Tab included",
        mentions: "prompt refused",
        narrowing: "shell rewritten, Grep refused",
        mask: Some("MCP tools only"),
        on_failure: "refused",
        needs_sandbox: Some("its hooks were built from docs and never run"),
        tested_with: None,
    },
    launch: Launch {
        programs: &["cursor-agent", "cursor"],
        environment: &[],
        logins: &[".config/cursor/auth.json"],
        checkout_paths: &[".cursor", ".claude/settings.json", ".claude/settings.local.json"],
        daemon: None,
        key_variables: |_| variables("CURSOR_API_KEY"),
    },
    hook_files: &[
        HookFile { path: ".cursor/hooks.json", kind: SETTINGS },
        HookFile { path: "/etc/cursor/hooks.json", kind: SETTINGS },
        HookFile { path: ".cursor/rules/readignore.mdc", kind: HookFileKind::Ours },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, Folder::Home(".cursor"), "projects/*/agent-transcripts"),
        Store::new(StoreKind::Overflow, Folder::Home(".cursor"), "projects/*/agent-tools"),
        Store::new(StoreKind::Database, Folder::Home(".cursor"), "chats"),
    ],
    plan,
    protocol: &Cursor,
};

/// `beforeShellExecution` backs `preToolUse` up, should a command's rewrite not be applied.
const EVENTS: [&str; 7] = [
    "preToolUse",
    "beforeShellExecution",
    "beforeMCPExecution",
    "beforeReadFile",
    "beforeTabFileRead",
    "beforeSubmitPrompt",
    "postToolUse",
];

/// Cursor's docs do not name the arguments of its file tools.
const PATH_KEYS: [&str; 6] =
    ["file_path", "path", "filePath", "target_file", "target_directory", "target_notebook"];

const RULE: &str = "The files that `.readignore` or `.clineignore` lists are protected. Do not \
    read or search those under `[read]`, `[use]` or before any header, change those under \
    `[edit]`, or remove those under `[delete]`, by any route. If a call is refused, do not look \
    for a way around: `readignore peek FILE` shows a file's keys without their secrets.";

#[derive(Debug)]
struct Cursor;

impl Protocol for Cursor {
    fn read<'a>(&self, payload: &'a Value, _places: &Places) -> Result<Request<'a>, Failure> {
        let name = payload.text("hook_event_name")?;
        // A user's hook runs in ~/.cursor, so its own folder says nothing.
        let cwd = payload.filled("cwd")?.or(payload.strings("workspace_roots")?.into_iter().next());
        let cwd = working_folder(cwd.as_deref())?;
        let tool = payload.optional("tool_name")?.unwrap_or(name);
        let input = || payload.field("tool_input").map(actions::decoded);
        let attached = payload.items("attachments").iter().flat_map(paths).map(Action::ReadTree);
        let unmasked = |action| {
            let actions = [action].into_iter().chain(attached.clone()).collect();
            Event::Call(Call::fixed(actions).with_masking(Masking::Off))
        };
        let event = match name {
            "preToolUse" | "PreToolUse" => {
                let masking = if is_mcp(tool) { Masking::On } else { Masking::Off };
                let call = Call::new(actions(tool, &*input()?)?, input()?);
                Event::Call(call.rewritten_by(actions::rewrite_command).with_masking(masking))
            }
            "postToolUse" | "PostToolUse" if is_mcp(tool) => {
                let output = actions::decoded(&payload["tool_output"]).into_owned();
                let actions = input().and_then(|input| actions(tool, &input));
                Event::Output(Output::new(output, actions))
            }
            _ if is_notice(name) => Event::Nothing,
            "beforeShellExecution" => {
                unmasked(actions::shell(payload, actions::SYSTEM_SHELL, None)?)
            }
            "beforeMCPExecution" => {
                Event::Call(Call::fixed(vec![Action::Unknown(input()?.into_owned())]))
            }
            "beforeReadFile" | "beforeTabFileRead" => {
                unmasked(actions::read(payload, "file_path")?)
            }
            "beforeSubmitPrompt" => {
                let mut prompt = Prompt::with_mentions(payload.text("prompt")?);
                prompt.actions.extend(attached.clone());
                Event::Prompt(prompt)
            }
            _ => return Err(Failure::UnknownEvent),
        };
        Ok(Request::new(tool, cwd, event).in_session(payload))
    }

    fn reply(&self, payload: &Value, answer: Answer) -> Reply {
        let event = payload["hook_event_name"].as_str().unwrap_or_default();
        match answer {
            Answer::Pass | Answer::Approve => pass(event),
            Answer::Narrow { input, note } => Reply::json(
                json!({ "permission": "allow", "updated_input": input, "agent_message": note }),
            ),
            Answer::Replace(output) => replace_mcp_output(output),
            Answer::Refuse(message) | Answer::Fail(message) => refuse(payload, &message),
        }
    }
}

/// Whether an event asks for no permission.
fn is_notice(event: &str) -> bool {
    matches!(
        event,
        "postToolUse"
            | "PostToolUse"
            | "postToolUseFailure"
            | "sessionStart"
            | "sessionEnd"
            | "preCompact"
    )
}

fn is_mcp(tool: &str) -> bool {
    tool.starts_with("MCP:")
}

fn paths(input: &Value) -> Vec<String> {
    PATH_KEYS.iter().filter_map(|key| input.filled(key).ok()?).collect()
}

fn actions(tool: &str, input: &Value) -> Result<Vec<Action>, Failure> {
    let each_path = |action: &dyn Fn(String) -> Action| match paths(input) {
        paths if paths.is_empty() => Err(Failure::Missing("file_path")),
        paths => Ok(paths.into_iter().map(action).collect()),
    };
    match tool {
        "Shell" => {
            Ok(vec![actions::shell(input, actions::SYSTEM_SHELL, Some("working_directory"))?])
        }
        "Read" => each_path(&Action::Read),
        "Delete" => each_path(&Action::Delete),
        "Write" | "Edit" | "StrReplace" => {
            let change = match input.filled("content")?.or(input.filled("contents")?) {
                Some(text) => Change::Content(text),
                None => actions::replacements([input], ["old_string", "new_string"])?,
            };
            each_path(&|path| Action::Write { path, change: change.clone() })
        }
        "Grep" => Ok(vec![Action::Search(Search {
            roots: paths(input),
            ..actions::search(input, "path", "glob")?
        })]),
        "Task" | "Glob" => Ok(Vec::new()),
        _ => Ok(vec![Action::Unknown(input.clone())]),
    }
}

/// Cursor has no neutral reply: with `failClosed` it blocks a call whose reply lacks `permission`.
fn pass(event: &str) -> Reply {
    Reply::json(if event == "beforeSubmitPrompt" {
        json!({ "continue": true })
    } else if is_notice(event) {
        json!({})
    } else {
        json!({ "permission": "allow" })
    })
}

fn replace_mcp_output(output: Value) -> Reply {
    Reply::json(json!({ "updated_mcp_tool_output": output }))
}

fn refuse(payload: &Value, message: &str) -> Reply {
    match payload["hook_event_name"].as_str() {
        Some("beforeSubmitPrompt") => {
            Reply::json(json!({ "continue": false, "user_message": message }))
        }
        Some("postToolUse" | "PostToolUse") => {
            replace_mcp_output(json!({ "content": [{ "type": "text", "text": message }] }))
        }
        _ => Reply::json(
            json!({ "permission": "deny", "user_message": message, "agent_message": message }),
        ),
    }
}

fn plan(target: &Target) -> Plan {
    let project = target.root.join(".cursor");
    let folder = match target.scope {
        Scope::Project => project.clone(),
        Scope::User => target.places.home.join(".cursor"),
        Scope::System => registration::system_folder("cursor", "Cursor"),
    };
    let command = registration::shell_line(&AGENT, target);
    let handler =
        json!({ "command": command, "timeout": registration::TIMEOUT_SECONDS, "failClosed": true });
    let mut entries = vec![Entry::Default { key: key(&["version"]), value: 1.into() }];
    entries.extend(registration::hooks(&EVENTS, &handler));
    let file = folder.join("hooks.json");
    let trial = registration::reading(
        |cwd, file| {
            json!({
                "hook_event_name": "beforeReadFile",
                "workspace_roots": [cwd.to_string_lossy()],
                "file_path": file.to_string_lossy(),
            })
        },
        |reply| reply.json["permission"] == "deny",
    );
    let probes = vec![registration::probe(&file, "beforeReadFile", trial)];
    let mut files = vec![PlannedFile::settings(file, entries)];
    if target.scope == Scope::Project {
        let header = "---\ndescription: Protected files\nalwaysApply: true\n---";
        let rule = format!("{header}\n<!-- {MARKER}. -->\n{RULE}\n");
        files.push(PlannedFile::whole(project.join("rules/readignore.mdc"), rule));
    }
    let hazards = vec![registration::rival(
        project.join("hooks.json"),
        Condition::ForeignHooks(key(&["hooks", "preToolUse"])),
    )];
    Plan { files, notes: vec![registration::untested(&AGENT)], probes, hazards }
}
