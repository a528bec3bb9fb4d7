//! What Cline's hook files ask, for the CLI and both builds of the extension.

use std::borrow::Cow;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::plan::has_plugin;
use super::plugin::{self, REFUSED};
use super::roll_call;
use super::tools::{self, actions_in_workspace, inlined_files};
use crate::agents::failure::Failure;
use crate::agents::payload::Fields;
use crate::agents::protocol::{
    Answer, Call, Event, FixedOutput, Output, Prompt, Protocol, Reply, Request, working_folder,
};
use crate::guard::{Action, Dialect, Masking};
use crate::host::Places;

#[derive(Debug)]
pub struct Cline;

impl Protocol for Cline {
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
        if plugin::is_sender(payload) {
            return plugin::read(payload, places);
        }
        let (cwd, other_cwd) = folders(payload)?;
        let (tool, event) = match payload.text("hookName")? {
            "tool_call" => {
                let call = payload.field("tool_call")?;
                let (tool, input) = (call.text("name")?, call.field("input")?);
                let actions = actions_in_workspace(payload, tool, input, &cwd)?;
                let mut call = Call::new(actions, Cow::Borrowed(input));
                call = if has_plugin(&cwd, places) {
                    roll_call::call(&cwd, places);
                    call.rewritten_by(plugin::rewrite)
                } else {
                    call.rewritten_by(tools::rewrite).with_masking(Masking::Partial)
                };
                if tool == "run_commands" {
                    let command = failing_command("refused");
                    call.stand_in =
                        Some(Action::Shell { command, dialect: Dialect::Posix, cwd: None });
                }
                (tool, Event::Call(call))
            }
            "PreToolUse" => {
                let call = payload.field("preToolUse")?;
                let (tool, input) = (call.text("toolName")?, call.field("parameters")?);
                let call = Call::fixed(actions_in_workspace(payload, tool, input, &cwd)?);
                (tool, Event::Call(Call { other_cwd, masking: Masking::Off, ..call }))
            }
            // The plugin, which runs next, masks the output and lets the run go on.
            "tool_result" | "PostToolUse"
                if payload.has("tool_result")
                    && has_plugin(&cwd, places)
                    && !roll_call::is_unanswered(&cwd, places) =>
            {
                return Ok(Request::nothing());
            }
            "tool_result" | "PostToolUse" => {
                let call = payload.field("postToolUse")?;
                let tool = call.text("toolName")?;
                let actions = actions_in_workspace(payload, tool, &call["parameters"], &cwd);
                let output = Output::new(call["result"].clone(), actions);
                (tool, Event::FixedOutput(FixedOutput::new(output)))
            }
            "UserPromptSubmit" => {
                let text = payload.field("userPromptSubmit")?.text("prompt")?;
                return Ok(Request::prompt(cwd, Prompt::new(text, inlined_files(text))));
            }
            // The CLI does not wait for this one.
            "prompt_submit" => return Ok(Request::nothing()),
            _ => return Err(Failure::UnknownEvent),
        };
        Ok(Request::new(tool, cwd, event))
    }

    /// `cancel` ends the CLI's whole run without a word, so there a refused call's input is
    /// replaced instead. The extension ignores `overrideInput`; only the CLI sends `tool_call`.
    fn reply(&self, payload: &Value, answer: Answer) -> Reply {
        if plugin::is_sender(payload) {
            return plugin::reply(payload, answer);
        }
        let cli_tool = payload["tool_call"]["name"].as_str();
        match (answer, cli_tool) {
            (Answer::Narrow { input: Some(input), note }, _) => {
                Reply::json(json!({ "overrideInput": input, "context": note }))
            }
            (Answer::Refuse(message), Some(tool)) if plugin_follows(payload) => {
                harmless_call(tool, &message).unwrap_or_else(|| invalid_call(&message))
            }
            // The command rules may refuse a stand-in too, and the reason would be lost.
            (Answer::Fail(message), Some("run_commands")) => invalid_call(&message),
            (Answer::Refuse(message) | Answer::Fail(message), tool) => tool
                .and_then(|tool| harmless_call(tool, &message))
                .unwrap_or_else(|| Reply::json(json!({ "cancel": true, "errorMessage": message }))),
            _ => Reply::empty_object(),
        }
    }
}

fn plugin_follows(payload: &Value) -> bool {
    folders(payload).is_ok_and(|(cwd, _)| has_plugin(&cwd, &Places::from_environment()))
}

/// The one or two folders that a call may run in. No payload has one: the CLI starts its hooks
/// there, and the extension uses its first root, from a list that can be another window's.
fn folders(payload: &Value) -> Result<(PathBuf, Option<PathBuf>), Failure> {
    let (own, roots) = (working_folder(None)?, payload.strings("workspaceRoots")?);
    let is_cli = payload.has("tool_call") || payload.has("tool_result");
    let is_inside = roots.iter().any(|root| own.starts_with(root));
    Ok(match roots.first() {
        Some(first) if !is_cli && !is_inside => (own.join(first), Some(own)),
        Some(first) if !is_cli || !is_inside => (own.join(first), None),
        _ => (own, None),
    })
}

fn failing_command(message: &str) -> String {
    format!("echo {} >&2; exit 1", crate::shell::quote(message))
}

/// A stand-in for a built-in tool's call. Another tool might run without its arguments.
fn harmless_call(tool: &str, message: &str) -> Option<Reply> {
    match tool {
        // Unlike a failed validation, this is not one of the three mistakes that end a run.
        "run_commands" if cfg!(unix) => Some(Reply::json(
            json!({ "overrideInput": { "commands": [failing_command(message)] } }),
        )),
        "read_files" if cfg!(unix) => {
            let input = json!({ "files": [{ "path": "/dev/null/refused" }] });
            Some(Reply::json(json!({ "overrideInput": input, "context": message })))
        }
        "run_commands" | "read_files" | "editor" | "apply_patch" | "search_codebase" => {
            Some(invalid_call(message))
        }
        _ => None,
    }
}

fn invalid_call(message: &str) -> Reply {
    Reply::json(json!({ "overrideInput": { REFUSED: message }, "context": message }))
}
