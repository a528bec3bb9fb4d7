//! Mistral Vibe: hooks in TOML, which can rewrite any call and replace any result.

use std::borrow::Cow;
use std::path::Path;

use serde_json::{Value, json};

use super::agent::Agent;
use super::claude_style::call;
use super::denying::Denying;
use super::failure::Failure;
use super::own_commands::{Records, marked_texts};
use super::payload::Fields;
use super::plan::{Condition, Plan, Scope, Target, Trial, key};
use super::profile::{
    Capabilities, Detection, Folder, Launch, Store, StoreKind, SystemFolder, variables,
};
use super::protocol::{
    Answer, Call, Event, Output, Prompt, Protocol, Reply, Request, working_folder,
};
use super::shells::Shell;
use super::tools::{self, Tool};
use super::{actions, hook_line, hook_tables, registration};
use crate::guard::{Action, HookFile, HookFileKind};
use crate::host::{Places, files};

const USER_FOLDER: Folder = Folder::Movable { variable: "VIBE_HOME", default: ".vibe" };
const SYSTEM_FOLDER: SystemFolder = SystemFolder {
    linux: "/etc/mistral-vibe",
    macos: "MistralVibe",
    windows: r"C:\ProgramData\MistralVibe",
};

pub static AGENT: Agent = Agent {
    id: "vibe",
    name: "Mistral Vibe",
    detection: Detection { project: &[".vibe"], home: &[".vibe"], variables: &["VIBE_SESSION"] },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "all, MCP, subagents and scripts' calls included",
        mentions: "prompt refused",
        narrowing: "shell rewritten",
        mask: Some("all tools; a secret from a `!` command stops the prompt"),
        on_failure: "refused",
        needs_sandbox: Some("a project's hook can rewrite a call after ours has passed it"),
        tested_with: Some("3.2.10"),
    },
    launch: Launch {
        programs: &["vibe", "vibe-acp"],
        environment: &[("VIBE_EXPERIMENTAL_SHARED_APP_SERVER", "false")],
        logins: &[
            ".vibe/.env",
            ".vibe/oidc_tokens.json",
            ".vibe/oidc_tokens.sealed.json",
            ".vibe/mcp_oauth_tokens.json",
        ],
        checkout_paths: &[".vibe"],
        daemon: None,
        key_variables: |_| variables("MISTRAL_API_KEY"),
    },
    hook_files: &[
        HookFile { path: ".vibe/hooks.toml", kind: HookFileKind::Toml(&["hooks"]) },
        HookFile { path: ".vibe/trusted_folders.toml", kind: HookFileKind::Toml(&["*"]) },
        HookFile { path: "/etc/mistral-vibe/", kind: HookFileKind::Ours },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, USER_FOLDER, "logs/session"),
        Store::new(StoreKind::History, USER_FOLDER, "vibehistory"),
        Store::new(StoreKind::Log, USER_FOLDER, "logs/*.log"),
    ],
    plan,
    protocol: &Vibe,
};

const SHELL_TOOL: &str = "file_system.bash";

/// `run_typescript` fires no hook, but reaches nothing except through these.
const TOOLS: &[(&str, Tool)] = &[
    (SHELL_TOOL, Tool::Shell { shell: Shell::PreferablyZsh, cwd: None }),
    ("process.start", Tool::Shell { shell: Shell::PreferablyZsh, cwd: Some("cwd") }),
    ("process.write", Tool::Other(typing)),
    ("file_system.read_file", Tool::Read("file_path")),
    ("file_system.write_file", Tool::Write { path: "file_path", content: "content" }),
    ("file_system.edit", Tool::Edit { path: "file_path", texts: ["old_string", "new_string"] }),
    ("process.output|process.list|process.stop|skill.read|self.wait|self.sleep", Tool::Harmless),
    ("agents.spawn|agents.send_message|agents.list|agents.interrupt", Tool::Harmless),
    ("vibe.todo|vibe.unified_harness_scratchpad", Tool::Harmless),
    ("vibe.web_search|vibe.ask_user_question", Tool::Harmless),
];

/// What is typed into a process goes to a shell more often than not.
fn typing(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let dialect = Shell::PreferablyZsh.dialect();
    let command = input.filled("text")?;
    Ok(command.map(|command| Action::Shell { command, dialect, cwd: None }).into_iter().collect())
}

#[derive(Debug)]
struct Vibe;

