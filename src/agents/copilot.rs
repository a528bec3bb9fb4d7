//! GitHub Copilot CLI: hooks of its own, and the project's Claude Code hooks, which it also runs.

use std::path::Path;

use serde_json::{Value, json};

use super::agent::Agent;
use super::failure::Failure;
use super::own_commands::Records;
use super::payload::Fields;
use super::plan::{Condition, Entry, Plan, PlannedFile, Probe, Scope, Target, Trial, key};
use super::profile::{Capabilities, Detection, Folder, Launch, Store, StoreKind, variables};
use super::protocol::{
    Answer, Call, Event, Output, Prompt, Protocol, Reply, Request, SearchFilter, working_folder,
};
use super::shells::Shell;
use super::tools::{self, Tool};
use super::{actions, claude_style, patch, registration, search_results};
use crate::guard::{Action, HookFile, HookFileKind, Search};
use crate::host::Places;

const USER_FOLDER: Folder = Folder::Movable { variable: "COPILOT_HOME", default: ".copilot" };

const SETTINGS: HookFileKind = HookFileKind::Json(&[
    "disableAllHooks",
    "hooks.preToolUse",
    "hooks.PreToolUse",
    "trustedFolders",
]);

pub static AGENT: Agent = Agent {
    id: "copilot",
    name: "Copilot CLI",
    detection: Detection {
        project: &[".github/copilot-instructions.md", ".github/copilot", ".github/hooks"],
        home: &[".copilot"],
        variables: &["COPILOT_CLI"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "all, MCP and subagents included",
        mentions: "prompt refused",
        narrowing: "shell and grep rewritten, results filtered",
        mask: Some(
            "all tools; a secret from a `!` command stops the prompt; no hook can replace \
             an MCP error",
        ),
        on_failure: "refused",
        needs_sandbox: Some("a project's hook can rewrite a call after ours has passed it"),
        tested_with: Some("1.0.102"),
    },
    launch: Launch {
        programs: &["copilot"],
        environment: &[],
        logins: &[".copilot/config.json"],
        checkout_paths: &[
            ".github/hooks",
            ".github/copilot",
            ".github/mcp.json",
            ".claude/settings.json",
            ".claude/settings.local.json",
            ".mcp.json",
        ],
        daemon: None,
        key_variables: |_| variables("COPILOT_GITHUB_TOKEN COPILOT_PROVIDER_API_KEY"),
    },
    hook_files: &[
        HookFile { path: ".github/hooks/readignore.json", kind: HookFileKind::Ours },
        HookFile { path: ".copilot/hooks/readignore.json", kind: HookFileKind::Ours },
        HookFile { path: "/etc/github-copilot/policy.d/", kind: HookFileKind::Ours },
        HookFile { path: ".github/hooks/*.json", kind: SETTINGS },
        HookFile { path: ".github/copilot/settings*.json", kind: SETTINGS },
        HookFile { path: ".copilot/hooks/*.json", kind: SETTINGS },
        HookFile { path: ".copilot/*.json", kind: SETTINGS },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, USER_FOLDER, "session-state"),
        Store::new(StoreKind::History, USER_FOLDER, "command-history-state.json"),
        Store::new(StoreKind::Log, USER_FOLDER, "logs"),
        Store::new(StoreKind::Database, USER_FOLDER, "session-store.db*"),
        Store::new(StoreKind::Overflow, Folder::Temporary, "*copilot-tool-output*"),
    ],
    plan,
    protocol: &Copilot,
};

/// The tool's name, arguments and result, under their own keys or Claude Code's.
struct Keys {
    tool: &'static str,
    input: &'static str,
    result: &'static str,
    text: &'static str,
}

fn keys(payload: &Value) -> Keys {
    if payload.has("hook_event_name") {
        Keys {
            tool: "tool_name",
            input: "tool_input",
            result: "tool_result",
            text: "text_result_for_llm",
        }
    } else {
        Keys { tool: "toolName", input: "toolArgs", result: "toolResult", text: "textResultForLlm" }
    }
}

