//! pi: an extension that forwards to the binary.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::judge::Judge;
use super::payload::Fields;
use super::plan::{Condition, Plan, PlannedFile, Scope, Target, key};
use super::{
    Agent, Capabilities, Detection, Failure, Launch, Protocol, Reply, actions, registration,
    search_results, shim,
};
use crate::guard::{Action, Dialect, HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "pi",
    name: "pi",
    detection: Detection { project: &[".pi"], home: &[".pi"] },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user"],
        tools: "all, MCP and codemode included",
        mentions: "prompt refused",
        narrowing: "shell and grep rewritten, results filtered",
        mask: Some("all tools"),
        on_failure: "refused",
        needs_sandbox: Some(
            "it has no system scope, and a trusted project can drop the user's extensions",
        ),
        tested_with: Some("1.11.0"),
    },
    launch: Launch {
        programs: &["pi"],
        environment: &[],
        logins: &[".pi/agent/auth.json", ".pi/agent/models.json"],
        checkout_paths: &[".pi"],
    },
    hook_files: &[
        HookFile { path: ".pi/extensions/readignore.ts", kind: HookFileKind::Ours },
        HookFile { path: ".pi/agent/extensions/readignore.ts", kind: HookFileKind::Ours },
        HookFile { path: ".pi/settings.json", kind: HookFileKind::Json(&["extensions"]) },
        HookFile { path: ".pi/agent/settings.json", kind: HookFileKind::Json(&["extensions"]) },
        HookFile { path: ".pi/agent/trust.json", kind: HookFileKind::Ours },
    ],
    plan,
    protocol: Protocol { answer, refuse: shim::refuse },
};

/// The payload is the extension's `event`, and `cwd`.
fn answer(agent: &'static Agent, payload: &Value) -> Result<Reply, Failure> {
    let event = payload.field("event")?;
    let judge = |tool| {
        Judge::open(agent, payload, tool, payload.optional("cwd")?.or(event["cwd"].as_str()))
    };
    match event.text("type")? {
        "tool_call" => {
            let (tool, input) = (event.text("toolName")?, event.field("input")?);
            let apply = |input: &mut Value, _, new: &_| {
                actions::rewrite_command_or_glob(input, new, "glob")
            };
            Ok(shim::before(judge(tool)?.decide(actions(tool, input)?, input, apply)))
        }
        "tool_result" => {
            let tool = event.text("toolName")?;
            let judge = judge(tool)?;
            let output = json!({ "content": event.field("content")?, "structuredContent": event["structuredContent"], "details": event["details"] });
            let mut filtered = output.clone();
            if tool == "grep" && event["isError"] != true {
                let base = search_results::base_of(
                    &judge,
                    &event["input"].filled("path")?.unwrap_or_default(),
                );
                filter_matches(&judge, base.ok_or(Failure::UnknownSearchFolder)?, &mut filtered);
            }
            Ok(shim::after(judge.replacement(&output, filtered)?))
        }
        "input" => Ok(shim::verdict(judge("prompt")?.refusal(inlined_files(event.text("text")?)))),
        // `!!command` keeps its output from the model.
        "user_bash" if event["excludeFromContext"] == true => Ok(shim::verdict(None)),
        "user_bash" => Ok(shim::verdict(judge("user_bash")?.refusal(vec![actions::shell(
            event,
            Dialect::Posix,
            None,
        )?]))),
        _ => Err(Failure::UnknownEvent),
    }
}

fn actions(tool: &str, input: &Value) -> Result<Vec<Action>, Failure> {
    let action = match tool {
        "read" => actions::read(input, "path")?,
        "write" => actions::write(input, "path", "content")?,
        "edit" => {
            let edits = input.items("edits").iter().chain(input.has("newText").then_some(input));
            Action::Write {
                path: input.string("path")?,
                change: actions::replacements(edits, ["oldText", "newText"])?,
            }
        }
        "bash" => actions::shell(input, Dialect::Posix, None)?,
        "powershell" => actions::shell(input, Dialect::Windows, None)?,
        "grep" => Action::Search(actions::search(input, "path", "glob")?),
        // Each call inside `codemode` has an event of its own.
        "find" | "ls" | "codemode" => return Ok(Vec::new()),
        _ => Action::Unknown(input.clone()),
    };
    Ok(vec![action])
}

fn filter_matches(judge: &Judge, base: PathBuf, output: &mut Value) {
    let bases = [base];
    let mut has_dropped = false;
    for part in output["content"].as_array_mut().into_iter().flatten() {
        let Some(Value::String(text)) = part.get_mut("text") else { continue };
        let kept = search_results::by_line(judge, &bases, text);
        has_dropped |= kept != *text;
        *text = if kept.is_empty() { "No matches found".to_owned() } else { kept };
    }
    if has_dropped {
        // These may repeat the matches.
        (output["structuredContent"], output["details"]) = (Value::Null, json!({}));
    }
}

/// The files that `pi @FILE` put into a prompt.
fn inlined_files(prompt: &str) -> Vec<Action> {
    let paths = prompt.split("<file name=\"").skip(1).filter_map(|rest| rest.split_once("\">"));
    paths.map(|(path, _)| Action::Read(path.to_owned())).collect()
}

fn plan(target: &Target) -> Plan {
    let project = target.root.join(".pi");
    let (folder, notes) = match target.scope {
        Scope::Project => (
            project.clone(),
            vec!["pi loads a project's extensions only once you trust it, and only when started at its top. `--global` has neither limit.".to_owned()],
        ),
        Scope::User => (registration::user_folder(&target.places, "PI_CODING_AGENT_DIR", ".pi/agent"), Vec::new()),
        Scope::System => return Plan::default(),
    };
    let extension = folder.join("extensions/readignore.ts");
    let probes = shim::probes(
        &extension,
        include_str!("shims/drivers/pi.js"),
        |cwd, file| json!({ "event": { "type": "tool_call", "toolName": "read", "input": { "path": file.to_string_lossy() } }, "cwd": cwd.to_string_lossy() }),
        |cwd, output| json!({ "event": { "type": "tool_result", "toolName": "bash", "content": [{ "type": "text", "text": output }] }, "cwd": cwd.to_string_lossy() }),
    );
    let excludes = Condition::Other(|settings, _| {
        let mut patterns = settings.items("extensions").iter().filter_map(Value::as_str);
        patterns.any(|pattern| {
            pattern.starts_with(['!', '-'])
                && (pattern.contains("readignore") || pattern.contains('*'))
        })
    });
    let excluded_in = |folder: &Path| {
        registration::disabled_by(
            folder.join("settings.json"),
            excludes.clone(),
            "excludes the extension",
            "remove that entry from `extensions`",
        )
    };
    let mut hazards = vec![
        excluded_in(&project),
        registration::rival(project.join("extensions"), Condition::ForeignFiles("")),
        registration::rival(
            project.join("settings.json"),
            Condition::Mentions(key(&["extensions"]), String::new()),
        ),
    ];
    hazards.extend((folder != project).then(|| excluded_in(&folder)));
    let files = vec![PlannedFile::whole(
        extension,
        shim::render(&AGENT, target, include_str!("shims/pi.js")),
    )];
    Plan { files, notes, probes, hazards }
}
