//! GitHub Copilot CLI: hooks of its own, and the project's Claude Code hooks, which it also runs.

use std::path::Path;

use serde_json::{Value, json};

use super::judge::{Judge, Outcome};
use super::payload::Fields;
use super::plan::{Condition, Entry, Plan, PlannedFile, Probe, Scope, Target, Trial, key};
use super::{
    Agent, Capabilities, Detection, Failure, Launch, Protocol, Reply, actions, claude_code, patch,
    registration, search_results,
};
use crate::guard::{Action, Dialect, HookFile, HookFileKind, Search};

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
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "all, MCP and subagents included",
        mentions: "prompt refused",
        narrowing: "shell and grep rewritten, results filtered",
        mask: Some("all tools, but not an MCP error"),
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
    plan,
    protocol: Protocol { answer, refuse },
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

/// Its own payloads name no event.
fn answer(agent: &'static Agent, payload: &Value) -> Result<Reply, Failure> {
    let (judge, keys) =
        (|tool| Judge::open(agent, payload, tool, payload.optional("cwd")?), keys(payload));
    if matches!(claude_code::event(payload), "SessionEnd" | "PreCompact") {
        return Ok(Reply::default());
    }
    if is_prompt(payload) {
        // A subagent's prompt is written by the model, and not expanded.
        let is_typed = !payload.has("agentId") && !payload.has("agent_id");
        let mentions = is_typed.then_some(Action::Mentions(payload.string("prompt")?));
        let refusal = judge("prompt")?.refusal(mentions.into_iter().collect());
        return Ok(refusal.map(|reason| claude_code::block(&reason)).unwrap_or_default());
    }
    let (tool, input) = (payload.text(keys.tool)?, actions::decoded(payload.field(keys.input)?));
    let judge = judge(tool)?;
    if let Ok(result) = payload.field(keys.result) {
        let output = result.field(keys.text)?;
        let filtered = match output.as_str() {
            Some(text) if is_search(tool) => filter_matches(&judge, &input, text)?.into(),
            _ => output.clone(),
        };
        return Ok(judge.replacement(output, filtered)?.map(replace_result).unwrap_or_default());
    }
    let apply =
        |input: &mut Value, _, new: &_| actions::rewrite_command_or_glob(input, new, "glob");
    Ok(match judge.decide(actions(tool, &input)?, &input, apply) {
        Outcome::Pass => Reply::default(),
        // `allow` overrides even `--deny-tool`.
        Outcome::Approve => Reply::json(json!({ "permissionDecision": "allow" })),
        Outcome::Narrow { input: None, note } => Reply::json(json!({ "additionalContext": note })),
        Outcome::Narrow { input, note } => {
            Reply::json(json!({ "modifiedArgs": input, "additionalContext": note }))
        }
        Outcome::Refuse(message) => refuse(payload, &message),
    })
}

fn is_prompt(payload: &Value) -> bool {
    payload.has("prompt") && !payload.has(keys(payload).tool)
}

fn is_search(tool: &str) -> bool {
    matches!(tool, "grep" | "rg" | "Grep")
}

fn actions(tool: &str, input: &Value) -> Result<Vec<Action>, Failure> {
    let action = match tool {
        "apply_patch" | "Edit" if input.is_string() => {
            return patch::actions(input.as_str().unwrap_or_default());
        }
        "apply_patch" => {
            return patch::actions(input.text("input").or_else(|_| input.text("patch"))?);
        }
        "view" | "Read" => actions::read(input, "path")?,
        "create" | "Write" => actions::write(input, "path", "file_text")?,
        "edit" | "Edit" => actions::edit(input, "path", ["old_str", "new_str"])?,
        "bash" => actions::shell(input, Dialect::Posix, None)?,
        "Bash" => actions::shell(input, actions::SYSTEM_SHELL, None)?,
        "powershell" => actions::shell(input, Dialect::Windows, None)?,
        _ if is_search(tool) => {
            let search = actions::search(input, "paths", "glob")?;
            Action::Search(Search {
                roots: search_roots(input)?,
                file_type: input.filled("type")?,
                ..search
            })
        }
        "glob" | "Glob" | "task" | "Agent" | "report_intent" | "ask_user" => return Ok(Vec::new()),
        _ => Action::Unknown(input.clone()),
    };
    Ok(vec![action])
}