const TOOLS: &[(&str, Tool)] = &[
    ("view|Read", Tool::Read("path")),
    ("create|Write", Tool::Write { path: "path", content: "file_text" }),
    ("edit|Edit", Tool::Other(edit)),
    ("apply_patch", Tool::Other(apply_patch)),
    ("bash", Tool::Shell { shell: Shell::Bash, cwd: None }),
    ("Bash", Tool::Shell { shell: Shell::System, cwd: None }),
    ("powershell", Tool::Shell { shell: Shell::Pwsh, cwd: None }),
    (SEARCH_TOOLS, Tool::Other(search)),
    ("glob|Glob|task|Agent|report_intent|ask_user|skill|update_todo", Tool::Harmless),
    ("sql|session_store_sql|read_agent|write_agent|store_memory|web_search", Tool::Harmless),
    ("task_complete|exit_plan_mode", Tool::Harmless),
];
const SEARCH_TOOLS: &str = "grep|rg|Grep";

fn edit(input: &Value, cwd: &Path) -> Result<Vec<Action>, Failure> {
    if input.is_string() {
        return apply_patch(input, cwd);
    }
    Ok(vec![actions::edit(input, "path", ["old_str", "new_str"])?])
}

fn apply_patch(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    match input.as_str() {
        Some(text) => patch::actions(text),
        None => patch::actions(input.text("input").or_else(|_| input.text("patch"))?),
    }
}

fn search(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let search = actions::search(input, "paths", "glob")?;
    let (roots, file_type) = (search_roots(input)?, input.filled("type")?);
    Ok(vec![Action::Search(Search { roots, file_type, ..search })])
}

fn search_roots(input: &Value) -> Result<Vec<String>, Failure> {
    Ok([input.strings("paths")?, input.strings("path")?].concat())
}

const EVENTS_FILE: Records = Records {
    mark: r#""isUserRequested":true"#,
    output: |mut event, _| event["data"].take(),
    sent_mark: Some(r#"{"type":"user.message""#),
};

#[derive(Debug)]
struct Copilot;

impl Protocol for Copilot {
    /// Its own payloads name no event.
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
        if matches!(claude_style::event(payload), "SessionEnd" | "PreCompact" | "SessionStart") {
            return Ok(Request::nothing());
        }
        let (cwd, keys) = (working_folder(payload.optional("cwd")?)?, keys(payload));
        if is_prompt(payload) {
            // A subagent's prompt is written by the model, and not expanded.
            if payload.has("agentId") || payload.has("agent_id") {
                return Ok(Request::nothing());
            }
            let mut prompt = Prompt::with_mentions(payload.text("prompt")?);
            if let Some(session) = payload.filled("sessionId")?.or(payload.filled("session_id")?) {
                let folder = USER_FOLDER.locate(places).join("session-state").join(session);
                prompt.own_outputs = EVENTS_FILE.unsent_outputs(&folder.join("events.jsonl"))?;
            }
            return Ok(Request::prompt(cwd, prompt));
        }
        let (tool, input) =
            (payload.text(keys.tool)?, actions::decoded(payload.field(keys.input)?));
        let actions = tools::actions(TOOLS, tool, &input, &cwd);
        let event = if let Ok(result) = payload.field(keys.result) {
            let mut output = Output::new(result.field(keys.text)?.clone(), actions);
            if tools::is_named(SEARCH_TOOLS, tool) {
                output.filter = Some(search_filter(&input, &cwd, places)?);
            }
            Event::Output(output)
        } else {
            Event::Call(Call::new(actions?, input).rewritten_by(|input, _, rewrite| {
                actions::rewrite_command_or_glob(input, rewrite, "glob")
            }))
        };
        Ok(Request::new(tool, cwd, event))
    }

    fn reply(&self, payload: &Value, answer: Answer) -> Reply {
        match answer {
            Answer::Pass => Reply::default(),
            // `allow` overrides even `--deny-tool`.
            Answer::Approve => Reply::json(json!({ "permissionDecision": "allow" })),
            Answer::Narrow { input: None, note } => {
                Reply::json(json!({ "additionalContext": note }))
            }
            Answer::Narrow { input, note } => {
                Reply::json(json!({ "modifiedArgs": input, "additionalContext": note }))
            }
            Answer::Replace(text) => replace_result(text),
            Answer::Refuse(message) | Answer::Fail(message) => refuse(payload, &message),
        }
    }
}

fn is_prompt(payload: &Value) -> bool {
    payload.has("prompt") && !payload.has(keys(payload).tool)
}

fn search_filter<'a>(
    input: &Value,
    cwd: &Path,
    places: &Places,
) -> Result<SearchFilter<'a>, Failure> {
    let mut bases = vec![cwd.to_owned()];
    let roots = search_roots(input)?;
    bases.extend(roots.iter().filter_map(|root| search_results::base_of(root, cwd, places)));
    Ok(SearchFilter::new(bases.clone(), move |output, withholds| {
        if let Value::String(result) = output
            && !result.is_empty()
        {
            let kept = search_results::by_line(withholds, &bases, result);
            *result = if kept.is_empty() { "No matches found.".to_owned() } else { kept };
        }
    }))
}

