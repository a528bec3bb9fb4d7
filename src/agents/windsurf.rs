//! Windsurf (Cascade): hooks that answer by exit status. Built from its docs.

use serde_json::{Value, json};

use super::judge::Judge;
use super::payload::Fields;
use super::plan::{Plan, PlannedFile, Scope, Target};
use super::{
    Agent, Capabilities, Detection, Failure, Launch, Protocol, Reply, actions, registration,
};
use crate::guard::{Action, HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "windsurf",
    name: "Windsurf",
    detection: Detection {
        project: &[".windsurf", ".windsurfrules", ".devin", ".codeiumignore"],
        home: &[".codeium/windsurf"],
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
    },
    hook_files: &[
        HookFile { path: ".windsurf/hooks.json", kind: HookFileKind::Json(&[]) },
        HookFile { path: ".devin/hooks.json", kind: HookFileKind::Json(&[]) },
        HookFile { path: "windsurf/hooks.json", kind: HookFileKind::Json(&[]) },
    ],
    plan,
    protocol: Protocol { answer, refuse },
};

const EVENTS: [&str; 5] =
    ["pre_read_code", "pre_write_code", "pre_run_command", "pre_mcp_tool_use", "pre_user_prompt"];

fn answer(agent: &'static Agent, payload: &Value) -> Result<Reply, Failure> {
    let (event, info) = (payload.text("agent_action_name")?, payload.field("tool_info")?);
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
        "pre_user_prompt" => Action::Mentions(info.string("user_prompt")?),
        _ => return Err(Failure::UnknownEvent),
    };
    let refusal =
        Judge::open(agent, payload, event, info.filled("cwd")?.as_deref())?.refusal(vec![action]);
    Ok(refusal.map(|message| refuse(payload, &message)).unwrap_or_default())
}

fn refuse(_payload: &Value, message: &str) -> Reply {
    Reply::exit_2(message)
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
    let handler = json!({ "command": registration::shell_line(&AGENT, target) + or_refuse, "show_output": true });
    let trial = registration::reading(
        |_, file| json!({ "agent_action_name": "pre_read_code", "tool_info": { "file_path": file.to_string_lossy() } }),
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
