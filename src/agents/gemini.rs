//! Gemini CLI: hooks in its settings.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::claude_code::call;
use super::judge::{Judge, Outcome};
use super::payload::Fields;
use super::plan::{
    Condition, Entry, Plan, PlannedFile, Probe, Scope, Target, Tolerance, Trial, key,
};
use super::search_results::{self, Blocks};
use super::{
    Agent, Capabilities, Detection, Failure, Launch, Protocol, Reply, actions, registration,
};
use crate::guard::{Action, Decision, HookFile, HookFileKind, Rewrite, Search};
use crate::host::Places;

const SETTINGS: HookFileKind = HookFileKind::Json(&["hooksConfig", "hooks.BeforeTool"]);

pub static AGENT: Agent = Agent {
    id: "gemini",
    name: "Gemini CLI",
    detection: Detection { project: &[".gemini", "GEMINI.md"], home: &[".gemini"] },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "all, MCP included",
        mentions: "prompt refused",
        narrowing: "shell rewritten, results filtered",
        mask: Some("all tools"),
        on_failure: "refused",
        needs_sandbox: Some("a project's hook can rewrite a call after ours has passed it"),
        tested_with: Some("0.72.0"),
    },
    launch: Launch {
        programs: &["gemini"],
        environment: &[],
        logins: &[".gemini/oauth_creds.json", ".gemini/google_accounts.json", ".gemini/.env"],
        checkout_paths: &[".gemini"],
    },
    hook_files: &[
        HookFile { path: ".gemini/settings.json", kind: SETTINGS },
        HookFile { path: "/etc/gemini-cli/settings.json", kind: SETTINGS },
    ],
    plan,
    protocol: Protocol { answer, refuse },
};

const SETTINGS_FILE: &str = ".gemini/settings.json";
const HOOK_NAME: &str = "readignore";

const GREP_RESULT: Blocks = Blocks {
    heading: |line| line.strip_prefix("File: "),
    is_match: |line| {
        line.strip_prefix('L').is_some_and(|rest| {
            rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(':')
        })
    },
};

fn answer(agent: &'static Agent, payload: &Value) -> Result<Reply, Failure> {
    let judge = |tool| Judge::open(agent, payload, tool, payload.optional("cwd")?);
    let call = || Ok::<_, Failure>((payload.text("tool_name")?, payload.field("tool_input")?));
    let replacement = match payload.text("hook_event_name")? {
        "BeforeTool" => {
            let (tool, input) = call()?;
            match judge(tool)?
                .decide(actions(tool, input)?, input, |input, _, new| apply(tool, input, new))
            {
                Outcome::Pass | Outcome::Approve | Outcome::Narrow { input: None, .. } => None,
                Outcome::Narrow { input, note } => {
                    return Ok(Reply::json(
                        json!({ "systemMessage": note, "hookSpecificOutput": { "tool_input": input } }),
                    ));
                }
                Outcome::Refuse(message) => Some(message),
            }
        }
        "AfterTool" => {
            let (tool, input) = call()?;
            let (judge, response) = (judge(tool)?, payload.field("tool_response")?);
            let output = &response["llmContent"];
            let filtered = if is_search(tool) {
                filter_matches(&judge, input, response)?.into()
            } else {
                output.clone()
            };
            judge.replacement(output, filtered)?.map(|output| judge.once(actions::as_text(output)))
        }
        "BeforeAgent" => judge("prompt")?.refusal(mentions(payload.text("prompt")?)),
        _ => return Err(Failure::UnknownEvent),
    };
    Ok(replacement.map(|text| refuse(payload, &text)).unwrap_or_default())
}

fn is_search(tool: &str) -> bool {
    matches!(tool, "grep_search" | "search_file_content")
}

fn actions(tool: &str, input: &Value) -> Result<Vec<Action>, Failure> {
    let action = match tool {
        "read_file" => actions::read(input, "file_path")?,
        "write_file" => actions::write(input, "file_path", "content")?,
        "replace" => Action::WriteFoundByName {
            path: input.string("file_path")?,
            change: actions::replacements([input], ["old_string", "new_string"])?,
        },
        "run_shell_command" => actions::shell(input, actions::SYSTEM_SHELL, Some("dir_path"))?,
        "read_many_files" => {
            let wanted = [input.strings("include")?, input.strings("paths")?].concat();
            let (globs, paths): (Vec<_>, Vec<_>) =
                wanted.into_iter().partition(|path| path.contains(['*', '?', '[', '{']));
            let search =
                (!globs.is_empty()).then(|| Action::Search(Search { globs, ..Search::default() }));
            return Ok(paths.into_iter().map(Action::ReadTree).chain(search).collect());
        }
        _ if is_search(tool) => {
            let search = actions::search(input, "dir_path", "include_pattern")?;
            Action::Search(Search { obeys_gitignore: input["no_ignore"] != true, ..search })
        }
        "glob" | "list_directory" | "write_todos" | "ask_user" | "google_web_search" => {
            return Ok(Vec::new());
        }
        _ => Action::Unknown(input.clone()),
    };
    Ok(vec![action])
}

