//! pi: an extension that forwards to the binary.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::agent::Agent;
use super::failure::Failure;
use super::payload::Fields;
use super::plan::{Condition, Plan, PlannedFile, Scope, Target, key};
use super::profile::{Capabilities, Detection, Folder, Launch, Store, StoreKind, any_provider};
use super::protocol::{
    Answer, Call, Event, Output, Prompt, Protocol, Reply, Request, SearchFilter, working_folder,
};
use super::shells::Shell;
use super::tools::{self, Tool};
use super::{actions, registration, search_results, shim};
use crate::guard::{Action, Dialect, HookFile, HookFileKind};
use crate::host::Places;

const USER_FOLDER: Folder =
    Folder::Movable { variable: "PI_CODING_AGENT_DIR", default: ".pi/agent" };

pub static AGENT: Agent = Agent {
    id: "pi",
    name: "pi",
    detection: Detection { project: &[".pi"], home: &[".pi"], variables: &["PI_CODING_AGENT"] },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user"],
        tools: "all, MCP and codemode included",
        mentions: "prompt refused",
        narrowing: "shell and grep rewritten, results filtered",
        mask: Some("all tools and `!` commands"),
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
        daemon: None,
        key_variables: any_provider,
    },
    hook_files: &[
        HookFile { path: ".pi/extensions/readignore.ts", kind: HookFileKind::Ours },
        HookFile { path: ".pi/agent/extensions/readignore.ts", kind: HookFileKind::Ours },
        HookFile { path: ".pi/settings.json", kind: HookFileKind::Json(&["extensions"]) },
        HookFile { path: ".pi/agent/settings.json", kind: HookFileKind::Json(&["extensions"]) },
        HookFile { path: ".pi/agent/trust.json", kind: HookFileKind::Ours },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, USER_FOLDER, "sessions"),
        Store::new(StoreKind::Log, USER_FOLDER, "pi-debug.log"),
        Store::new(StoreKind::Overflow, Folder::Temporary, "pi-bash-*.log"),
    ],
    plan,
    protocol: &Pi,
};

const TOOLS: &[(&str, Tool)] = &[
    ("read", Tool::Read("path")),
    ("write", Tool::Write { path: "path", content: "content" }),
    ("edit", Tool::Other(edit)),
    ("bash", Tool::Shell { shell: Shell::Bash, cwd: None }),
    ("powershell", Tool::Shell { shell: Shell::Pwsh, cwd: None }),
    ("grep", Tool::Search { roots: "path", globs: "glob" }),
    // Each call inside `codemode` has an event of its own.
    ("find|ls|codemode", Tool::Harmless),
];

fn edit(input: &Value, _cwd: &Path) -> Result<Vec<Action>, Failure> {
    let mut edits: Vec<_> = input.items("edits").iter().collect();
    if input.has("newText") {
        edits.push(input);
    }
    let change = actions::replacements(edits, ["oldText", "newText"])?;
    Ok(vec![Action::Write { path: input.string("path")?, change }])
}

/// The payload is the extension's `event`, and `cwd`.
#[derive(Debug)]
struct Pi;

impl Protocol for Pi {
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
        let event = payload.field("event")?;
        let cwd = working_folder(payload.optional("cwd")?.or(event["cwd"].as_str()))?;
        match event.text("type")? {
            "tool_call" => {
                let (tool, input) = (event.text("toolName")?, event.field("input")?);
                let call =
                    Call::new(tools::actions(TOOLS, tool, input, &cwd)?, Cow::Borrowed(input));
                let call = call.rewritten_by(|input, _, rewrite| {
                    actions::rewrite_command_or_glob(input, rewrite, "glob")
                });
                Ok(Request::new(tool, cwd, Event::Call(call)))
            }
            "tool_result" => {
                let (tool, input) = (event.text("toolName")?, &event["input"]);
                let value = json!({
                    "content": event.field("content")?,
                    "structuredContent": event["structuredContent"],
                    "details": event["details"],
                });
                let mut output = Output::new(value, tools::actions(TOOLS, tool, input, &cwd));
                if tool == "grep" && event["isError"] != true {
                    let root = input.filled("path")?.unwrap_or_default();
                    let base = search_results::base_of(&root, &cwd, places);
                    output.filter = Some(search_filter(base.ok_or(Failure::UnknownSearchFolder)?));
                }
                Ok(Request::new(tool, cwd, Event::Output(output)))
            }
            "input" => {
                let text = event.text("text")?;
                Ok(Request::prompt(cwd, Prompt::new(text, inlined_files(text))))
            }
            // `!!command` keeps its output from the model.
            "user_bash" if event["excludeFromContext"] == true => Ok(Request::nothing()),
            "user_bash" => {
                let call = Call::fixed(vec![actions::shell(event, Dialect::Posix, None)?]);
                Ok(Request::new("user_bash", cwd, Event::Call(call)))
            }
            _ => Err(Failure::UnknownEvent),
        }
    }

    fn reply(&self, _payload: &Value, answer: Answer) -> Reply {
        shim::reply(answer)
    }
}

fn search_filter<'a>(base: PathBuf) -> SearchFilter<'a> {
    let bases = vec![base];
    SearchFilter::new(bases.clone(), move |output, withholds| {
        let mut has_dropped = false;
        for part in output["content"].as_array_mut().into_iter().flatten() {
            let Some(Value::String(text)) = part.get_mut("text") else { continue };
            let kept = search_results::by_line(withholds, &bases, text);
            has_dropped |= kept != *text;
            *text = if kept.is_empty() { "No matches found".to_owned() } else { kept };
        }
        if has_dropped {
            // These may repeat the matches.
            (output["structuredContent"], output["details"]) = (Value::Null, json!({}));
        }
    })
}

/// The files that `pi @FILE` put into a prompt.
fn inlined_files(prompt: &str) -> Vec<Action> {
    let paths = prompt.split("<file name=\"").skip(1).filter_map(|rest| rest.split_once("\">"));
    paths.map(|(path, _)| Action::Read(path.to_owned())).collect()
}

fn plan(target: &Target) -> Plan {
    let project = target.root.join(".pi");
    let (folder, notes) = match target.scope {
        Scope::Project => {
            let note = "pi loads a project's extensions only once you trust it, and only when \
                        started at its top. `--global` has neither limit.";
            (project.clone(), vec![note.to_owned()])
        }
        Scope::User => (USER_FOLDER.locate(&target.places), Vec::new()),
        Scope::System => return Plan::default(),
    };
    let extension = folder.join("extensions/readignore.ts");
    let probes = shim::probes(
        &extension,
        include_str!("shims/drivers/pi.js"),
        |cwd, file| {
            let input = json!({ "path": file.to_string_lossy() });
            let event = json!({ "type": "tool_call", "toolName": "read", "input": input });
            json!({ "event": event, "cwd": cwd.to_string_lossy() })
        },
        |cwd, output| {
            let content = json!([{ "type": "text", "text": output }]);
            let event = json!({ "type": "tool_result", "toolName": "bash", "content": content });
            json!({ "event": event, "cwd": cwd.to_string_lossy() })
        },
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
    if folder != project {
        hazards.push(excluded_in(&folder));
    }
    let files = vec![PlannedFile::whole(
        extension,
        shim::render(&AGENT, target, include_str!("shims/pi.js")),
    )];
    Plan { files, notes, probes, hazards }
}
