//! The payloads with which `doctor` tries a hook, made from an agent's table of tools.

use std::path::Path;

use serde_json::{Value, json};

use super::style::ClaudeStyle;
use crate::agents::plan;
use crate::agents::tools::Tool;
use crate::shell::quote;

impl ClaudeStyle {
    /// Ahead of a call that shows a file.
    pub fn reading(&self, cwd: &Path, file: &Path) -> Value {
        let command = format!("cat {}", quote(&file.to_string_lossy()));
        call("PreToolUse", cwd, self.shell_tool(), json!({ "command": command }))
    }

    /// After a command that printed this.
    pub fn printing(&self, cwd: &Path, output: &str) -> Value {
        let mut payload =
            call("PostToolUse", cwd, self.shell_tool(), json!({ "command": "./run" }));
        let names = self.output_at.split('/').skip(1);
        *names.fold(&mut payload, |holder, name| &mut holder[name]) = output.into();
        payload
    }

    fn shell_tool(&self) -> &'static str {
        let shell = self.tools.iter().find(|(_, tool)| matches!(tool, Tool::Shell { .. }));
        shell.and_then(|(names, _)| names.split('|').next()).unwrap_or_default()
    }
}

/// A payload about one tool call, for `doctor`.
pub fn call(event: &str, cwd: &Path, tool: &str, input: Value) -> Value {
    let cwd = cwd.to_string_lossy();
    json!({ "hook_event_name": event, "cwd": cwd, "tool_name": tool, "tool_input": input })
}

pub fn is_denial(reply: &plan::Reply) -> bool {
    reply.status == Some(2) || reply.json["hookSpecificOutput"]["permissionDecision"] == "deny"
}
