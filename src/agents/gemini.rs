//! Gemini CLI: hooks in its settings.

use std::borrow::Cow;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::agent::Agent;
use super::claude_style::call;
use super::denying::Denying;
use super::failure::Failure;
use super::own_commands::{Records, marked_texts};
use super::payload::Fields;
use super::plan::{
    Condition, Entry, Plan, PlannedFile, Probe, Scope, Target, Tolerance, Trial, key,
};
use super::profile::{Capabilities, Detection, Folder, Launch, Store, StoreKind, variables};
use super::protocol::{
    Answer, Call, Event, Output, Prompt, Protocol, Reply, Request, SearchFilter, working_folder,
};
use super::search_results::{self, FILE_BLOCKS};
use super::shells::Shell;
use super::tools::{self, Tool};
use super::{actions, registration};
use crate::guard::{Action, HookFile, HookFileKind, Rewrite, Search};
use crate::host::Places;
use crate::host::environment::programs_named;

const HOME: Folder = Folder::Movable { variable: "GEMINI_CLI_HOME", default: "" };

const SETTINGS: HookFileKind = HookFileKind::Json(&["hooksConfig", "hooks.BeforeTool"]);

pub static AGENT: Agent = Agent {
    id: "gemini",
    name: "Gemini CLI",
    detection: Detection {
        project: &[".gemini", "GEMINI.md"],
        home: &[".gemini"],
        variables: &["GEMINI_CLI"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "all, MCP included",
        mentions: "prompt refused",
        narrowing: "shell rewritten, results filtered",
        mask: Some("all tools; a secret from a `!` command stops the prompt"),
        on_failure: "refused",
        needs_sandbox: Some("a project's hook can rewrite a call after ours has passed it"),
        tested_with: Some("0.72.0"),
    },
    launch: Launch {
        programs: &["gemini"],
        environment: &[],
        logins: &[".gemini/oauth_creds.json", ".gemini/google_accounts.json", ".gemini/.env"],
        checkout_paths: &[".gemini"],
        daemon: None,
        key_variables: |_| variables("GEMINI_API_KEY GOOGLE_API_KEY"),
    },
    hook_files: &[
        HookFile { path: ".gemini/settings.json", kind: SETTINGS },
        HookFile { path: "/etc/gemini-cli/settings.json", kind: SETTINGS },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, HOME, ".gemini/tmp/*/chats"),
        Store::new(StoreKind::History, HOME, ".gemini/tmp/*/logs.json"),
        Store::new(StoreKind::History, HOME, ".gemini/tmp/*/shell_history"),
        Store::new(StoreKind::Transcript, HOME, ".gemini/tmp/*/checkpoint-*.json"),
        Store::new(StoreKind::Overflow, HOME, ".gemini/tmp/*/tool-outputs"),
        Store::new(StoreKind::Overflow, HOME, ".gemini/tmp/background-processes"),
    ],
    plan,
    protocol: &Gemini,
};

const SETTINGS_FILE: &str = ".gemini/settings.json";
const HOOK_NAME: &str = "readignore";

const TOOLS: &[(&str, Tool)] = &[
    ("read_file", Tool::Read("file_path")),
    ("write_file", Tool::Write { path: "file_path", content: "content" }),
    ("replace", Tool::Other(replace)),
    ("run_shell_command", Tool::Shell { shell: Shell::System, cwd: Some("dir_path") }),
    ("read_many_files", Tool::Other(read_many_files)),
    (SEARCH_TOOLS, Tool::Other(search)),
    ("glob|list_directory|write_todos|ask_user|google_web_search|activate_skill", Tool::Harmless),
];
const SEARCH_TOOLS: &str = "grep_search|search_file_content";

fn replace(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let change = actions::replacements([input], ["old_string", "new_string"])?;
    Ok(vec![Action::WriteFoundByName { path: input.string("file_path")?, change }])
}

fn read_many_files(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let wanted = [input.strings("include")?, input.strings("paths")?].concat();
    let (globs, paths): (Vec<_>, Vec<_>) =
        wanted.into_iter().partition(|path| path.contains(['*', '?', '[', '{']));
    let mut actions: Vec<_> = paths.into_iter().map(Action::ReadTree).collect();
    if !globs.is_empty() {
        actions.push(Action::Search(Search { globs, ..Search::default() }));
    }
    Ok(actions)
}

fn search(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let search = actions::search(input, "dir_path", "include_pattern")?;
    Ok(vec![Action::Search(Search { obeys_gitignore: input["no_ignore"] != true, ..search })])
}