fn search_roots(input: &Value) -> Result<Vec<String>, Failure> {
    Ok([input.strings("paths")?, input.strings("path")?].concat())
}

fn filter_matches(judge: &Judge, input: &Value, result: &str) -> Result<String, Failure> {
    let mut bases = vec![judge.cwd().to_owned()];
    bases.extend(
        search_roots(input)?.iter().filter_map(|root| search_results::base_of(judge, root)),
    );
    let kept = search_results::by_line(judge, &bases, result);
    Ok(if kept.is_empty() && !result.is_empty() { "No matches found.".to_owned() } else { kept })
}

fn replace_result(text: Value) -> Reply {
    Reply::json(json!({ "modifiedResult": { "resultType": "success", "textResultForLlm": text } }))
}

fn refuse(payload: &Value, message: &str) -> Reply {
    if payload.has(keys(payload).result) {
        return replace_result(message.into());
    }
    if is_prompt(payload) {
        return claude_code::block(message);
    }
    let mut denial = json!({ "permissionDecision": "deny", "permissionDecisionReason": message });
    if payload.has("hook_event_name") {
        // Both forms, so that a Claude Code payload mistaken for Copilot's is refused all the same.
        denial["hookSpecificOutput"] = denial.clone();
        denial["hookSpecificOutput"]["hookEventName"] = "PreToolUse".into();
    }
    Reply::json(denial)
}

fn plan(target: &Target) -> Plan {
    let user = registration::user_folder(&target.places, "COPILOT_HOME", ".copilot");
    let project = target.root.join(".github");
    let folder = match target.scope {
        Scope::Project => project.join("hooks"),
        Scope::User => user.join("hooks"),
        Scope::System if cfg!(windows) => r"C:\ProgramData\GitHub\Copilot\policy.d".into(),
        Scope::System => "/etc/github-copilot/policy.d".into(),
    };
    // No matcher: here `*` matches nothing.
    let mut handler = match target.scope {
        Scope::Project => {
            json!({ "type": "command", "bash": registration::shell_line(&AGENT, target), "powershell": "readignore hook copilot" })
        }
        _ => {
            json!({ "type": "command", "exec": target.binary.to_string_lossy(), "args": ["hook", AGENT.id] })
        }
    };
    handler["timeoutSec"] = registration::TIMEOUT_SECONDS.into();
    let mut entries = vec![Entry::Default { key: key(&["version"]), value: 1.into() }];
    entries.extend(registration::hooks(
        &["preToolUse", "postToolUse", "userPromptSubmitted"],
        &handler,
    ));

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
    let note = "Copilot CLI runs a project's hooks only once you trust the folder. `--global` has no such limit.";
    let notes = (target.scope == Scope::Project).then(|| note.to_owned()).into_iter().collect();
    let file = folder.join("readignore.json");
    Plan {
        probes: probes(&file),
        files: vec![PlannedFile::settings(file, entries)],
        notes,
        hazards,
    }
}

fn probes(file: &Path) -> Vec<Probe> {
    let read = |cwd: &Path, file: &Path| json!({ "cwd": cwd.to_string_lossy(), "toolName": "view", "toolArgs": { "path": file.to_string_lossy() } });
    let output = |cwd: &Path, output: &str| json!({ "cwd": cwd.to_string_lossy(), "toolName": "bash", "toolArgs": {}, "toolResult": { "textResultForLlm": output } });
    vec![
        registration::probe(
            file,
            "preToolUse",
            registration::reading(read, |reply| reply.json["permissionDecision"] == "deny"),
        ),
        registration::probe(file, "postToolUse", Trial::Mask { payload: output }),
    ]
}
