//! The Copilot agent in VS Code: Copilot CLI's hook file, with tools and replies of its own.

use std::borrow::Cow;
use std::path::Path;

use serde_json::{Value, json};

use super::agent::Agent;
use super::failure::Failure;
use super::payload::Fields;
use super::plan::{Condition, Plan, Scope, Target};
use super::profile::{Capabilities, Detection, Folder, Launch, Store, StoreKind};
use super::protocol::{
    Answer, Call, Event, Output, Prompt, Protocol, Reply, Request, working_folder,
};
use super::shells::Shell;
use super::tools::{self, Tool};
use super::{actions, claude_style, copilot, kept_shell, registration, unmasked};
use crate::guard::{Action, Change, Dialect, Search};
use crate::host::Places;
use crate::host::paths::{native, relative, slashed};

const SESSIONS: &str = "Code*/User/workspaceStorage/*/chatSessions";
const TRANSCRIPTS: &str = "Code*/User/workspaceStorage/*/GitHub.copilot-chat/transcripts";
const MAC_SETTINGS: Folder = Folder::Home("Library/Application Support");

pub static AGENT: Agent = Agent {
    id: "vscode",
    name: "Copilot in VS Code",
    detection: Detection {
        project: &[".github/prompts", ".github/chatmodes", ".vscode/mcp.json"],
        home: &[".vscode", ".vscode-insiders", ".vscode-server"],
        variables: &[],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user"],
        tools: "all, MCP and subagents included",
        mentions: "prompt refused for `#file:`",
        narrowing: "shell rewritten; grep_search refused if it would match",
        mask: None,
        on_failure: "refused",
        needs_sandbox: Some("it has no system scope, and a project's hook can rewrite a call"),
        tested_with: None,
    },
    launch: Launch {
        programs: &["code", "code-insiders"],
        environment: &[],
        logins: &[],
        checkout_paths: &[".github/hooks", ".vscode"],
        daemon: None,
        key_variables: |_| Vec::new(),
    },
    // Copilot CLI lists the file that the two share.
    hook_files: &[],
    stores: &[
        Store::new(StoreKind::Transcript, Folder::Home(".config"), SESSIONS),
        Store::new(StoreKind::Transcript, Folder::Home(".config"), TRANSCRIPTS),
        Store::new(StoreKind::Transcript, MAC_SETTINGS, SESSIONS),
        Store::new(StoreKind::Transcript, MAC_SETTINGS, TRANSCRIPTS),
    ],
    plan,
    protocol: &VsCode,
};

const EDIT_TEXTS: [&str; 2] = ["oldString", "newString"];

const TOOLS: &[(&str, Tool)] = &[
    ("read_file|view_image|read_notebook_cell_output", Tool::Read("filePath")),
    ("create_file", Tool::Write { path: "filePath", content: "content" }),
    ("replace_string_in_file", Tool::Edit { path: "filePath", texts: EDIT_TEXTS }),
    ("multi_replace_string_in_file", Tool::Other(replacements)),
    ("insert_edit_into_file", Tool::Other(|input, _| insertion(input, "code"))),
    ("edit_notebook_file", Tool::Other(|input, _| insertion(input, "newCode"))),
    ("apply_patch", Tool::Patch("input")),
    ("run_in_terminal", Tool::Shell { shell: Shell::Login, cwd: None }),
    ("send_to_terminal", Tool::MaybeShell { shell: Shell::Login, cwd: None }),
    ("create_and_run_task", Tool::Other(task)),
    ("grep_search", Tool::Other(grep_search)),
    ("semantic_search", Tool::Other(semantic_search)),
    ("get_changed_files", Tool::Other(changed_files)),
    ("fetch_webpage", Tool::Other(|input, _| Ok(vec![Action::Unknown(input["urls"].clone())]))),
    ("file_search|list_dir|test_search|search_workspace_symbols|get_errors", Tool::Harmless),
    ("runSubagent|search_subagent|execution_subagent|switch_agent|tool_search", Tool::Harmless),
    ("manage_todo_list|memory|vscode_askQuestions|task_complete", Tool::Harmless),
    ("get_vscode_api|github_repo|create_new_workspace|create_new_jupyter_notebook", Tool::Harmless),
];

fn replacements(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let edits = input.field("replacements").map(actions::decoded)?;
    let edits = edits.as_array().ok_or(Failure::Missing("replacements"))?;
    edits.iter().map(|edit| actions::edit(edit, "filePath", EDIT_TEXTS)).collect()
}

fn insertion(input: &Value, code: &'static str) -> Result<Vec<Action>, Failure> {
    let change = Change::Insert(input.strings(code)?.join("\n"));
    Ok(vec![Action::Write { path: input.string("filePath")?, change }])
}

fn task(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let task = input.field("task")?;
    let arguments = crate::shell::join(&task.strings("args")?);
    let command = format!("{} {arguments}", task.text("command")?);
    let (dialect, cwd) = (Shell::Login.dialect(), input.filled("workspaceFolder")?);
    Ok(vec![Action::Shell { command, dialect, cwd }])
}

fn grep_search(input: &Value, cwd: &Path) -> Result<Vec<Action>, Failure> {
    let included = input.filled("includePattern")?.filter(|pattern| pattern != "**");
    Ok(vec![Action::Search(Search {
        globs: included.map_or_else(Vec::new, |pattern| globs(&pattern, cwd)),
        obeys_gitignore: input["includeIgnoredFiles"] != true,
        ignores_glob_case: true,
        follows_links: true,
        patterns: input.strings("query")?,
        ..Search::default()
    })])
}

