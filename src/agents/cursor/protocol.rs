//! Cursor's events, tools and replies.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::agents::failure::Failure;
use crate::agents::payload::Fields;
use crate::agents::protocol::{
    Answer, Call, Event, Output, Prompt, Protocol, Reply, Request, working_folder,
};
use crate::agents::shells::Shell;
use crate::agents::tools::{self, Tool};
use crate::agents::{actions, kept_shell, unmasked};
use crate::guard::{Action, Change, Masking, Search};
use crate::host::Places;
use crate::host::paths::native;

/// Cursor edits a file by reading it and writing it whole.
const TOOLS: &[(&str, Tool)] = &[
    ("Shell", Tool::Other(shell)),
    ("Read", Tool::Other(|input, _| Ok(vec![Action::Read(path(input)?)]))),
    ("Delete", Tool::Other(|input, _| Ok(vec![Action::Delete(path(input)?)]))),
    ("Write|Edit|StrReplace", Tool::Other(write)),
    ("Grep", Tool::Other(grep)),
    ("Fetch|WebFetch", Tool::Other(|input, _| Ok(vec![Action::Unknown(input["url"].clone())]))),
    ("FetchMcpResource", Tool::Other(resource)),
    ("List|Glob|ReadLints|ListMcpResources|WebSearch|WriteShellStdin", Tool::Harmless),
    ("Task|TodoWrite|AskQuestion|CreatePlan|SwitchMode", Tool::Harmless),
];

fn path(input: &Value) -> Result<String, Failure> {
    input.filled("file_path")?.or(input.filled("path")?).ok_or(Failure::Missing("file_path"))
}

fn shell(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let folder = if input.has("working_directory") { "working_directory" } else { "cwd" };
    Ok(vec![actions::shell(input, Shell::Login.dialect(), Some(folder))?])
}

fn write(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let change = match input.optional("content")?.or(input.optional("contents")?) {
        Some(text) => Change::Content(text.to_owned()),
        None => actions::replacements([input], ["old_string", "new_string"])?,
    };
    Ok(vec![Action::Write { path: path(input)?, change }])
}

fn grep(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let patterns = input.strings("pattern")?;
    let is_listing = patterns.is_empty() && input["output_mode"] == "files_with_matches";
    if is_listing {
        return Ok(Vec::new());
    }
    Ok(vec![Action::Search(Search {
        roots: [input.strings("file_path")?, input.strings("path")?].concat(),
        ignores_glob_case: true,
        follows_links: true,
        patterns,
        ..actions::search(input, "file_path", "glob")?
    })])
}

fn resource(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let saved = |path| Action::Write { path, change: actions::unseen_change() };
    let download = input.filled("download_path")?.map(saved);
    Ok([Action::Unknown(input["uri"].clone())].into_iter().chain(download).collect())
}

#[derive(Debug)]
pub struct Cursor;

impl Protocol for Cursor {
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
        let name = payload.text("hook_event_name")?;
        let roots = payload.strings("workspace_roots")?;
        let (workspace, cwd) = folders(payload, &roots)?;
        let tool = payload.optional("tool_name")?.unwrap_or(name);
        let input = || payload.field("tool_input").map(actions::decoded);
        let attached = payload.items("attachments").iter().filter_map(|attachment| {
            attachment["file_path"].as_str().or(attachment["filePath"].as_str())
        });
        let attached = attached.map(|path| Action::ReadTree(path.to_owned()));
        let mut expander = None;
        let event = match name {
            "preToolUse" | "PreToolUse" => {
                let mut actions = tools::actions(TOOLS, tool, &*input()?, &cwd)?;
                if let [Action::Search(search)] = &mut actions[..]
                    && search.roots.is_empty()
                    && roots.len() > 1
                {
                    search.roots = roots;
                }
                let masking = if is_mcp(tool) { Masking::On } else { Masking::Off };
                let call = Call::new(actions, input()?).rewritten_by(actions::rewrite_command);
                Event::Call(kept_shell::locate(call, payload, &cwd, places).with_masking(masking))
            }
            "postToolUse" | "PostToolUse" if is_mcp(tool) => {
                let output = actions::decoded(&payload["tool_output"]).into_owned();
                let actions = input().map(|input| vec![Action::Unknown(input.into_owned())]);
                Event::Output(Output::new(output, actions))
            }
            "postToolUse" | "postToolUseFailure"
                if tool == "Shell" && payload["failure_type"] != "permission_denied" =>
            {
                let top = workspace.as_ref().unwrap_or(&cwd);
                expander = kept_shell::follow(&shell(&*input()?, &cwd)?, payload, top, places);
                Event::Nothing
            }
            "postToolUse" | "PostToolUse" | "postToolUseFailure" | "sessionStart"
            | "sessionEnd" | "preCompact" => Event::Nothing,
            "beforeShellExecution" => unmasked::event(Call::fixed(shell(payload, &cwd)?)),
            "beforeMCPExecution" => {
                Event::Call(Call::fixed(vec![Action::Unknown(input()?.into_owned())]))
            }
            "beforeReadFile" | "beforeTabFileRead" => {
                let read = actions::read(payload, "file_path")?;
                Event::Prompt(Prompt::new("", [read].into_iter().chain(attached).collect()))
            }
            "beforeSubmitPrompt" => {
                let mut prompt = Prompt::with_mentions(payload.text("prompt")?);
                prompt.actions.extend(attached);
                Event::Prompt(prompt)
            }
            _ => return Err(Failure::UnknownEvent),
        };
        Ok(Request { agent_folder: workspace, expander, ..Request::new(tool, cwd, event) }
            .in_session(payload))
    }

    /// With `failClosed`, silence would block the call.
    fn reply(&self, payload: &Value, answer: Answer) -> Reply {
        match answer {
            Answer::Pass | Answer::Approve | Answer::Narrow { input: None, .. } => {
                Reply::empty_object()
            }
            Answer::Narrow { input, note } => {
                Reply::json(json!({ "updated_input": input, "additional_context": note }))
            }
            Answer::Replace(output) => replace_mcp_output(output),
            Answer::Refuse(message) | Answer::Fail(message) => refuse(payload, &message),
        }
    }
}

/// The workspace's first root, and the folder that paths start from. A user's hook runs in
/// `~/.cursor`, so the hook's own folder says nothing; `cwd` may be empty or relative.
fn folders(payload: &Value, roots: &[String]) -> Result<(Option<PathBuf>, PathBuf), Failure> {
    let workspace = roots.first().map(|root| native(root).into_owned());
    let named = payload.filled("cwd")?.map(|folder| native(&folder).into_owned());
    let folder = named.filter(|folder| folder.is_absolute()).or(workspace.clone());
    Ok((workspace, working_folder(folder.as_deref().and_then(Path::to_str))?))
}

fn is_mcp(tool: &str) -> bool {
    tool.starts_with("MCP:")
}

fn replace_mcp_output(output: Value) -> Reply {
    Reply::json(json!({ "updated_mcp_tool_output": output }))
}

fn refuse(payload: &Value, message: &str) -> Reply {
    let mut denial =
        json!({ "permission": "deny", "user_message": message, "agent_message": message });
    match payload["hook_event_name"].as_str() {
        Some("beforeSubmitPrompt") => {
            Reply::json(json!({ "continue": false, "user_message": message }))
        }
        Some("postToolUse" | "PostToolUse") => {
            replace_mcp_output(json!({ "content": [{ "type": "text", "text": message }] }))
        }
        Some(_) => Reply::json(denial),
        // It may have been a prompt.
        None => {
            denial["continue"] = false.into();
            Reply::json(denial)
        }
    }
}
