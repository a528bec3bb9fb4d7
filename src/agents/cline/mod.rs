//! Cline: a hook file for the CLI and both extension builds, and a plugin for the CLI.

mod plan;
mod plugin;
mod tools;

use std::path::PathBuf;

use serde_json::{Value, json};

use super::judge::{Judge, Outcome};
use super::payload::Fields;
use super::{Agent, Capabilities, Detection, Failure, Launch, Protocol, Reply, shim};
use crate::guard::{Action, Decision, Dialect, HookFile, HookFileKind, Rewrite};

pub static AGENT: Agent = Agent {
    id: "cline",
    name: "Cline",
    detection: Detection {
        project: &[".cline", ".clinerules", ".clineignore"],
        home: &[".cline", "Documents/Cline"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user"],
        tools: "all, MCP and subagents included",
        mentions: "CLI: file left out; extension: run cancelled",
        narrowing: "CLI: shell rewritten, results filtered; extension: refused",
        mask: Some("CLI: all tools; legacy extension: the run stops instead"),
        on_failure: "refused",
        needs_sandbox: Some(
            "it has no system scope, and runs a project's hooks and plugins without asking",
        ),
        tested_with: Some("3.0.76 (CLI; the extensions never ran)"),
    },
    launch: Launch {
        programs: &["cline"],
        environment: &[
            ("CLINE_SESSION_BACKEND_MODE", "local"),
            ("CLINE_SANDBOX", "1"),
            ("CLINE_SANDBOX_DATA_DIR", "~/.cline/data"),
        ],
        logins: &[".cline/data/settings/providers.json", ".cline/data/secrets.json"],
        checkout_paths: &[".cline", ".clinerules/hooks"],
    },
    hook_files: &[
        HookFile { path: ".cline*/hooks/P*ToolUse*", kind: HookFileKind::Ours },
        HookFile { path: ".cline*/hooks/UserPromptSubmit*", kind: HookFileKind::Ours },
        HookFile { path: "Cline/Hooks/P*ToolUse*", kind: HookFileKind::Ours },
        HookFile { path: "Cline/Hooks/UserPromptSubmit*", kind: HookFileKind::Ours },
        HookFile { path: ".cline/plugins/readignore.js", kind: HookFileKind::Ours },
    ],
    plan: plan::plan,
    protocol: Protocol { answer, refuse },
};

/// The key of the input that takes a refused call's place. The plugin skips a call that has it.
const REFUSED: &str = "readignore_refused";

fn answer(agent: &'static Agent, payload: &Value) -> Result<Reply, Failure> {
    let refusal = match payload.text("hookName")? {
        "beforeTool" | "afterTool" | "beforeModel" => return plugin::answer(agent, payload),
        "tool_call" => return before_cli_tool(agent, payload),
        "PreToolUse" => {
            let call = payload.field("preToolUse")?;
            let (tool, input) = (call.text("toolName")?, call.field("parameters")?);
            let mut refusals = folders(payload)?.into_iter().map(|cwd| {
                let judge = Judge::open(agent, payload, tool, Some(&cwd))?;
                Ok::<_, Failure>(judge.refusal(actions(&judge, payload, tool, input)?))
            });
            refusals.find_map(Result::transpose).transpose()?
        }
        "tool_result" | "PostToolUse" => {
            let call = payload.field("postToolUse")?;
            let judge = open(agent, call.text("toolName")?, payload)?;
            // The plugin, which runs next, masks the output and lets the run go on.
            if payload.has("tool_result") && plan::has_plugin(&judge) {
                None
            } else {
                let file = judge.mask(&mut call["result"].clone())?;
                file.map(|file| {
                    format!("readignore stopped the task: a tool printed a secret from {file}.")
                })
            }
        }
        "UserPromptSubmit" => {
            let prompt = payload.field("userPromptSubmit")?.text("prompt")?;
            open(agent, "prompt", payload)?.refusal(inlined_files(prompt))
        }
        // The CLI does not wait for this one.
        "prompt_submit" => None,
        _ => return Err(Failure::UnknownEvent),
    };
    Ok(refusal.map_or_else(Reply::empty_object, |message| cancel(&message)))
}

/// The folders that a call may run in. No payload has one: the CLI starts its hooks there, and the
/// extension uses its first root, from a list that can be another window's.
fn folders(payload: &Value) -> Result<Vec<String>, Failure> {
    let own = std::env::current_dir().map_err(Failure::NoFolder)?;
    let roots = payload.strings("workspaceRoots")?;
    let is_cli = payload.has("tool_call") || payload.has("tool_result");
    let is_inside = roots.iter().any(|root| own.starts_with(root));
    let (own, first) = (own.to_string_lossy().into_owned(), roots.into_iter().next());
    Ok(match first {
        Some(first) if !is_cli && !is_inside => vec![first, own],
        Some(first) if !is_cli || !is_inside => vec![first],
        _ => vec![own],
    })
}

fn open<'a>(agent: &'static Agent, tool: &str, payload: &'a Value) -> Result<Judge<'a>, Failure> {
    Judge::open(agent, payload, tool, folders(payload)?.first().map(String::as_str))
}

fn actions(
    judge: &Judge,
    payload: &Value,
    tool: &str,
    input: &Value,
) -> Result<Vec<Action>, Failure> {
    let roots: Vec<PathBuf> =
        payload.strings("workspaceRoots")?.into_iter().map(PathBuf::from).collect();
    let mut actions = tools::actions(tool, input)?;
    tools::add_other_roots(&mut actions, judge.cwd(), &roots);
    Ok(actions)
}

/// `cancel` ends the CLI's whole run without a word, so a refused call's input is replaced instead.
fn before_cli_tool(agent: &'static Agent, payload: &Value) -> Result<Reply, Failure> {
    let call = payload.field("tool_call")?;
    let (tool, input) = (call.text("name")?, call.field("input")?);
    let judge = open(agent, tool, payload)?;
    let outcome =
        judge.decide(actions(&judge, payload, tool, input)?, input, |input, index, rewrite| {
            match rewrite {
                Rewrite::Exclude(_) => plan::has_plugin(&judge),
                _ => tools::rewrite(input, index, rewrite),
            }
        });
    Ok(match outcome {
        Outcome::Pass | Outcome::Approve | Outcome::Narrow { input: None, .. } => {
            Reply::empty_object()
        }
        Outcome::Narrow { input, note } => {
            Reply::json(json!({ "overrideInput": input, "context": note }))
        }
        // Command permissions would refuse the stand-in too, and the reason would be lost.
        Outcome::Refuse(message) if tool == "run_commands" && forbids_echo(&judge) => {
            invalid_call(&message)
        }
        Outcome::Refuse(message) if plan::has_plugin(&judge) => {
            harmless_call(tool, &message).unwrap_or_else(|| invalid_call(&message))
        }
        Outcome::Refuse(message) => refuse(payload, &message),
    })
}

fn failing_command(message: &str) -> String {
    format!("echo {} >&2; exit 1", crate::shell::quote(message))
}

fn forbids_echo(judge: &Judge) -> bool {
    let echo =
        Action::Shell { command: failing_command("refused"), dialect: Dialect::Posix, cwd: None };
    matches!(judge.consult(vec![echo]), Decision::Refuse(_))
}

/// A stand-in for a built-in tool's call. Another tool might run without its arguments.
fn harmless_call(tool: &str, message: &str) -> Option<Reply> {
    match tool {
        // Unlike a failed validation, this does not count towards the three mistakes that end a run.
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

/// The files that the extension put into a prompt in place of their mentions.
fn inlined_files(prompt: &str) -> Vec<Action> {
    let paths =
        prompt.split("<file_content path=\"").skip(1).filter_map(|rest| rest.split_once('"'));
    // A mention such as `@/src/a.c` starts from the workspace.
    let readings = paths.flat_map(|(path, _)| [path, path.trim_start_matches('/')]);
    readings.map(|path| Action::Read(path.to_owned())).collect()
}

fn cancel(message: &str) -> Reply {
    Reply::json(json!({ "cancel": true, "errorMessage": message }))
}

/// The extension ignores `overrideInput`; only the CLI sends `tool_call`.
fn refuse(payload: &Value, message: &str) -> Reply {
    if matches!(payload["hookName"].as_str(), Some("beforeTool" | "afterTool" | "beforeModel")) {
        return shim::refuse(payload, message);
    }
    let tool = payload["tool_call"]["name"].as_str();
    tool.and_then(|tool| harmless_call(tool, message)).unwrap_or_else(|| cancel(message))
}
