//! Which agent sent a payload. Several run the hooks that were registered with another.

use serde_json::Value;

use super::agent::Agent;
use super::payload::Fields;
use super::{claude_code, codex, copilot, cursor, vscode, windsurf};

/// Variables of which a hook's environment has one, if its agent may drop the hook's `args`.
pub const HOOK_VARIABLES: [&str; 5] =
    ["COPILOT_CLI", "COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "DEVIN_PROJECT_DIR", "VSCODE_CWD"];

/// The agent that sent a payload to the hook of `registered`.
pub fn sender(registered: &'static Agent, payload: &Value) -> &'static Agent {
    if registered.id == claude_code::AGENT.id {
        borrower_of_claude_hook(payload).unwrap_or(registered)
    } else if registered.id == copilot::AGENT.id && vscode::is_sender(payload) {
        &vscode::AGENT
    } else {
        registered
    }
}

/// The Go tool's script for Claude Code serves Codex too.
fn borrower_of_claude_hook(payload: &Value) -> Option<&'static Agent> {
    if payload.has("cursor_version") {
        Some(&cursor::AGENT)
    } else if payload.has("turn_id") && !payload.has("prompt_id") {
        Some(&codex::AGENT)
    } else if payload.has("permission_mode") {
        None
    } else if windsurf::is_sender(payload) {
        Some(&windsurf::AGENT)
    } else if payload.has("prompt_id") || !payload.has("timestamp") {
        None
    } else if vscode::is_sender(payload) {
        Some(&vscode::AGENT)
    } else {
        Some(&copilot::AGENT)
    }
}
