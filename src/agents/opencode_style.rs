//! The plugin interface that opencode and its forks share.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::agent::Agent;
use super::failure::Failure;
use super::payload::Fields;
use super::plan::{Condition, Entry, Plan, PlannedFile, Scope, Target, first_existing, key};
use super::protocol::{
    Answer, Call, Event, Output, Prompt, Protocol, Reply, Request, SearchFilter, working_folder,
};
use super::search_results::{Blocks, base_of};
use super::shells::Shell;
use super::tools::{self, Tool};
use super::{actions, registration, shim};
use crate::guard::Action;
use crate::host::Places;

const GREP_RESULT: Blocks = Blocks {
    heading: |line| line.strip_suffix(':').filter(|path| Path::new(path).is_absolute()),
    is_match: |line| {
        line.trim_start().starts_with("Line ") || line.trim_start().starts_with("[match]")
    },
};

const TOOLS: &[(&str, Tool)] = &[
    ("read|lsp", Tool::Read("filePath")),
    ("write", Tool::Write { path: "filePath", content: "content" }),
    ("edit", Tool::Edit { path: "filePath", texts: ["oldString", "newString"] }),
    ("apply_patch|patch", Tool::Patch("patchText")),
    ("bash", Tool::Shell { shell: Shell::Login, cwd: Some("workdir") }),
    ("background_process", Tool::MaybeShell { shell: Shell::Login, cwd: Some("workdir") }),
    // Given a file, opencode searches its whole folder. The filter on the result deals with that.
    ("grep", Tool::Search { roots: "path", globs: "include" }),
    ("task", Tool::Other(|input, _| Ok(vec![Action::Mentions(input.string("prompt")?)]))),
    ("glob|list|todowrite|question|invalid|skill|websearch", Tool::Harmless),
];

/// The payload is the plugin hook's two arguments, `input` and `output`, and the `directory`.
#[derive(Debug)]
pub struct Plugin;

impl Protocol for Plugin {
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
        let (input, output) = (payload.field("input")?, payload.field("output")?);
        let cwd = working_folder(payload.optional("directory")?)?;
        if output.has("parts") {
            return Ok(Request::prompt(cwd, message(output)));
        }
        let tool = input.text("tool")?.to_ascii_lowercase();
        let event = if let Ok(arguments) = input.field("args") {
            let mut result =
                Output::new(output.clone(), tools::actions(TOOLS, &tool, arguments, &cwd));
            if tool == "grep" {
                let base = base_of(arguments["path"].as_str().unwrap_or_default(), &cwd, places);
                let base = base.unwrap_or_else(|| cwd.clone());
                result.filter = Some(search_filter(base, output.text("output")?));
            }
            Event::Output(result)
        } else {
            let arguments = output.field("args")?;
            let actions = tools::actions(TOOLS, &tool, arguments, &cwd)?;
            Event::Call(Call::new(actions, Cow::Borrowed(arguments)).rewritten_by(
                |input, _, rewrite| actions::rewrite_command_or_glob(input, rewrite, "include"),
            ))
        };
        Ok(Request::new(&tool, cwd, event))
    }

    fn reply(&self, _payload: &Value, answer: Answer) -> Reply {
        shim::reply(answer)
    }
}

fn search_filter(base: PathBuf, result: &str) -> SearchFilter<'_> {
    SearchFilter::new(vec![base], move |output, withholds| {
        if let Some(kept) = GREP_RESULT.filter(withholds, |path| path.into(), result) {
            output["output"] = kept.into();
            output["metadata"] = json!({});
        }
    })
}

/// A message's files are inlined by now, and so is the output of a command template's shell lines.
fn message(message: &Value) -> Prompt<'_> {
    let parts = message.items("parts");
    let mut prompt =
        Prompt::new("", parts.iter().filter_map(attached_path).map(Action::Read).collect());
    let mut inlined = Vec::new();
    for part in parts {
        // A command template has no `message` yet.
        if part["synthetic"] == true || !message.has("message") {
            inlined.push(part["text"].clone());
        } else {
            inlined.push(Value::Null);
            prompt.typed.to_mut().extend([part["text"].as_str().unwrap_or_default(), "\n"]);
        }
    }
    Prompt { inlined: inlined.into(), ..prompt }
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

/// The plan for opencode or a fork that calls its files and folders `name`.
pub fn plan(agent: &Agent, name: &str, rules: Vec<Entry>, target: &Target) -> Plan {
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
        |cwd, file| {
            json!({
                "input": { "tool": "read" },
                "output": { "args": { "filePath": file.to_string_lossy() } },
                "directory": cwd.to_string_lossy(),
            })
        },
        |cwd, output| {
            json!({
                "input": { "tool": "bash", "args": {} },
                "output": { "output": output },
                "directory": cwd.to_string_lossy(),
            })
        },
    );
    Plan { files, notes: Vec::new(), probes, hazards }
}
