//! Claude Code's tools, and the events that it has beyond the common ones.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{expansions, settings, tracking, unhooked, wrapper};
use crate::agents::actions;
use crate::agents::claude_style::{self, ClaudeStyle};
use crate::agents::failure::Failure;
use crate::agents::payload::Fields;
use crate::agents::protocol::{
    Answer, Event, FixedOutput, History, Output, Protocol, Reply, Request, Speaker, working_folder,
};
use crate::agents::shells::Shell;
use crate::agents::tools::Tool;
use crate::guard::{Action, Change, Rewrite};
use crate::host::Places;

const EDIT_TEXTS: [&str; 2] = ["old_string", "new_string"];

static STYLE: ClaudeStyle = ClaudeStyle {
    tools: &[
        ("Bash", Tool::Shell { shell: Shell::BashOrZsh, cwd: None }),
        ("Read", Tool::Read("file_path")),
        ("LSP", Tool::Read("filePath")),
        ("Write", Tool::Write { path: "file_path", content: "content" }),
        ("Edit", Tool::Edit { path: "file_path", texts: EDIT_TEXTS }),
        ("MultiEdit", Tool::Other(multi_edit)),
        ("NotebookEdit", Tool::Other(notebook_edit)),
        ("Monitor", Tool::MaybeShell { shell: Shell::BashOrZsh, cwd: None }),
        ("PowerShell", Tool::Shell { shell: Shell::Pwsh, cwd: None }),
        ("Grep", Tool::Other(grep)),
        (
            "WebFetch",
            Tool::Other(|input, _| Ok(vec![Action::Unknown(input.field("url")?.clone())])),
        ),
        ("Glob|LS|WebSearch|ToolSearch|Skill|StructuredOutput|ReportFindings", Tool::Harmless),
        ("Agent|Task|SendMessage|AskUserQuestion|EnterPlanMode|ExitPlanMode", Tool::Harmless),
        ("TodoWrite|TaskCreate|TaskUpdate|PushNotification|ScheduleWakeup", Tool::Harmless),
    ],
    rewrite,
    // Without the wrapper, a failed command's secret stops the run.
    masks_commands: |_| true,
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    // Its hooks are registered with `onFailure`.
    refuses_when_hook_hangs: true,
    ..ClaudeStyle::USUAL
};

fn multi_edit(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let change = actions::replacements(input.items("edits"), EDIT_TEXTS)?;
    Ok(vec![Action::Write { path: input.string("file_path")?, change }])
}

fn notebook_edit(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let change = Change::Insert(input.filled("new_source")?.unwrap_or_default());
    Ok(vec![Action::Write { path: input.string("notebook_path")?, change }])
}

fn grep(input: &Value, cwd: &Path) -> Result<Vec<Action>, Failure> {
    let mut search = actions::search(input, "path", "glob")?;
    search.globs = search.globs.iter().flat_map(|globs| split_globs(globs)).collect();
    search.file_type = input.filled("type")?;
    // Started below the project's root, it does not apply the root's .gitignore.
    search.obeys_gitignore = search.roots.is_empty() && cwd.join(".git").exists();
    Ok(vec![Action::Search(search)])
}

/// Grep's `glob` is split at white space, and at commas in a word without braces.
fn split_globs(globs: &str) -> impl Iterator<Item = String> {
    let parts = globs.split_whitespace().flat_map(|word| {
        let has_braces = word.contains('{') && word.contains('}');
        word.split(move |character| character == ',' && !has_braces)
    });
    parts.filter(|glob| !glob.is_empty()).map(str::to_owned)
}

fn rewrite(input: &mut Value, index: usize, rewrite: &Rewrite) -> bool {
    let Rewrite::Exclude(excluded) = rewrite else {
        return actions::rewrite_command(input, index, rewrite);
    };
    let Ok(mut globs) = input.strings("glob") else { return false };
    globs.extend(excluded.iter().map(|glob| format!("!{glob}")));
    actions::set(input, "glob", globs.join(" "))
}

#[derive(Debug)]
pub struct ClaudeCode;

