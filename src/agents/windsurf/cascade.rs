//! What Cascade, the editor's older agent, asks.

use serde_json::Value;

use crate::agents::failure::Failure;
use crate::agents::payload::Fields;
use crate::agents::protocol::{Call, Event, Prompt, Request, working_folder};
use crate::agents::{actions, unmasked};
use crate::guard::Action;

pub const EVENTS: [&str; 5] =
    ["pre_read_code", "pre_write_code", "pre_run_command", "pre_mcp_tool_use", "pre_user_prompt"];

pub fn is_sender(payload: &Value) -> bool {
    payload.has("agent_action_name")
}

pub fn read(payload: &Value) -> Result<Request<'_>, Failure> {
    let (name, info) = (payload.text("agent_action_name")?, payload.field("tool_info")?);
    let cwd = working_folder(info.filled("cwd")?.as_deref())?;
    let call = |action| unmasked::event(Call::fixed(vec![action]));
    let event = match name {
        // It may name a folder, for a read of all below it.
        "pre_read_code" => {
            Event::Prompt(Prompt::new("", vec![Action::ReadTree(info.string("file_path")?)]))
        }
        "pre_write_code" => call(Action::Write {
            path: info.string("file_path")?,
            change: actions::replacements(info.items("edits"), ["old_string", "new_string"])?,
        }),
        "pre_run_command" => call(Action::Shell {
            command: info.string("command_line")?,
            dialect: actions::SYSTEM_SHELL,
            cwd: None,
        }),
        "pre_mcp_tool_use" => {
            call(Action::Unknown(actions::decoded(&info["mcp_tool_arguments"]).into_owned()))
        }
        "pre_user_prompt" => {
            return Ok(Request::prompt(cwd, Prompt::with_mentions(info.text("user_prompt")?)));
        }
        _ => return Err(Failure::UnknownEvent),
    };
    Ok(Request::new(name, cwd, event))
}
