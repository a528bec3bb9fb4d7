//! From a payload to a request.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::style::{ClaudeStyle, Mentions, Replacement};
use crate::agents::failure::Failure;
use crate::agents::payload::Fields;
use crate::agents::protocol::{Call, Event, FixedOutput, Output, Prompt, Request, working_folder};
use crate::agents::{shells, tools, unmasked};
use crate::guard::{Action, Masking};
use crate::host::Places;

/// The Go tool's hook needs no event name.
pub fn event(payload: &Value) -> &str {
    match payload.as_object().map(|fields| fields.get("hook_event_name")) {
        Some(None) => "PreToolUse",
        Some(Some(Value::String(name))) => name,
        _ => "",
    }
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

    pub(super) fn request_in<'a>(
        &self,
        payload: &'a Value,
        places: &Places,
    ) -> Result<Request<'a>, Failure> {
        let cwd = working_folder(payload.optional("cwd")?)?;
        let (tool, event) = match event(payload) {
            "PreToolUse" => (payload.text("tool_name")?, self.call_in(payload, &cwd, places)?),
            "PostToolUse" => (payload.text("tool_name")?, self.result_in(payload, &cwd, places)?),
            "UserPromptSubmit" => ("prompt", Event::Prompt(self.prompt_in(payload)?)),
            _ => return Err(Failure::UnknownEvent),
        };
        Ok(self.request(tool, cwd, event).in_session(payload))
    }

    fn call_in<'a>(
        &self,
        payload: &'a Value,
        cwd: &Path,
        places: &Places,
    ) -> Result<Event<'a>, Failure> {
        let (tool, input) = (payload.text("tool_name")?, payload.field("tool_input")?);
        let actions = tools::actions(self.tools, tool, input, cwd)?;
        let mut call = Call::new(actions, Cow::Borrowed(input)).rewritten_by(self.rewrite);
        call.may_name_shell = self.hides_shell
            && matches!(call.actions[..], [Action::Shell { .. }])
            && shells::has_zsh();
        Ok(match call.actions[..] {
            [Action::Shell { .. }] if (self.masks_commands)(places) => Event::Call(call),
            [Action::Shell { .. }] => Event::Call(call.with_masking(Masking::Partial)),
            _ if self.replacement == Replacement::EndOfTurn => unmasked::event(call),
            _ => Event::Call(call),
        })
    }

    fn result_in<'a>(
        &self,
        payload: &'a Value,
        cwd: &Path,
        places: &Places,
    ) -> Result<Event<'a>, Failure> {
        // If it is not where it belongs, all that could be the output is checked.
        let value = payload.pointer(self.output_at).unwrap_or(&payload["tool_response"]);
        let mut output = self.output(payload, value.clone(), cwd);
        if self.replacement == Replacement::EndOfTurn {
            return Ok(Event::FixedOutput(FixedOutput::new(output)));
        }
        if let Some(filtering) = self.filtering.filter(|it| payload["tool_name"] == it.tool) {
            output.filter = Some(filtering.filter(&payload["tool_input"], cwd, places)?);
        }
        Ok(Event::Output(output))
    }

    fn prompt_in<'a>(&self, payload: &'a Value) -> Result<Prompt<'a>, Failure> {
        if let Value::Array(parts) = payload.field("prompt")? {
            let texts: Vec<_> = parts.iter().filter_map(|part| part["text"].as_str()).collect();
            return Ok(Prompt { typed: texts.join("\n").into(), ..Prompt::new("", Vec::new()) });
        }
        let text = payload.text("prompt")?;
        Ok(match self.mentions {
            Mentions::Plain => Prompt::new(text, Vec::new()),
            Mentions::Expanded => Prompt::with_mentions(text),
            Mentions::Inlined(heading) => Prompt::with_inlined_files(text, heading),
        })
    }
}