impl Protocol for ClaudeCode {
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
        let cwd = || working_folder(payload.optional("cwd")?);
        let resuming = |speaker, request| Request { resumes: history(payload, speaker), ..request };
        let mut request = match claude_style::event(payload) {
            "PreToolUse" => {
                let mut request = STYLE.read(payload, places)?;
                request.expander = unhooked::of_tool(payload);
                if resumes_subagent(payload) {
                    request.resumes = history(payload, Speaker::Subagent);
                }
                request
            }
            // Nothing that is said here has any effect. The batch that follows has the same output.
            "PostToolUseFailure" => Request::nothing(),
            "PostToolBatch" => STYLE.request("batch", cwd()?, batch(payload, &cwd()?)?),
            "UserPromptSubmit" if is_task_notice(payload) => {
                let output = Output::new(payload["prompt"].clone(), Ok(Vec::new()));
                let event = Event::FixedOutput(FixedOutput::new(output));
                resuming(Speaker::Session, STYLE.request("prompt", cwd()?, event))
            }
            "UserPromptSubmit" => {
                let expander = Some(unhooked::of_prompt(payload)?);
                resuming(Speaker::Session, Request { expander, ..STYLE.read(payload, places)? })
            }
            "SessionStart" => STYLE.request("session", cwd()?, Event::Nothing),
            "PreCompact" => resuming(Speaker::Session, Request::nothing()),
            "SessionEnd" => {
                let session = payload.text("session_id")?;
                expansions::end_session(places, session);
                let transcripts = transcripts(Path::new(payload.text("transcript_path")?));
                STYLE.request("transcript", cwd()?, Event::SessionEnd { session, transcripts })
            }
            "ConfigChange" if payload["source"] == "skills" => Request::nothing(),
            "ConfigChange" => {
                let mut request = STYLE.request("settings", cwd()?, Event::Nothing);
                let file = request.cwd.join(payload.text("file_path")?);
                let project = request.agent_folder.as_ref().unwrap_or(&request.cwd);
                if let Some(problem) = settings::problem_in(&file, project, places) {
                    request.event = Event::HarmfulSettings { file, problem };
                }
                request
            }
            _ => STYLE.read(payload, places)?,
        };
        request.tracking = tracking::of(payload, &request.cwd);
        Ok(request)
    }

    fn reply(&self, payload: &Value, answer: Answer) -> Reply {
        STYLE.reply(payload, answer)
    }

    fn refuses_when_hook_hangs(&self) -> bool {
        STYLE.refuses_when_hook_hangs()
    }

    /// The wrapper ends a project's line where the machine has hooks of its own.
    fn runs_hooks_of_two_scopes(&self) -> bool {
        false
    }

    fn upkeep_folder(&self, payload: &Value) -> Option<PathBuf> {
        match claude_style::event(payload) {
            "UserPromptSubmit" => payload["cwd"].as_str().map(PathBuf::from),
            _ => None,
        }
    }
}

fn resumes_subagent(payload: &Value) -> bool {
    let tool = &payload["tool_name"];
    tool == "SendMessage" || (tool == "Agent" && payload["tool_input"].has("resume"))
}

/// Not the user's words, but a background command's output.
fn is_task_notice(payload: &Value) -> bool {
    let prompt = payload["prompt"].as_str();
    prompt.is_some_and(|prompt| prompt.trim_start().starts_with("<task-notification>"))
}

fn history(payload: &Value, speaker: Speaker) -> Option<History> {
    let advice = match speaker {
        Speaker::Session => {
            "To go on, leave Claude Code and start it with `claude --continue`, which masks the \
             value in the conversation; or use /clear."
        }
        Speaker::Subagent => "Start a new one.",
    };
    Some(History { session: payload["session_id"].as_str()?.to_owned(), speaker, advice })
}

/// The results that are about to be sent. Those of failed calls could not be replaced.
fn batch<'a>(payload: &Value, cwd: &Path) -> Result<Event<'a>, Failure> {
    let calls = payload.field("tool_calls")?.as_array().ok_or(Failure::Missing("tool_calls"))?;
    let (mut values, mut actions, mut guessed) = (Vec::new(), Vec::new(), Vec::new());
    for call in calls.iter().filter(|call| !is_checked(call)) {
        let output = STYLE.output(call, call["tool_response"].clone(), cwd);
        // Edit looks for its old text before any hook runs.
        if call["tool_name"] == "Edit"
            && output.value.as_str().is_some_and(|text| text.starts_with("<tool_use_error>"))
        {
            guessed.extend(call["tool_input"].string("file_path").map(Action::Read));
        }
        values.push(output.value);
        actions.extend(output.actions);
    }
    let speaker = if payload.has("agent_id") { Speaker::Subagent } else { Speaker::Session };
    let output = Output::new(values.into(), Ok(actions));
    Ok(Event::FixedOutput(FixedOutput { output, history: history(payload, speaker), guessed }))
}

/// Whether a result is our own refusal, or has been through both the wrapper and `PostToolUse`.
fn is_checked(call: &Value) -> bool {
    let Some(result) = call["tool_response"].as_str() else { return false };
    let is_refusal = |(_, reason): (_, &str)| reason.starts_with("readignore refused");
    let line = result.trim_end();
    !result.starts_with("Exit code")
        && ((call["tool_name"] == "Bash" && wrapper::is_prefix())
            || (!line.contains('\n') && line.split_once(" hook error: ").is_some_and(is_refusal)))
}

/// A session's transcript and its subagents'. A session need not be saved at all.
fn transcripts(main: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(main.with_extension("").join("subagents"));
    let mut files: Vec<_> = entries.into_iter().flatten().flatten().map(|it| it.path()).collect();
    files.retain(|path| path.extension().is_some_and(|ending| ending == "jsonl"));
    files.push(main.to_owned());
    files
}
