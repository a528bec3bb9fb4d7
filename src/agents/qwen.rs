//! Qwen Code: Claude-style hooks that cannot rewrite a call, nor replace each failed one's output.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::agent::Agent;
use super::alias::{self, Alias};
use super::claude_style::{self, ClaudeStyle, Mentions, Refusal, Replacement, Settings};
use super::failure::Failure;
use super::payload::Fields;
use super::plan::{Condition, Plan, Target, Trial};
use super::profile::{
    Capabilities, Detection, Folder, Launch, Store, StoreKind, SystemFolder, variables,
};
use super::protocol::{
    Answer, Event, FixedOutput, History, Output, Protocol, Reply, Request, Speaker, Withholds,
    working_folder,
};
use super::search_results::{self, FILE_BLOCKS, Filtering};
use super::shells::Shell;
use super::tools::Tool;
use crate::guard::{Action, HookFile, HookFileKind, Rewrite};
use crate::host::Places;

const USER_FOLDER: Folder = Folder::Movable { variable: "QWEN_HOME", default: ".qwen" };

const GUARDED: HookFileKind = HookFileKind::Json(&[
    "disableAllHooks",
    "hooks.PreToolUse",
    "hooks.PostToolUse",
    "env.READIGNORE_*",
    "env.XDG_*",
]);

pub static AGENT: Agent = Agent {
    id: "qwen",
    name: "Qwen Code",
    detection: Detection {
        project: &[".qwen", "QWEN.md"],
        home: &[".qwen"],
        variables: &["QWEN_CODE"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "all, MCP and subagents included",
        mentions: "prompt refused",
        narrowing: "shell refused, with the narrowed command; results filtered",
        mask: Some(
            "all tools, and `!` commands if started through our alias; a failed call that others \
             follow in one turn may stop the run",
        ),
        on_failure: "refused",
        needs_sandbox: None,
        tested_with: Some("0.24.4"),
    },
    launch: Launch {
        programs: &["qwen"],
        environment: &[],
        logins: &[".qwen/oauth_creds.json", ".qwen/mcp-oauth-tokens.json", ".qwen/.env"],
        checkout_paths: &[".qwen"],
        daemon: None,
        key_variables: |_| {
            variables(
                "ANTHROPIC_API_KEY BAILIAN_CODING_PLAN_API_KEY DASHSCOPE_API_KEY GEMINI_API_KEY \
                 OPENAI_API_KEY",
            )
        },
    },
    hook_files: &[
        HookFile { path: ".qwen/settings.json", kind: GUARDED },
        HookFile { path: ".qwen/readignore/", kind: HookFileKind::Ours },
        HookFile { path: "/etc/qwen-code/*.json", kind: GUARDED },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, USER_FOLDER, "projects"),
        Store::new(StoreKind::Log, USER_FOLDER, "debug"),
        Store::new(StoreKind::Overflow, USER_FOLDER, "tmp"),
    ],
    plan,
    protocol: &Qwen,
};

static SETTINGS: Settings = Settings {
    project: ".qwen",
    user: USER_FOLDER,
    system: SystemFolder {
        linux: "/etc/qwen-code",
        macos: "QwenCode",
        windows: r"C:\ProgramData\qwen-code",
    },
    events: &["PreToolUse", "PostToolUse", "PostToolBatch", "UserPromptSubmit", "SessionEnd"],
    switch: &["disableAllHooks"],
    project_note: "Qwen Code runs a project's hooks only when started at its top, and not in a \
                   folder that you distrust. `--global` has neither limit.",
    trials: &[
        (
            "PreToolUse",
            Trial::Guard {
                payload: |cwd, file| STYLE.reading(cwd, file),
                refuses: claude_style::is_denial,
            },
        ),
        ("PostToolUse", Trial::Mask { payload: |cwd, output| STYLE.printing(cwd, output) }),
    ],
};

fn plan(target: &Target) -> Plan {
    let mut plan = SETTINGS.plan(&AGENT, target);
    let alias = Alias {
        folder: USER_FOLDER,
        needed_for: "your `!` commands",
        hook_variable: STYLE.project_variable,
        is_unused: Condition::Other(|_, it| !alias::is_in_profile(USER_FOLDER, &it.places)),
    };
    alias::add_to(&mut plan, &AGENT, target, alias);
    plan
}

