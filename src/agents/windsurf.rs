//! Windsurf (Cascade): hooks that answer by exit status. Built from its docs.

use serde_json::{Value, json};

use super::agent::Agent;
use super::failure::Failure;
use super::payload::Fields;
use super::plan::{Plan, PlannedFile, Scope, Target};
use super::profile::{Capabilities, Detection, Folder, Launch, Store, StoreKind};
use super::protocol::{Answer, Call, Event, Prompt, Protocol, Reply, Request, working_folder};
use super::{actions, registration};
use crate::guard::{Action, HookFile, HookFileKind, Masking};
use crate::host::Places;

pub static AGENT: Agent = Agent {
    id: "windsurf",
    name: "Windsurf",
    detection: Detection {
        project: &[".windsurf", ".windsurfrules", ".devin", ".codeiumignore"],
        home: &[".codeium/windsurf"],
        variables: &[],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "read, write, shell and MCP; not its search or delete",
        mentions: "prompt refused",
        narrowing: "shell refused, with the narrowed command",
        mask: None,
        on_failure: "refused",
        needs_sandbox: Some("its hooks were built from docs and never run"),
        tested_with: None,
    },
    launch: Launch {
        programs: &["windsurf"],
        environment: &[],
        logins: &[],
        checkout_paths: &[".windsurf", ".devin"],
        daemon: None,
        key_variables: |_| Vec::new(),
    },
    hook_files: &[
        HookFile { path: ".windsurf/hooks.json", kind: HookFileKind::Json(&[]) },
        HookFile { path: ".devin/hooks.json", kind: HookFileKind::Json(&[]) },
        HookFile { path: "windsurf/hooks.json", kind: HookFileKind::Json(&[]) },
    ],
    stores: &[Store::new(StoreKind::Transcript, Folder::Home(".windsurf"), "transcripts")],
    plan,
    protocol: &Windsurf,
};

const EVENTS: [&str; 5] =
    ["pre_read_code", "pre_write_code", "pre_run_command", "pre_mcp_tool_use", "pre_user_prompt"];

#[derive(Debug)]
struct Windsurf;

impl Protocol for Windsurf {
    fn read<'a>(&self, payload: &'a Value, _places: &Places) -> Result<Request<'a>, Failure> {
        let (event, info) = (payload.text("agent_action_name")?, payload.field("tool_info")?);
        let cwd = working_folder(info.filled("cwd")?.as_deref())?;
        let action = match event {
            "pre_read_code" => Action::ReadTree(info.string("file_path")?),
            "pre_write_code" => Action::Write {
                path: info.string("file_path")?,
                change: actions::replacements(info.items("edits"), ["old_string", "new_string"])?,
            },
            "pre_run_command" => Action::Shell {
                command: info.string("command_line")?,
                dialect: actions::SYSTEM_SHELL,
                cwd: None,
            },
            "pre_mcp_tool_use" => {
                Action::Unknown(actions::decoded(&info["mcp_tool_arguments"]).into_owned())
            }
            "pre_user_prompt" => {
                return Ok(Request::prompt(cwd, Prompt::with_mentions(info.text("user_prompt")?)));
            }
            _ => return Err(Failure::UnknownEvent),
        };
        let call = Call::fixed(vec![action]).with_masking(Masking::Off);
        Ok(Request::new(event, cwd, Event::Call(call)))
    }

    fn reply(&self, _payload: &Value, answer: Answer) -> Reply {
        answer.refusal().map_or_else(Reply::default, Reply::exit_2)
    }
}

fn plan(target: &Target) -> Plan {
    let files = match target.scope {
        // Reports differ on which of the two is read when both are there.
        Scope::Project => {
            let newer = Some(target.root.join(".devin/hooks.json")).filter(|file| file.exists());
            [target.root.join(".windsurf/hooks.json")].into_iter().chain(newer).collect()
        }
        Scope::User => vec![target.places.home.join(".codeium/windsurf/hooks.json")],
        Scope::System => {
            vec![registration::system_folder("windsurf", "Windsurf").join("hooks.json")]
        }
    };
    // Any status but 2, such as a missing program's, lets the call run.
    let or_refuse = if target.scope == Scope::Project || cfg!(windows) { "" } else { " || exit 2" };
    let command = registration::shell_line(&AGENT, target) + or_refuse;
    let handler = json!({ "command": command, "show_output": true });
    let trial = registration::reading(
        |_, file| {
            let info = json!({ "file_path": file.to_string_lossy() });
            json!({ "agent_action_name": "pre_read_code", "tool_info": info })
        },
        |reply| reply.status == Some(2),
    );
    Plan {
        probes: vec![registration::probe(&files[0], "pre_read_code", trial)],
        files: files
            .into_iter()
            .map(|file| PlannedFile::settings(file, registration::hooks(&EVENTS, &handler)))
            .collect(),
        notes: vec![registration::untested(&AGENT)],
        hazards: Vec::new(),
    }
}
