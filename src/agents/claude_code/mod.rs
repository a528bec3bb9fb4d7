//! Claude Code: hooks in its settings, and deny rules for the reads that no hook sees.

mod plan;
mod session;

pub use plan::{call, is_denial};
use session::History;

use std::path::Path;

use serde_json::{Value, json};

use super::judge::{Judge, Outcome};
use super::payload::Fields;
use super::{
    Agent, Capabilities, Detection, Failure, Launch, Protocol, Reply, actions, codex, copilot,
    cursor,
};
use crate::guard::{Action, Change, Dialect, HookFile, HookFileKind, Rewrite};

const SETTINGS: HookFileKind = HookFileKind::Json(&[
    "disableAllHooks",
    "allowManagedHooksOnly",
    "hooks.PreToolUse",
    "env.CLAUDE_CODE_SHELL_PREFIX",
    "env.PATH",
    "env.BASH_ENV",
]);

pub static AGENT: Agent = Agent {
    id: "claude-code",
    name: "Claude Code",
    detection: Detection { project: &[".claude", "CLAUDE.md"], home: &[".claude", ".claude.json"] },
    capabilities: Capabilities {
        strength: "hard",
        also: Some("config"),
        scopes: &["project", "user", "system"],
        tools: "all, MCP and subagents included",
        mentions: "prompt refused",
        narrowing: "shell and Grep rewritten",
        mask: Some("all tools; after a failed command the run stops instead"),
        on_failure: "refused",
        needs_sandbox: None,
        tested_with: Some("2.1.358"),
    },
    launch: Launch {
        programs: &["claude"],
        environment: &[],
        logins: &[".claude/.credentials.json", ".claude.json"],
        checkout_paths: &[
            ".claude/settings.json",
            ".claude/settings.local.json",
            ".claude/hooks",
            ".mcp.json",
        ],
    },
    hook_files: &[
        HookFile { path: ".claude/settings*.json", kind: SETTINGS },
        HookFile { path: "managed-settings.json", kind: SETTINGS },
        HookFile { path: "managed-settings.d/*.json", kind: SETTINGS },
        HookFile { path: ".claude/hooks/readignore.sh", kind: HookFileKind::Ours },
    ],
    plan: plan::plan,
    protocol: Protocol { answer, refuse },
};

/// Tools whose arguments are names or prose.
const HARMLESS_TOOLS: [&str; 10] = [
    "Glob",
    "LS",
    "Agent",
    "Task",
    "TodoWrite",
    "TaskCreate",
    "TaskUpdate",
    "AskUserQuestion",
    "WebSearch",
    "ToolSearch",
];

/// Copilot and Cursor run a project's Claude Code hooks, and the Go tool's script serves Codex too.
pub fn sender(payload: &Value) -> &'static Agent {
    if payload.has("cursor_version") {
        &cursor::AGENT
    } else if payload.has("turn_id") && !payload.has("prompt_id") {
        &codex::AGENT
    } else if payload.has("timestamp")
        && !payload.has("prompt_id")
        && !payload.has("permission_mode")
    {
        &copilot::AGENT
    } else {
        &AGENT
    }
}

/// The Go tool's hook needs no event name.
pub fn event(payload: &Value) -> &str {
    match payload {
        Value::Object(fields) => {
            fields.get("hook_event_name").map_or(Some("PreToolUse"), Value::as_str)
        }
        _ => None,
    }
    .unwrap_or_default()
}

fn answer(agent: &'static Agent, payload: &Value) -> Result<Reply, Failure> {
    let judge = |tool| Judge::open(agent, payload, tool, payload.optional("cwd")?);
    match event(payload) {
        "PreToolUse" => before_tool(&judge(payload.text("tool_name")?)?, payload),
        "PostToolUse" => {
            let masked = judge(payload.text("tool_name")?)?.masked(&payload["tool_response"])?;
            Ok(masked.map(replace_output).unwrap_or_default())
        }
        // Nothing that is said here has any effect; the batch that follows holds the same output.
        "PostToolUseFailure" => Ok(Reply::default()),
        "PostToolBatch" => session::check_batch(payload, judge("batch")),
        "UserPromptSubmit" => session::check_prompt(&judge("prompt")?, payload),
        "PreCompact" => Ok(History::Session
            .objection(payload)
            .map(|why| Reply::exit_2(&why))
            .unwrap_or_default()),
        "SessionEnd" => session::end(payload, || judge("transcript")),
        "ConfigChange" => session::check_settings(&judge("settings")?, payload),
        _ => Err(Failure::UnknownEvent),
    }
}