/// A search's result is filtered, since only one of the programs behind the tool takes exclusions.
/// That one, ripgrep, needs them in the sandbox, where an unreadable file fails the whole search.
fn apply(tool: &str, input: &mut Value, rewrite: &Rewrite) -> bool {
    if !is_search(tool) {
        return actions::rewrite_command(input, rewrite);
    }
    let needs_exclusions =
        std::env::var_os("READIGNORE_SANDBOX").is_some() && which::which("rg").is_ok();
    !needs_exclusions || actions::rewrite_command_or_glob(input, rewrite, "include_pattern")
}

/// Gemini CLI tells the model when a result was replaced. So that this does not show whether a
/// protected file matched, every search that could reach one is replaced.
fn filter_matches(judge: &Judge, input: &Value, response: &Value) -> Result<String, Failure> {
    let result = response.text("llmContent")?;
    let base = search_results::base_of(judge, &input.filled("dir_path")?.unwrap_or_default());
    let base = base.as_deref().unwrap_or(judge.cwd());
    // In a workspace of several folders, only the list for the display tells where a file is.
    let matches = response["returnDisplay"].items("matches").iter();
    let places: FxHashMap<_, _> = matches
        .filter_map(|found| Some((found["filePath"].as_str()?, found["absolutePath"].as_str()?)))
        .collect();
    let kept = GREP_RESULT.filter(
        judge,
        base,
        |path| base.join(places.get(path).unwrap_or(&path)),
        result,
    );
    Ok(match judge.consult(actions("grep_search", input)?) {
        Decision::Narrow(narrowing) if narrowing.required && !result.starts_with("Error") => {
            format!(
                "{}\n{}",
                narrowing.finding.message,
                kept.unwrap_or_else(|| GREP_RESULT.counted(result))
            )
        }
        _ => kept.unwrap_or_else(|| result.to_owned()),
    })
}

/// The prompt arrives with its mentions inlined, each under a line that names the file.
fn mentions(prompt: &str) -> Vec<Action> {
    let paths = prompt
        .lines()
        .filter_map(|line| line.strip_prefix("Content from @")?.trim_end().strip_suffix(':'));
    let inlined: Vec<_> = paths.map(|path| Action::Read(path.to_owned())).collect();
    if inlined.is_empty() { vec![Action::Mentions(prompt.to_owned())] } else { inlined }
}

/// After a tool, the reason takes the place of its result.
fn refuse(_payload: &Value, message: &str) -> Reply {
    Reply::json(json!({ "decision": "deny", "reason": message }))
}

fn user_settings(places: &Places) -> PathBuf {
    registration::user_folder(places, "GEMINI_CLI_HOME", "").join(SETTINGS_FILE)
}

fn plan(target: &Target) -> Plan {
    let (project, user) = (target.root.join(SETTINGS_FILE), user_settings(&target.places));
    let system_name = if cfg!(windows) { "gemini-cli" } else { "GeminiCli" };
    let system = registration::system_folder("gemini-cli", system_name).join("settings.json");
    let command = registration::shell_line(&AGENT, target);
    let handler = json!({ "type": "command", "name": HOOK_NAME, "command": command, "timeout": registration::TIMEOUT_SECONDS * 1000 });
    let mut entries = registration::hooks(
        &["BeforeTool", "AfterTool", "BeforeAgent"],
        &json!({ "hooks": [handler] }),
    );
    let mut hazards = vec![registration::rival(
        project.clone(),
        Condition::ForeignHooks(key(&["hooks", "BeforeTool"])),
    )];
    for file in [&project, &user, &system] {
        let is_listed =
            Condition::Mentions(key(&["hooksConfig", "disabled"]), HOOK_NAME.to_owned());
        hazards.push(registration::disabled_by(
            file.clone(),
            is_listed,
            "lists the hook under hooksConfig.disabled",
            "remove it from that list",
        ));
        if target.scope != Scope::System {
            hazards.push(registration::switch(file.clone(), &["hooksConfig", "enabled"], false));
        }
    }
    let mut notes = Vec::new();
    let file = match target.scope {
        Scope::Project => {
            notes.push("Gemini CLI runs a project's hooks only once you trust it, and only when started at its top. `--global` has neither limit.".to_owned());
            project
        }
        Scope::User => user,
        Scope::System => {
            entries.push(Entry::Pin { key: key(&["hooksConfig", "enabled"]), value: true.into() });
            system
        }
    };
    Plan {
        probes: probes(&file),
        files: vec![PlannedFile::settings(file, entries).tolerating(Tolerance::Comments)],
        notes,
        hazards,
    }
}

fn probes(file: &Path) -> Vec<Probe> {
    let read = |cwd: &Path, file: &Path| {
        call("BeforeTool", cwd, "read_file", json!({ "file_path": file.to_string_lossy() }))
    };
    let output = |cwd: &Path, output: &str| {
        let mut payload =
            call("AfterTool", cwd, "run_shell_command", json!({ "command": "./run" }));
        payload["tool_response"] = json!({ "llmContent": output });
        payload
    };
    vec![
        registration::probe(
            file,
            "BeforeTool",
            registration::reading(read, |reply| reply.json["decision"] == "deny"),
        ),
        registration::probe(file, "AfterTool", Trial::Mask { payload: output }),
    ]
}