fn replace_result(text: Value) -> Reply {
    Reply::json(json!({ "modifiedResult": { "resultType": "success", "textResultForLlm": text } }))
}

fn refuse(payload: &Value, message: &str) -> Reply {
    if payload.has(keys(payload).result) {
        return replace_result(message.into());
    }
    if is_prompt(payload) {
        return claude_style::block(message);
    }
    let mut denial = json!({ "permissionDecision": "deny", "permissionDecisionReason": message });
    if !payload.has("toolName") {
        // Both forms, since the sender may be Claude Code or VS Code after all.
        denial["hookSpecificOutput"] = denial.clone();
        denial["hookSpecificOutput"]["hookEventName"] = "PreToolUse".into();
    }
    Reply::json(denial)
}

fn plan(target: &Target) -> Plan {
    let user = USER_FOLDER.locate(&target.places);
    let project = target.root.join(".github");
    let folder = match target.scope {
        Scope::Project => project.join("hooks"),
        Scope::User => user.join("hooks"),
        Scope::System if cfg!(windows) => r"C:\ProgramData\GitHub\Copilot\policy.d".into(),
        Scope::System => "/etc/github-copilot/policy.d".into(),
    };
    let claude_hooks = Condition::ForeignHooks(key(&["hooks", "PreToolUse"]));
    let mut hazards = vec![
        registration::rival(project.join("hooks"), Condition::ForeignFiles("")),
        registration::rival(target.root.join(".claude/settings.json"), claude_hooks),
    ];
    if target.scope != Scope::System {
        let settings = [
            project.join("copilot/settings.json"),
            project.join("copilot/settings.local.json"),
            user.join("settings.json"),
        ];
        hazards.extend(settings.map(|file| registration::switch(file, &["disableAllHooks"], true)));
    }
    let mut notes = Vec::new();
    if target.scope == Scope::Project {
        let note = "Copilot CLI runs a project's hooks only once you trust the folder. `--global` \
                    has no such limit.";
        notes.push(note.to_owned());
    }
    let file = hook_file(target, &folder);
    Plan { probes: probes(&file.path), files: vec![file], notes, hazards }
}

/// Our file in a folder of hooks. VS Code reads the project's and the user's too.
pub fn hook_file(target: &Target, folder: &Path) -> PlannedFile {
    // No matcher: here `*` matches nothing.
    let mut handler = if target.scope == Scope::System {
        let binary = target.binary.to_string_lossy();
        json!({ "type": "command", "exec": binary, "args": ["hook", AGENT.id] })
    } else if target.scope == Scope::Project {
        let bash = registration::shell_line(&AGENT, target);
        let powershell = registration::powershell_line(&AGENT, target);
        json!({ "type": "command", "bash": bash, "powershell": powershell })
    } else {
        // VS Code takes no `exec`, and the CLI skips a handler that has both that and a line.
        let shell = if cfg!(windows) { "powershell" } else { "bash" };
        json!({ "type": "command", shell: registration::refusing_line(&AGENT, target) })
    };
    handler["timeoutSec"] = registration::TIMEOUT_SECONDS.into();
    let events = ["preToolUse", "postToolUse", "userPromptSubmitted"];
    let mut entries = vec![Entry::Default { key: key(&["version"]), value: 1.into() }];
    entries.extend(registration::hooks(&events, &handler));
    PlannedFile::settings(folder.join("readignore.json"), entries)
}

fn probes(file: &Path) -> Vec<Probe> {
    let read = |cwd: &Path, file: &Path| {
        let arguments = json!({ "path": file.to_string_lossy() });
        json!({ "cwd": cwd.to_string_lossy(), "toolName": "view", "toolArgs": arguments })
    };
    let output = |cwd: &Path, output: &str| {
        let (cwd, result) = (cwd.to_string_lossy(), json!({ "textResultForLlm": output }));
        json!({ "cwd": cwd, "toolName": "bash", "toolArgs": {}, "toolResult": result })
    };
    vec![
        registration::probe(
            file,
            "preToolUse",
            registration::reading(read, |reply| reply.json["permissionDecision"] == "deny"),
        ),
        registration::probe(file, "postToolUse", Trial::Mask { payload: output }),
    ]
}