fn before_tool(judge: &Judge, payload: &Value) -> Result<Reply, Failure> {
    let (tool, input) = (payload.text("tool_name")?, payload.field("tool_input")?);
    let resumes_subagent = tool == "SendMessage" || (tool == "Agent" && input.has("resume"));
    if let Some(why) = resumes_subagent.then(|| History::Subagent.objection(payload)).flatten() {
        return Ok(deny(&why));
    }
    let actions = actions(tool, input, judge.cwd())?;
    Ok(match judge.decide(actions, input, |input, _, rewrite| apply(input, rewrite)) {
        Outcome::Pass | Outcome::Narrow { input: None, .. } => Reply::default(),
        Outcome::Approve => specific("PreToolUse", json!({ "permissionDecision": "allow" })),
        Outcome::Narrow { input, note } => {
            specific("PreToolUse", json!({ "updatedInput": input, "additionalContext": note }))
        }
        Outcome::Refuse(message) => deny(&message),
    })
}

fn actions(tool: &str, input: &Value, cwd: &Path) -> Result<Vec<Action>, Failure> {
    const TEXTS: [&str; 2] = ["old_string", "new_string"];
    let write = |path, change| input.string(path).map(|path| Action::Write { path, change });
    let action = match tool {
        "Read" => actions::read(input, "file_path")?,
        "LSP" => actions::read(input, "filePath")?,
        "Write" => actions::write(input, "file_path", "content")?,
        "Edit" => actions::edit(input, "file_path", TEXTS)?,
        "MultiEdit" => write("file_path", actions::replacements(input.items("edits"), TEXTS)?)?,
        "NotebookEdit" => {
            write("notebook_path", Change::Insert(input.filled("new_source")?.unwrap_or_default()))?
        }
        "Bash" => actions::shell(input, Dialect::Posix, None)?,
        "Monitor" if input.has("command") => actions::shell(input, Dialect::Posix, None)?,
        "PowerShell" => actions::shell(input, Dialect::Windows, None)?,
        "Grep" => {
            let mut search = actions::search(input, "path", "glob")?;
            search.globs = search.globs.iter().flat_map(|globs| split_globs(globs)).collect();
            search.file_type = input.filled("type")?;
            // Started below the project's root, it does not apply the root's .gitignore.
            search.obeys_gitignore = search.roots.is_empty() && cwd.join(".git").exists();
            Action::Search(search)
        }
        "WebFetch" => Action::Unknown(input.field("url")?.clone()),
        _ if HARMLESS_TOOLS.contains(&tool) => return Ok(Vec::new()),
        _ => Action::Unknown(input.clone()),
    };
    Ok(vec![action])
}

/// Grep's `glob` is split at white space, and at commas in a word without braces.
fn split_globs(globs: &str) -> impl Iterator<Item = String> {
    let parts = globs.split_whitespace().flat_map(|word| {
        let has_braces = word.contains('{') && word.contains('}');
        word.split(move |character| character == ',' && !has_braces)
    });
    parts.filter(|glob| !glob.is_empty()).map(str::to_owned)
}

fn apply(input: &mut Value, rewrite: &Rewrite) -> bool {
    let Rewrite::Exclude(excluded) = rewrite else {
        return actions::rewrite_command(input, rewrite);
    };
    let mut globs = input.strings("glob").unwrap_or_default();
    globs.extend(excluded.iter().map(|glob| format!("!{glob}")));
    actions::set(input, "glob", globs.join(" "))
}

/// A reply under `hookSpecificOutput`, which Codex shares.
pub fn specific(event: &str, mut fields: Value) -> Reply {
    if let Value::Object(fields) = &mut fields {
        fields.shift_insert(0, "hookEventName".to_owned(), event.into());
    }
    Reply::json(json!({ "hookSpecificOutput": fields }))
}

pub fn deny(message: &str) -> Reply {
    specific(
        "PreToolUse",
        json!({ "permissionDecision": "deny", "permissionDecisionReason": message }),
    )
}

pub fn block(message: &str) -> Reply {
    Reply::json(json!({ "decision": "block", "reason": message }))
}

fn replace_output(output: Value) -> Reply {
    specific("PostToolUse", json!({ "updatedToolOutput": output }))
}

fn refuse(payload: &Value, message: &str) -> Reply {
    match event(payload) {
        "PreToolUse" => deny(message),
        "PostToolUse" => replace_output(withheld(&payload["tool_response"], message)),
        "UserPromptSubmit" => block(message),
        _ => Reply::exit_2(message),
    }
}

/// An output with `message` for its texts. A replacement of another shape would be ignored.
fn withheld(output: &Value, message: &str) -> Value {
    const SHAPE_KEYS: [&str; 7] =
        ["type", "mode", "cell_type", "edit_mode", "filePath", "base64", "media_type"];
    match output {
        Value::String(text) if !text.is_empty() => message.into(),
        Value::Array(items) => items.iter().take(1).map(|item| withheld(item, message)).collect(),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| match value {
                Value::String(_) if SHAPE_KEYS.contains(&key.as_str()) => {
                    (key.clone(), value.clone())
                }
                _ => (key.clone(), withheld(value, message)),
            });
            Value::Object(fields.collect())
        }
        other => other.clone(),
    }
}
