//! The wire format that Claude Code introduced and other agents took up.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::failure::Failure;
use super::payload::Fields;
use super::protocol::{
    Answer, Call, Event, Output, Prompt, Protocol, Reply, Request, Rewriter, working_folder,
};
use super::tools::{self, Tool};
use super::{actions, plan};
use crate::guard::{Action, Masking};
use crate::host::Places;

/// All that differs between agents that speak it.
#[derive(Debug)]
pub struct ClaudeStyle {
    pub tools: &'static [(&'static str, Tool)],
    pub rewrite: Rewriter,
    /// Whether `allow` skips the agent's approval. Where it does not, a rewrite needs it.
    pub allow_approves: bool,
    pub replacement: Replacement,
    /// Whether the agent replaces `@path` in a prompt by the file's contents.
    pub expands_mentions: bool,
    /// Whether a command's output is masked while it still runs, and when it fails.
    pub masks_commands: fn(&Places) -> bool,
    /// Holds the folder that the agent was started in. Without one, its hooks start there.
    pub project_variable: Option<&'static str>,
}

/// How a tool's output is replaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Replacement {
    /// By `updatedToolOutput`, which must have the output's shape.
    UpdatedOutput,
    /// By the reason for a `block`. The reasons of all hooks are joined.
    BlockReason,
}

impl ClaudeStyle {
    /// A request about a payload's session.
    pub fn request<'a>(&self, tool: &str, cwd: PathBuf, event: Event<'a>) -> Request<'a> {
        let agent_folder = match self.project_variable {
            Some(variable) => std::env::var_os(variable).map(PathBuf::from),
            None if matches!(event, Event::Call(_)) => None,
            None => std::env::current_dir().ok(),
        };
        Request { agent_folder, ..Request::new(tool, cwd, event) }
    }

    /// What a call printed. `call` has its `tool_name` and `tool_input`.
    pub fn output<'a>(&self, call: &Value, value: Value, cwd: &Path) -> Output<'a> {
        let tool = call.text("tool_name");
        let actions =
            tool.and_then(|tool| tools::actions(self.tools, tool, &call["tool_input"], cwd));
        Output::new(value, actions)
    }
}

impl Protocol for ClaudeStyle {
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
        let cwd = working_folder(payload.optional("cwd")?)?;
        let (tool, event) = match event(payload) {
            "PreToolUse" => {
                let (tool, input) = (payload.text("tool_name")?, payload.field("tool_input")?);
                let actions = tools::actions(self.tools, tool, input, &cwd)?;
                let is_command = matches!(actions[..], [Action::Shell { .. }]);
                let mut call = Call::new(actions, Cow::Borrowed(input)).rewritten_by(self.rewrite);
                if is_command && !(self.masks_commands)(places) {
                    call.masking = Masking::Off;
                }
                (tool, Event::Call(call))
            }
            "PostToolUse" => {
                let output = self.output(payload, payload["tool_response"].clone(), &cwd);
                (payload.text("tool_name")?, Event::Output(output))
            }
            "UserPromptSubmit" if self.expands_mentions => {
                ("prompt", Event::Prompt(Prompt::with_mentions(payload.text("prompt")?)))
            }
            "UserPromptSubmit" => {
                ("prompt", Event::Prompt(Prompt::new(payload.text("prompt")?, Vec::new())))
            }
            _ => return Err(Failure::UnknownEvent),
        };
        Ok(self.request(tool, cwd, event).in_session(payload))
    }

    /// Codex ignores a reply with any key that it does not know.
    fn reply(&self, payload: &Value, answer: Answer) -> Reply {
        let replace = |output| match self.replacement {
            Replacement::UpdatedOutput => {
                specific("PostToolUse", json!({ "updatedToolOutput": output }))
            }
            Replacement::BlockReason => block(&actions::as_text(output)),
        };
        let before = |fields| specific("PreToolUse", fields);
        match answer {
            Answer::Approve if self.allow_approves => {
                before(json!({ "permissionDecision": "allow" }))
            }
            Answer::Pass | Answer::Approve | Answer::Narrow { input: None, .. } => Reply::default(),
            Answer::Narrow { input, note } if self.allow_approves => {
                before(json!({ "updatedInput": input, "additionalContext": note }))
            }
            Answer::Narrow { input, note } => before(json!({
                "permissionDecision": "allow",
                "updatedInput": input,
                "additionalContext": note,
            })),
            Answer::Replace(output) => replace(output),
            Answer::Refuse(message) | Answer::Fail(message) => match event(payload) {
                "PreToolUse" => before(
                    json!({ "permissionDecision": "deny", "permissionDecisionReason": message }),
                ),
                "PostToolUse" if self.replacement == Replacement::UpdatedOutput => {
                    replace(withheld(&payload["tool_response"], &message))
                }
                "PostToolUse" | "UserPromptSubmit" => block(&message),
                _ => Reply::exit_2(&message),
            },
        }
    }

    /// Its hooks are registered with `onFailure`.
    fn refuses_when_hook_hangs(&self) -> bool {
        true
    }

    fn joins_replies(&self) -> bool {
        self.replacement == Replacement::BlockReason
    }
}

/// The Go tool's hook needs no event name.
pub fn event(payload: &Value) -> &str {
    match payload.as_object().map(|fields| fields.get("hook_event_name")) {
        Some(None) => "PreToolUse",
        Some(Some(Value::String(name))) => name,
        _ => "",
    }
}

fn specific(event: &str, mut fields: Value) -> Reply {
    if let Value::Object(fields) = &mut fields {
        fields.shift_insert(0, "hookEventName".to_owned(), event.into());
    }
    Reply::json(json!({ "hookSpecificOutput": fields }))
}

pub fn block(message: &str) -> Reply {
    Reply::json(json!({ "decision": "block", "reason": message }))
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

/// A payload about one tool call, for `doctor`.
pub fn call(event: &str, cwd: &Path, tool: &str, input: Value) -> Value {
    let cwd = cwd.to_string_lossy();
    json!({ "hook_event_name": event, "cwd": cwd, "tool_name": tool, "tool_input": input })
}

pub fn is_denial(reply: &plan::Reply) -> bool {
    reply.status == Some(2) || reply.json["hookSpecificOutput"]["permissionDecision"] == "deny"
}