/// An `includePattern` as ripgrep's globs. It may be absolute, and may name a folder.
fn globs(pattern: &str, cwd: &Path) -> Vec<String> {
    let path = native(pattern);
    let glob = if !path.is_absolute() {
        format!("**/{}", pattern.trim_start_matches("./").trim_end_matches('/'))
    } else if path.starts_with(cwd) && *path != *cwd {
        format!("/{}", String::from_utf8_lossy(&slashed(&relative(&path, cwd))))
    } else {
        "**".to_owned()
    };
    vec![format!("{glob}/**"), glob]
}

/// It shows parts of whichever indexed files are nearest in meaning.
fn semantic_search(_input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    Ok(vec![Action::Search(Search { obeys_gitignore: true, ..Search::default() })])
}

/// It shows what these commands would.
fn changed_files(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let cwd = input.filled("repositoryPath")?;
    let commands = ["git diff HEAD", "git ls-files -z --others --exclude-standard | xargs -0 cat"];
    let shell = |command: &str| Action::Shell {
        command: command.to_owned(),
        dialect: Dialect::Posix,
        cwd: cwd.clone(),
    };
    Ok(commands.map(shell).into())
}

/// Copilot CLI's payloads in the same envelope have none of these fields, and other tools.
pub fn is_sender(payload: &Value) -> bool {
    let tool = payload["tool_name"].as_str().unwrap_or_default();
    payload.has("hook_event_name")
        && (["tool_use_id", "tool_response", "transcript_path"].iter().any(|key| payload.has(key))
            || TOOLS.iter().any(|(names, _)| tools::is_named(names, tool)))
}

#[derive(Debug)]
struct VsCode;

impl Protocol for VsCode {
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
        let cwd = working_folder(payload.optional("cwd")?)?;
        let mut expander = None;
        let (tool, event) = match claude_style::event(payload) {
            "PreToolUse" => {
                let (tool, input) = (payload.text("tool_name")?, payload.field("tool_input")?);
                let mut call =
                    Call::new(tools::actions(TOOLS, tool, input, &cwd)?, Cow::Borrowed(input));
                if input.has("command") {
                    call = call.rewritten_by(actions::rewrite_command);
                }
                (tool, unmasked::event(kept_shell::locate(call, payload, &cwd, places)))
            }
            "PostToolUse" => {
                let tool = payload.text("tool_name")?;
                let actions = tools::actions(TOOLS, tool, &payload["tool_input"], &cwd);
                if let Ok(actions) = &actions {
                    expander = kept_shell::follow(actions, payload, &cwd, places);
                }
                (tool, Event::Output(Output::new(payload["tool_response"].clone(), actions)))
            }
            "UserPromptSubmit" => {
                let text = payload.text("prompt")?;
                ("prompt", Event::Prompt(Prompt::new(text, attached_files(text))))
            }
            "SessionStart" | "SessionEnd" | "PreCompact" => return Ok(Request::nothing()),
            _ => return Err(Failure::UnknownEvent),
        };
        Ok(Request { expander, ..Request::new(tool, cwd, event) }.in_session(payload))
    }

    fn reply(&self, payload: &Value, answer: Answer) -> Reply {
        let before = |mut fields: Value| {
            fields["hookEventName"] = "PreToolUse".into();
            Reply::json(json!({ "hookSpecificOutput": fields }))
        };
        match answer {
            Answer::Pass | Answer::Approve | Answer::Narrow { input: None, .. } => Reply::default(),
            Answer::Narrow { input, note } => {
                before(json!({ "updatedInput": input, "additionalContext": note }))
            }
            Answer::Replace(output) => blocked_output(&actions::as_text(output)),
            Answer::Refuse(message) | Answer::Fail(message) => match claude_style::event(payload) {
                "PostToolUse" | "UserPromptSubmit" => claude_style::block(&message),
                _ => before(
                    json!({ "permissionDecision": "deny", "permissionDecisionReason": message }),
                ),
            },
        }
    }
}

/// The prompt has an attached file's name, but not its folder.
fn attached_files(prompt: &str) -> Vec<Action> {
    let names = prompt.split_whitespace().filter_map(|word| word.strip_prefix("#file:"));
    let without_lines = names.filter_map(|name| name.split(':').next());
    without_lines.map(|name| Action::Read(name.to_owned())).collect()
}

/// VS Code adds the reason to the output, and takes nothing out of it.
fn blocked_output(masked: &str) -> Reply {
    let reason = format!("It holds a secret, which you must not use or repeat. Masked:\n{masked}");
    let warning = "readignore: a tool printed a secret, and VS Code lets no hook keep that from \
                   the model. `readignore log` names its file.";
    Reply::json(json!({ "decision": "block", "reason": reason, "systemMessage": warning }))
}

fn plan(target: &Target) -> Plan {
    let project = target.root.join(".github/hooks");
    let folder = match target.scope {
        Scope::Project => project.clone(),
        Scope::User => target.places.home.join(".copilot/hooks"),
        Scope::System => return Plan::default(),
    };
    let file = copilot::hook_file(target, &folder);
    let read = |cwd: &Path, file: &Path| {
        let input = json!({ "filePath": file.to_string_lossy() });
        claude_style::call("PreToolUse", cwd, "read_file", input)
    };
    let trial = registration::reading(read, claude_style::is_denial);
    let probe = registration::probe(&file.path, "preToolUse", trial);
    let settings = target.root.join(".vscode/settings.json");
    let hazards = vec![
        registration::rival(project, Condition::ForeignFiles("")),
        registration::switch(settings, &["chat.useHooks"], false),
    ];
    let notes = vec![registration::untested(&AGENT)];
    Plan { files: vec![file], notes, probes: vec![probe], hazards }
}