static STYLE: ClaudeStyle = ClaudeStyle {
    tools: &[
        ("run_shell_command|monitor", Tool::Shell { shell: Shell::System, cwd: Some("directory") }),
        ("read_file", Tool::Read("file_path")),
        ("write_file", Tool::Write { path: "file_path", content: "content" }),
        ("edit", Tool::Edit { path: "file_path", texts: ["old_string", "new_string"] }),
        ("notebook_edit", Tool::Insert { path: "notebook_path", text: "new_source" }),
        ("grep_search", Tool::Search { roots: "path", globs: "glob" }),
        (
            "web_fetch",
            Tool::Other(|input, _| Ok(vec![Action::Unknown(input.field("url")?.clone())])),
        ),
        ("glob|list_directory|web_search|tool_search|skill|structured_output", Tool::Harmless),
        ("agent|list_agents|send_message|ask_user_question|report_findings", Tool::Harmless),
        ("todo_write|task_create|task_update|enter_plan_mode|exit_plan_mode", Tool::Harmless),
        ("get_goal|update_goal|propose_goal|save_memory", Tool::Harmless),
    ],
    // It documents `updatedInput`, and ignores it.
    rewrite: |_, _, rewrite| matches!(rewrite, Rewrite::Exclude(_)),
    refusal: Refusal::DecisionAndStop,
    output_at: "/tool_response/llmContent",
    replacement: Replacement::StopReason,
    filtering: Some(Filtering {
        tool: "grep_search",
        drop_files: without_protected_files,
        // A replaced result arrives as an error. So that this does not show whether a protected
        // file matched, every search that could reach one is replaced.
        add_note: Some(|output, note| {
            *output = format!("{note}\n{}", counted(output.as_str().unwrap_or_default())).into();
        }),
    }),
    mentions: Mentions::Inlined("Content from "),
    project_variable: Some("QWEN_PROJECT_DIR"),
    ..ClaudeStyle::USUAL
};

/// Ripgrep's results come as lines, and those of the search that stands in for it as blocks.
fn without_protected_files(withholds: Withholds, bases: &[PathBuf], result: &str) -> String {
    let locate = |path: &str| {
        let mut files = bases.iter().rev().map(|base| base.join(path));
        files.find(|file| file.is_file()).unwrap_or_default()
    };
    let kept = FILE_BLOCKS.filter(withholds, locate, result);
    let kept = kept.unwrap_or_else(|| search_results::by_line(withholds, bases, result));
    if kept == result { kept } else { counted(&kept) }
}

/// A result without the counts that took protected files in.
fn counted(result: &str) -> String {
    let is_count =
        |line: &str| line == "---" || line.starts_with("Found ") || line.starts_with("No matches");
    let lines: Vec<_> = result.lines().filter(|line| !is_count(line)).collect();
    if lines.is_empty() { "No matches found".to_owned() } else { lines.join("\n") }
}

#[derive(Debug)]
struct Qwen;

impl Protocol for Qwen {
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
        let cwd = || working_folder(payload.optional("cwd")?);
        Ok(match claude_style::event(payload) {
            "PostToolBatch" => STYLE.request("batch", cwd()?, failures_in(payload, &cwd()?)?),
            // It also comes ahead of each request that sends results, with no text.
            "UserPromptSubmit" if payload["prompt"] == "" => {
                Request { resumes: history(payload), ..Request::nothing() }
            }
            "UserPromptSubmit" => {
                Request { resumes: history(payload), ..STYLE.read(payload, places)? }
            }
            "SessionEnd" => {
                let session = payload.text("session_id")?;
                let transcripts = vec![payload.text("transcript_path")?.into()];
                STYLE.request("transcript", cwd()?, Event::SessionEnd { session, transcripts })
            }
            _ => STYLE.read(payload, places)?,
        })
    }

    /// A stop after a batch takes the place of its last result.
    fn reply(&self, payload: &Value, answer: Answer) -> Reply {
        match claude_style::event(payload) {
            "PostToolBatch" => STYLE.reply_to("PostToolUse", payload, answer),
            event => STYLE.reply_to(event, payload, answer),
        }
    }
}

/// `PostToolUse` has not seen the calls that failed. Only a batch's last result can be replaced,
/// so a secret in an earlier one holds back the request that would send it.
fn failures_in<'a>(payload: &Value, cwd: &Path) -> Result<Event<'a>, Failure> {
    let calls = payload.field("tool_calls")?.as_array().ok_or(Failure::Missing("tool_calls"))?;
    let is_unchecked = |call: &Value| {
        call["status"] != "success" && call["tool_response"]["error_type"] != "execution_denied"
    };
    let output_of = |call: &Value| {
        let parts = &call["tool_response"]["response_parts"];
        let error = parts.pointer("/0/functionResponse/response/error");
        let is_all = parts.as_array().is_some_and(|parts| parts.len() == 1);
        STYLE.output(call, error.filter(|_| is_all).unwrap_or(parts).clone(), cwd)
    };
    let Some((last, earlier)) = calls.split_last() else { return Ok(Event::Nothing) };
    if !earlier.iter().any(is_unchecked) {
        return Ok(if is_unchecked(last) {
            Event::Output(output_of(last))
        } else {
            Event::Nothing
        });
    }
    let outputs = calls.iter().filter(|call| is_unchecked(call)).map(output_of);
    let (values, actions): (Vec<_>, Vec<_>) = outputs.map(|it| (it.value, it.actions)).unzip();
    let output = Output::new(values.into(), Ok(actions.concat()));
    Ok(Event::FixedOutput(FixedOutput { history: history(payload), ..FixedOutput::new(output) }))
}

fn history(payload: &Value) -> Option<History> {
    let advice = "To go on, leave Qwen Code and start it with `qwen --continue`, which masks the \
                  value in the conversation; or use /clear.";
    let session = payload["session_id"].as_str()?.to_owned();
    Some(History { session, speaker: Speaker::Session, advice })
}
