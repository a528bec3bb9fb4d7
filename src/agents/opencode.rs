//! opencode: a plugin that forwards to the binary, and `permission` rules behind it.

use std::path::Path;

use serde_json::{Value, json};

use super::judge::Judge;
use super::payload::Fields;
use super::plan::{Condition, Entry, Plan, PlannedFile, Scope, Target, first_existing, key};
use super::search_results::{Blocks, base_of};
use super::{
    Agent, Capabilities, Detection, Failure, Launch, Protocol, Reply, actions, native_rules, patch,
    registration, shim,
};
use crate::guard::{Action, HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "opencode",
    name: "opencode",
    detection: Detection {
        project: &["opencode.json", "opencode.jsonc", ".opencode"],
        home: &[".config/opencode", ".opencode"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: Some("config"),
        scopes: &["project", "user", "system"],
        tools: "all, MCP and subagents included",
        mentions: "attachments left out, task refused",
        narrowing: "shell and grep rewritten, results filtered",
        mask: Some("all tools"),
        on_failure: "refused",
        needs_sandbox: Some("a project's plugins run in the same process as ours"),
        tested_with: Some("1.19.5"),
    },
    launch: Launch {
        programs: &["opencode"],
        environment: &[],
        logins: &[".local/share/opencode/auth.json"],
        checkout_paths: &[".opencode", "opencode.json", "opencode.jsonc"],
    },
    hook_files: &[
        HookFile { path: ".opencode/plugins/readignore.js", kind: HookFileKind::Ours },
        HookFile { path: "opencode/plugins/readignore.js", kind: HookFileKind::Ours },
        HookFile { path: "opencode.json*", kind: HookFileKind::Json(&["plugin"]) },
    ],
    plan,
    protocol: PROTOCOL,
};

/// The payload is the plugin hook's two arguments, `input` and `output`, and the launch `directory`.
pub const PROTOCOL: Protocol = Protocol { answer, refuse: shim::refuse };

const GREP_RESULT: Blocks = Blocks {
    heading: |line| line.strip_suffix(':').filter(|path| Path::new(path).is_absolute()),
    is_match: |line| {
        line.trim_start().starts_with("Line ") || line.trim_start().starts_with("[match]")
    },
};

fn answer(agent: &'static Agent, payload: &Value) -> Result<Reply, Failure> {
    let (input, output) = (payload.field("input")?, payload.field("output")?);
    let judge = |tool| Judge::open(agent, payload, tool, payload.optional("directory")?);
    if output.has("parts") {
        return check_message(&judge("prompt")?, output);
    }
    let tool = input.text("tool")?.to_ascii_lowercase();
    let judge = judge(&tool)?;
    if !input.has("args") {
        let arguments = output.field("args")?;
        let apply =
            |input: &mut Value, _, new: &_| actions::rewrite_command_or_glob(input, new, "include");
        return Ok(shim::before(judge.decide(actions(&tool, arguments)?, arguments, apply)));
    }
    let mut filtered = output.clone();
    if tool == "grep"
        && let Some(kept) = filter_matches(&judge, &input["args"], output.text("output")?)
    {
        filtered["output"] = kept.into();
        filtered["metadata"] = json!({});
    }
    Ok(shim::after(judge.replacement(output, filtered)?))
}

fn filter_matches(judge: &Judge, arguments: &Value, result: &str) -> Option<String> {
    let base = base_of(judge, arguments["path"].as_str().unwrap_or_default());
    GREP_RESULT.filter(judge, base.as_deref().unwrap_or(judge.cwd()), |path| path.into(), result)
}

fn actions(tool: &str, input: &Value) -> Result<Vec<Action>, Failure> {
    let action = match tool {
        "read" | "lsp" => actions::read(input, "filePath")?,
        "write" => actions::write(input, "filePath", "content")?,
        "edit" => actions::edit(input, "filePath", ["oldString", "newString"])?,
        "apply_patch" | "patch" => return patch::actions(input.text("patchText")?),
        "bash" => actions::shell(input, actions::SYSTEM_SHELL, Some("workdir"))?,
        "background_process" if input.has("command") => {
            actions::shell(input, actions::SYSTEM_SHELL, Some("workdir"))?
        }
        // Given a file, opencode searches its whole folder; the filter on the result covers that.
        "grep" => Action::Search(actions::search(input, "path", "include")?),
        "task" => Action::Mentions(input.string("prompt")?),
        "glob" | "list" | "todowrite" | "question" | "invalid" => return Ok(Vec::new()),
        _ => Action::Unknown(input.clone()),
    };
    Ok(vec![action])
}

/// A message's files are inlined by now, and so is the output of a command template's shell lines.
fn check_message(judge: &Judge, message: &Value) -> Result<Reply, Failure> {
    let parts = message.items("parts");
    let attached = parts.iter().filter_map(attached_path).map(Action::Read).collect();
    if let Some(reason) = judge.refusal(attached) {
        return Ok(shim::verdict(Some(reason)));
    }
    // What the user types is theirs to send; a command template has no `message` yet.
    let is_inlined = |part: &Value| part["synthetic"] == true || !message.has("message");
    let texts =
        parts.iter().map(|part| if is_inlined(part) { part["text"].clone() } else { Value::Null });
    Ok(shim::after(judge.masked(&texts.collect())?))
}

fn attached_path(part: &Value) -> Option<String> {
    if let Some(url) = part["url"].as_str().filter(|url| url.starts_with("file:")) {
        // A selection's lines follow as a query.
        return url.split('?').next().map(str::to_owned);
    }
    let note = part["text"].as_str().filter(|_| part["synthetic"] == true)?;
    let arguments = note.strip_prefix("Called the Read tool with the following input: ")?;
    serde_json::from_str::<Value>(arguments).ok()?.string("filePath").ok()
}

fn plan(target: &Target) -> Plan {
    plan_for(&AGENT, "opencode", native_rules::opencode(target), target)
}

/// The plan for opencode or a fork that calls its files and folders `name`.
pub fn plan_for(agent: &Agent, name: &str, rules: Vec<Entry>, target: &Target) -> Plan {
    let config_in = |folder: &Path| {
        first_existing(folder, &[&format!("{name}.json"), &format!("{name}.jsonc")])
    };
    let folder = match target.scope {
        Scope::Project => target.root.join(format!(".{name}")),
        Scope::User => target.places.xdg_config.join(name),
        Scope::System => registration::system_folder(name, name),
    };
    let plugin = folder.join("plugins").join("readignore.js");
    let mut files = vec![PlannedFile::whole(
        plugin.clone(),
        shim::render(agent, target, include_str!("shims/opencode.js")),
    )];
    match target.scope {
        Scope::Project => files.push(PlannedFile::settings(config_in(&target.root), rules)),
        // Kilo Code would take a user config at its first start as leave to allow every command.
        Scope::User => {}
        // The system's plugin folder is not scanned.
        Scope::System => {
            let url = format!("file://{}", plugin.display()).replace('\\', "/").replace(' ', "%20");
            files.push(PlannedFile::settings(
                config_in(&folder),
                vec![Entry::Items { list: key(&["plugin"]), items: vec![url] }],
            ));
        }
    }
    let folders = agent.launch.checkout_paths.iter().filter(|path| path.starts_with('.'));
    let folders = folders
        .flat_map(|folder| ["plugin", "plugins"].map(|name| target.root.join(folder).join(name)));
    let mut hazards: Vec<_> =
        folders.map(|folder| registration::rival(folder, Condition::ForeignFiles(""))).collect();
    hazards.push(registration::rival(
        config_in(&target.root),
        Condition::Mentions(key(&["plugin"]), String::new()),
    ));
    let probes = shim::probes(
        &plugin,
        include_str!("shims/drivers/opencode.js"),
        |cwd, file| json!({ "input": { "tool": "read" }, "output": { "args": { "filePath": file.to_string_lossy() } }, "directory": cwd.to_string_lossy() }),
        |cwd, output| json!({ "input": { "tool": "bash", "args": {} }, "output": { "output": output }, "directory": cwd.to_string_lossy() }),
    );
    Plan { files, notes: Vec::new(), probes, hazards }
}