impl Protocol for Vibe {
    fn read<'a>(&self, payload: &'a Value, _places: &Places) -> Result<Request<'a>, Failure> {
        let cwd = working_folder(payload.optional("cwd")?)?;
        let is_before = match payload.text("hook_event_name")? {
            "pre_tool" => true,
            "post_tool" => false,
            "pre_agent" => return Ok(Request::prompt(cwd, prompt(payload)?).in_session(payload)),
            _ => return Err(Failure::UnknownEvent),
        };
        let (tool, input) = (payload.text("tool_name")?, payload.field("tool_input")?);
        let actions = tools::actions(TOOLS, tool, input, &cwd);
        let event = if is_before {
            let call = Call::new(actions?, Cow::Borrowed(input));
            Event::Call(if input.has("command") {
                call.rewritten_by(actions::rewrite_command)
            } else {
                call
            })
        } else {
            Event::Output(Output::new(output(tool, payload), actions))
        };
        Ok(Request::new(tool, cwd, event).in_session(payload))
    }

    fn reply(&self, _payload: &Value, answer: Answer) -> Reply {
        Denying { note_key: "system_message", input_key: "hook_specific_output" }.reply(answer)
    }

    /// Its hooks are registered as `strict`.
    fn refuses_when_hook_hangs(&self) -> bool {
        true
    }
}

/// A turn that a background job's notice starts has that as its `context`.
fn prompt(payload: &Value) -> Result<Prompt<'_>, Failure> {
    let mut prompt = match payload.optional("context")? {
        Some(notice) => Prompt::new(notice, Vec::new()),
        None => Prompt::with_mentions(payload.text("prompt")?),
    };
    if let Some(session) = payload.filled("transcript_path")? {
        prompt.own_outputs = own_outputs(session.as_ref())?;
    }
    Ok(prompt)
}

/// The end of a turn, a refused one too, moves its records from the journal to the chunks.
fn own_outputs(session: &Path) -> Result<Vec<Value>, Failure> {
    let records =
        Records { mark: "Manual `!` command result", output: marked_texts, sent_mark: None };
    let mut outputs = Vec::new();
    for folder in ["journal", "chunks"].map(|name| session.join(name)) {
        for file in files::list(&folder)? {
            outputs.extend(records.unsent_outputs(&folder.join(file.name))?);
        }
    }
    Ok(outputs)
}

/// The text of a built-in tool's result only repeats its fields. An MCP tool's may say more.
fn output(tool: &str, payload: &Value) -> Value {
    let (fields, text) = (&payload["tool_output"], &payload["tool_output_text"]);
    match fields {
        Value::Null => text.clone(),
        _ if tool.starts_with("file_system.") || tool.starts_with("process.") => fields.clone(),
        _ => json!([text, fields]),
    }
}

fn plan(target: &Target) -> Plan {
    let (project, user) =
        (target.root.join(".vibe/hooks.toml"), USER_FOLDER.locate(&target.places));
    let file = match target.scope {
        Scope::Project => project.clone(),
        Scope::User => user.join("hooks.toml"),
        Scope::System => SYSTEM_FOLDER.locate().join("hooks.d/readignore.toml"),
    };
    let tables = ["pre_tool", "post_tool", "pre_agent"].map(|event| {
        json!({
            // Of two hooks with one name it drops the second, and complains.
            "name": format!("readignore-{}-{event}", target.scope.name()),
            "type": event,
            "command": hook_line::for_system_shell(&AGENT, target),
            "timeout": registration::TIMEOUT_SECONDS,
            "strict": true,
        })
    });
    let mut plan = hook_tables::plan(file, tables, TRIALS);
    plan.hazards.push(registration::rival(project, Condition::ForeignHooks(key(&["hooks"]))));
    if target.scope == Scope::Project {
        let note = "Mistral Vibe runs a project's hooks only once you trust it, and only when \
                    started at its top. `--global` has neither limit.";
        plan.notes.push(note.to_owned());
    }
    plan
}

const TRIALS: [Trial; 2] = [
    Trial::Guard {
        payload: |cwd, file| {
            let input = json!({ "file_path": file.to_string_lossy() });
            call("pre_tool", cwd, "file_system.read_file", input)
        },
        refuses: |reply| reply.json["decision"] == "deny" || reply.status != Some(0),
    },
    Trial::Mask {
        payload: |cwd, output| {
            let mut payload = call("post_tool", cwd, SHELL_TOOL, json!({ "command": "./run" }));
            payload["tool_output"] = json!({ "stdout": output });
            payload
        },
    },
];
