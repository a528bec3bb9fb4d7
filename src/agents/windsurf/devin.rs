//! What the editor's default agent asks. Devin CLI is the same program.

use std::path::Path;

use serde_json::Value;

use crate::agents::failure::Failure;
use crate::agents::payload::Fields;
use crate::agents::protocol::{Call, Event, Prompt, Request, working_folder};
use crate::agents::shells::Shell;
use crate::agents::tools::{self, Tool};
use crate::agents::{actions, kept_shell, patch, unmasked};
use crate::guard::{Action, Change, Search};
use crate::host::Places;

/// Each with the tools that it is wanted for. An empty matcher takes all.
pub const EVENTS: [(&str, &str); 3] =
    [("PreToolUse", ""), ("PostToolUse", "^exec$"), ("UserPromptSubmit", "")];

/// Its payloads name no folder.
const PROJECT_VARIABLE: &str = "DEVIN_PROJECT_DIR";

const TOOLS: &[(&str, Tool)] = &[
    ("exec", Tool::Shell { shell: Shell::System, cwd: Some("workdir") }),
    ("write_to_process", Tool::Other(typed_text)),
    ("read|notebook_read", Tool::Other(|input, _| Ok(vec![Action::Read(path(input)?)]))),
    ("write|edit|notebook_edit", Tool::Other(write)),
    ("apply_patch", Tool::Other(apply_patch)),
    ("grep", Tool::Other(grep)),
    ("code_search", Tool::Search { roots: "search_folder_absolute_uri", globs: "glob" }),
    ("webfetch", Tool::Other(|input, _| Ok(vec![Action::Unknown(input["url"].clone())]))),
    ("glob|find_file_by_name|web_search|get_output|kill_shell|mcp_list_tools", Tool::Harmless),
    ("run_subagent|read_subagent|skill|ask_user_question", Tool::Harmless),
    ("todo_write|write_plan|exit_plan_mode", Tool::Harmless),
];

/// Its docs do not name the arguments of its file tools.
fn path(input: &Value) -> Result<String, Failure> {
    let mut paths = ["file_path", "path", "notebook_path"].into_iter().map(|key| input.filled(key));
    paths.find_map(Result::transpose).unwrap_or(Err(Failure::Missing("file_path")))
}

fn write(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let change = match (input.optional("content")?, input.filled("new_source")?) {
        (Some(text), _) => Change::Content(text.to_owned()),
        (None, Some(cell)) => Change::Insert(cell),
        (None, None) => actions::replacements([input], ["old_string", "new_string"])?,
    };
    Ok(vec![Action::Write { path: path(input)?, change }])
}

fn apply_patch(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let mut fields = input.as_object().into_iter().flat_map(|fields| fields.values());
    let text = input
        .as_str()
        .or_else(|| fields.find_map(|field| field.as_str().filter(|text| text.contains("*** "))));
    patch::actions(text.ok_or(Failure::EmptyPatch)?)
}

fn grep(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    Ok(vec![Action::Search(Search {
        globs: [input.strings("glob_pattern")?, input.strings("glob")?].concat(),
        patterns: input.strings("pattern")?,
        ..actions::search(input, "path", "glob")?
    })])
}

/// What is typed into a running program may be a command for a shell.
fn typed_text(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let typed = |command| Action::Shell { command, dialect: actions::SYSTEM_SHELL, cwd: None };
    Ok(input.filled("text_input")?.map(typed).into_iter().collect())
}

/// It runs Claude Code's hooks too. Unlike Claude Code and Copilot, it sends neither of these keys.
pub fn is_sender(payload: &Value) -> bool {
    let tool = payload["tool_name"].as_str().unwrap_or_default();
    !payload.has("transcript_path")
        && !payload.has("timestamp")
        && (TOOLS.iter().any(|(names, _)| tools::is_named(names, tool))
            || std::env::var_os(PROJECT_VARIABLE).is_some())
}

pub fn read<'a>(payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
    let project = std::env::var(PROJECT_VARIABLE).ok();
    let cwd = working_folder(payload.filled("cwd")?.or(project).as_deref())?;
    match payload.text("hook_event_name")? {
        "PreToolUse" => {
            let (tool, input) = (payload.text("tool_name")?, payload.field("tool_input")?);
            // No rewrite is sent: one that the agent ignored would let the whole search run.
            let call = Call::fixed(tools::actions(TOOLS, tool, input, &cwd)?);
            let call = kept_shell::locate(call, payload, &cwd, places);
            Ok(Request::new(tool, cwd, unmasked::event(call)))
        }
        "PostToolUse" if payload["tool_name"] == "exec" => {
            let actions = tools::actions(TOOLS, "exec", &payload["tool_input"], &cwd)?;
            let expander = kept_shell::follow(&actions, payload, &cwd, places);
            Ok(Request { expander, ..Request::new("exec", cwd, Event::Nothing) })
        }
        "UserPromptSubmit" => {
            Ok(Request::prompt(cwd, Prompt::with_mentions(payload.text("prompt")?)))
        }
        "PostToolUse" | "SessionStart" | "SessionEnd" => Ok(Request::nothing()),
        _ => Err(Failure::UnknownEvent),
    }
}