const TRANSCRIPT: Records = Records {
    mark: "I ran the following shell command:",
    output: marked_texts,
    // A model's message may be written again later, so it does not show what has been sent.
    sent_mark: None,
};

#[derive(Debug)]
struct Gemini;

impl Protocol for Gemini {
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
        let cwd = working_folder(payload.optional("cwd")?)?;
        let is_before = match payload.text("hook_event_name")? {
            "BeforeTool" => true,
            "AfterTool" => false,
            "BeforeAgent" => {
                let mut prompt =
                    Prompt::with_inlined_files(payload.text("prompt")?, "Content from @");
                if let Some(transcript) = payload.filled("transcript_path")? {
                    prompt.own_outputs = TRANSCRIPT.unsent_outputs(transcript.as_ref())?;
                }
                return Ok(Request::prompt(cwd, prompt));
            }
            _ => return Err(Failure::UnknownEvent),
        };
        let (tool, input) = (payload.text("tool_name")?, payload.field("tool_input")?);
        let actions = tools::actions(TOOLS, tool, input, &cwd);
        let is_search = tools::is_named(SEARCH_TOOLS, tool);
        let event = if is_before {
            let rewrite = if is_search { rewrite_search } else { actions::rewrite_command };
            Event::Call(Call::new(actions?, Cow::Borrowed(input)).rewritten_by(rewrite))
        } else {
            let response = payload.field("tool_response")?;
            let mut output = Output::new(response["llmContent"].clone(), actions);
            if is_search {
                output.filter = Some(search_filter(input, response, &cwd, places)?);
            }
            Event::Output(output)
        };
        Ok(Request::new(tool, cwd, event).in_session(payload))
    }

    fn reply(&self, _payload: &Value, answer: Answer) -> Reply {
        Denying { note_key: "systemMessage", input_key: "hookSpecificOutput" }.reply(answer)
    }

    fn joins_replies(&self) -> bool {
        true
    }
}

/// A search's result is filtered, since only one of the programs behind the tool takes exclusions.
/// That one, ripgrep, needs them in the sandbox, where an unreadable file fails the whole search.
fn rewrite_search(input: &mut Value, _index: usize, rewrite: &Rewrite) -> bool {
    let needs_exclusions =
        std::env::var_os("READIGNORE_SANDBOX").is_some() && !programs_named("rg").is_empty();
    !needs_exclusions || actions::rewrite_command_or_glob(input, rewrite, "include_pattern")
}

/// Gemini CLI tells the model when a result was replaced. So that this does not show whether a
/// protected file matched, every search that could reach one is replaced.
fn search_filter<'a>(
    input: &Value,
    response: &'a Value,
    cwd: &Path,
    places: &Places,
) -> Result<SearchFilter<'a>, Failure> {
    let result = response.text("llmContent")?;
    let base = search_results::base_of(&input.filled("dir_path")?.unwrap_or_default(), cwd, places);
    let base = base.unwrap_or_else(|| cwd.to_owned());
    // In a workspace of several folders, only the list for the display tells where a file is.
    let matches = response["returnDisplay"].items("matches").iter();
    let files: FxHashMap<_, _> = matches
        .filter_map(|found| Some((found["filePath"].as_str()?, found["absolutePath"].as_str()?)))
        .collect();
    let mut filter = SearchFilter::new(vec![base.clone()], move |output, withholds| {
        let locate = |path: &str| base.join(files.get(path).unwrap_or(&path));
        if let Some(kept) = FILE_BLOCKS.filter(withholds, locate, result) {
            *output = kept.into();
        }
    });
    if !result.starts_with("Error") {
        filter.add_note = Some(|output, note| {
            let kept = FILE_BLOCKS.counted(output.as_str().unwrap_or_default());
            *output = format!("{note}\n{kept}").into();
        });
    }
    Ok(filter)
}

fn plan(target: &Target) -> Plan {
    let (project, user) =
        (target.root.join(SETTINGS_FILE), HOME.locate(&target.places).join(SETTINGS_FILE));
    let system_name = if cfg!(windows) { "gemini-cli" } else { "GeminiCli" };
    let system = registration::system_folder("gemini-cli", system_name).join("settings.json");
    let command = registration::shell_line(&AGENT, target);
    let handler = json!({
        "type": "command",
        "name": HOOK_NAME,
        "command": command,
        "timeout": registration::TIMEOUT_SECONDS * 1000,
    });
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
            let note = "Gemini CLI runs a project's hooks only once you trust it, and only when \
                        started at its top. `--global` has neither limit.";
            notes.push(note.to_owned());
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
