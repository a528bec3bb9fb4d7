//! How each agent asks, and which replies it obeys.

use serde_json::{Value, json};

use crate::reply;
use crate::support::Ran;

pub const ROOT: &str = "/home/dev/app";
pub const AGENTS: [&str; 15] = [
    "claude-code",
    "codex",
    "kilocode",
    "opencode",
    "pi",
    "cline",
    "gemini",
    "copilot",
    "cursor",
    "windsurf",
    "vscode",
    "qwen",
    "kimi",
    "vibe",
    "droid",
];

/// The payload ahead of a call to the tool of this name.
pub fn call(agent: &str, tool: &str, input: Value) -> Value {
    let envelope = |event| json!({ "hook_event_name": event, "cwd": ROOT, "tool_name": tool, "tool_input": input });
    match agent {
        "claude-code" | "codex" | "vscode" | "qwen" | "kimi" | "droid" => envelope("PreToolUse"),
        "vibe" => envelope("pre_tool"),
        "gemini" => envelope("BeforeTool"),
        "cursor" => envelope("preToolUse"),
        "kilocode" | "opencode" => {
            json!({ "input": { "tool": tool }, "output": { "args": input }, "directory": ROOT })
        }
        "pi" => {
            json!({ "event": { "type": "tool_call", "toolName": tool, "input": input }, "cwd": ROOT })
        }
        "cline" => json!({ "hookName": "beforeTool", "cwd": ROOT, "tool": tool, "input": input }),
        "copilot" => json!({ "cwd": ROOT, "toolName": tool, "toolArgs": input }),
        "windsurf" => json!({ "agent_action_name": tool, "tool_info": input }),
        _ => unreachable!(),
    }
}

pub fn shell(agent: &str, command: impl Into<Value>) -> Value {
    let (tool, key) = match agent {
        "claude-code" | "codex" | "kimi" => ("Bash", "command"),
        "vibe" => ("file_system.bash", "command"),
        "droid" => ("Execute", "command"),
        "gemini" | "qwen" => ("run_shell_command", "command"),
        "cursor" => ("Shell", "command"),
        "vscode" => ("run_in_terminal", "command"),
        "cline" => ("run_commands", "commands"),
        "windsurf" => ("pre_run_command", "command_line"),
        _ => ("bash", "command"),
    };
    call(agent, tool, json!({ key: command.into() }))
}

pub fn write(agent: &str, path: &str, text: &str) -> Value {
    let (tool, input) = match agent {
        "claude-code" | "cursor" => ("Write", json!({ "file_path": path, "content": text })),
        "codex" => ("apply_patch", json!({ "command": format!("*** Add File: {path}\n+{text}") })),
        "kilocode" | "opencode" => ("write", json!({ "filePath": path, "content": text })),
        "pi" => ("write", json!({ "path": path, "content": text })),
        "cline" => ("editor", json!({ "path": path, "new_text": text })),
        "kimi" => ("Write", json!({ "path": path, "content": text })),
        "vibe" => ("file_system.write_file", json!({ "file_path": path, "content": text })),
        "droid" => ("Create", json!({ "file_path": path, "content": text })),
        "gemini" | "qwen" => ("write_file", json!({ "file_path": path, "content": text })),
        "vscode" => ("create_file", json!({ "filePath": path, "content": text })),
        "copilot" => ("create", json!({ "path": path, "file_text": text })),
        _ => (
            "pre_write_code",
            json!({ "file_path": path, "edits": [{ "old_string": "", "new_string": text }] }),
        ),
    };
    call(agent, tool, input)
}

/// The payload after the call in `before`, for an agent that lets a hook change output.
pub fn after(agent: &str, mut before: Value, output: &str) -> Option<Value> {
    let additions = match agent {
        "claude-code" => {
            json!({ "hook_event_name": "PostToolUse", "tool_response": { "stdout": output, "stderr": "", "isImage": false } })
        }
        "codex" | "vscode" => json!({ "hook_event_name": "PostToolUse", "tool_response": output }),
        "gemini" => {
            json!({ "hook_event_name": "AfterTool", "tool_response": { "llmContent": output } })
        }
        "cursor" => {
            json!({ "hook_event_name": "postToolUse", "tool_name": "MCP:run", "tool_output": output })
        }
        "qwen" => {
            json!({ "hook_event_name": "PostToolUse", "tool_response": { "llmContent": output } })
        }
        "kimi" => json!({ "hook_event_name": "PostToolUse", "tool_output": output }),
        "vibe" => json!({ "hook_event_name": "post_tool", "tool_output": { "stdout": output } }),
        "cline" => json!({ "hookName": "afterTool", "output": [{ "result": output }] }),
        "copilot" => {
            json!({ "toolResult": { "resultType": "success", "textResultForLlm": output } })
        }
        "kilocode" | "opencode" => {
            before["input"]["args"] = before["output"]["args"].take();
            json!({ "output": { "output": output } })
        }
        "pi" => {
            before["event"]["type"] = "tool_result".into();
            before["event"]["content"] = json!([{ "type": "text", "text": output }]);
            json!({})
        }
        _ => return None,
    };
    before.as_object_mut()?.extend(additions.as_object()?.clone());
    Some(before)
}

/// Whether the agent would keep the call or prompt from running.
pub fn is_refusal(agent: &str, ran: &Ran) -> bool {
    let reply = reply(ran);
    if ran.status != 0 {
        let obeys_status =
            matches!(agent, "claude-code" | "codex" | "cursor" | "windsurf" | "vscode")
                || matches!(agent, "qwen" | "kimi" | "vibe" | "droid");
        return obeys_status && ran.status == 2 && !ran.stderr.is_empty();
    }
    match agent {
        "claude-code" | "codex" | "vscode" | "qwen" => {
            reply["hookSpecificOutput"]["permissionDecision"] == "deny"
                || reply["decision"] == "block"
        }
        "kilocode" | "opencode" | "pi" => reply["refuse"].is_string(),
        "cline" => {
            reply["refuse"].is_string()
                || reply["cancel"] == true
                || reply["overrideInput"].is_object() && ran.stdout.contains("refused")
        }
        "gemini" | "vibe" => reply["decision"] == "deny",
        "copilot" => reply["permissionDecision"] == "deny" || reply["decision"] == "block",
        "cursor" => reply["permission"] == "deny" || reply["continue"] == false,
        _ => false,
    }
}

/// Whether the reply neither changes nor approves anything.
pub fn is_neutral(agent: &str, ran: &Ran) -> bool {
    let may_be_silent = agent != "cursor";
    let stdout = ran.stdout.trim();
    ran.status == 0
        && ran.stderr.is_empty()
        && (stdout == "{}" || may_be_silent && stdout.is_empty())
}
