//! Registers with Cline.

use std::path::Path;

use serde_json::json;

use crate::agents::agent::Agent;
use crate::agents::plan::{
    Condition, Content, Invocation, MARKER, Plan, PlannedFile, Probe, Scope, Target,
};
use crate::agents::profile::Folder;
use crate::agents::{registration, shim};
use crate::host::Places;
use crate::shell::{powershell_quote, quote};

const EVENTS: [&str; 3] = ["PreToolUse", "PostToolUse", "UserPromptSubmit"];
const PLUGIN: &str = "plugins/readignore.js";
/// Added to the name of the user's own hook, which ours runs. Cline skips a file so named.
const MOVED: &str = ".before-readignore";

pub const USER_FOLDER: Folder = Folder::Movable { variable: "CLINE_DIR", default: ".cline" };

/// Whether the CLI has our plugin to load: the user's, or the one at the top of the work tree.
pub fn has_plugin(cwd: &Path, places: &Places) -> bool {
    let top = cwd.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(cwd);
    [top.join(".cline"), USER_FOLDER.locate(places)]
        .iter()
        .any(|folder| folder.join(PLUGIN).is_file())
}

pub fn plan(agent: &Agent, target: &Target) -> Plan {
    let (rules, project) = (target.root.join(".clinerules"), target.root.join(".cline"));
    let mut notes = Vec::new();
    // Each of these hook folders serves the CLI and the extension alike.
    let (hooks, plugin) = match target.scope {
        Scope::Project if rules.is_file() => {
            let note = "Cline's extension finds hooks only if .clinerules is a folder, so this \
                        install guards the CLI alone. `--global` guards both.";
            notes.push(note.to_owned());
            (project.join("hooks"), project.join(PLUGIN))
        }
        Scope::Project => (rules.join("hooks"), project.join(PLUGIN)),
        Scope::User => (
            target.places.home.join("Documents/Cline/Hooks"),
            USER_FOLDER.locate(&target.places).join(PLUGIN),
        ),
        Scope::System => return Plan::default(),
    };
    // The extension takes only its own system's kind, and a project's files serve every teammate.
    let kinds: &[_] = match target.scope {
        Scope::Project => &[Script::Posix, Script::PowerShell],
        _ if cfg!(windows) => &[Script::PowerShell],
        _ => &[Script::Posix],
    };
    let mut files = Vec::new();
    for &kind in kinds {
        files.extend(EVENTS.map(|event| hook_file(agent, target, &hooks, event, kind)));
    }
    let mut probes = probes(&plugin);
    let ending = if cfg!(windows) { "ps1" } else { "" };
    probes.push(script_probe(&hooks.join(EVENTS[0]).with_extension(ending)));
    files.push(PlannedFile::whole(
        plugin,
        shim::render(agent, target, include_str!("../shims/cline.js")),
    ));
    let hazards = vec![registration::rival(project.join("plugins"), Condition::ForeignFiles(""))];
    Plan { files, notes, probes, hazards }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    Posix,
    PowerShell,
}

/// Cline runs the tool whenever a hook fails, so the script itself must print the refusal.
fn hook_file(
    agent: &Agent,
    target: &Target,
    folder: &Path,
    event: &str,
    kind: Script,
) -> PlannedFile {
    let missing = registration::not_installed(agent).stdout;
    let binary = if target.scope == Scope::Project {
        "readignore".into()
    } else {
        target.binary.to_string_lossy()
    };
    let (ending, template, quote): (_, _, fn(&str) -> String) = match kind {
        Script::Posix => ("", include_str!("../shims/cline.sh"), quote),
        Script::PowerShell => (".ps1", include_str!("../shims/cline.ps1"), powershell_quote),
    };
    let text = template
        .replace("{marker}", MARKER)
        .replace("{moved}", MOVED)
        .replace("# {path extension}", &registration::path_extension())
        .replace("'{not installed}'", &quote(missing.trim_end()))
        .replace("'{binary}'", &quote(&binary));
    let moves_aside_to = Some(folder.join(format!("{event}{MOVED}{ending}")));
    let content = Content::Whole { text, executable: kind == Script::Posix, moves_aside_to };
    PlannedFile::new(folder.join(format!("{event}{ending}")), content)
}

fn probes(plugin: &Path) -> Vec<Probe> {
    shim::probes(
        plugin,
        include_str!("../shims/drivers/cline.js"),
        |cwd, file| {
            let (cwd, file) = (cwd.to_string_lossy(), file.to_string_lossy());
            json!({ "hookName": "beforeTool", "cwd": cwd, "tool": "read_files", "input": [file] })
        },
        |cwd, output| {
            let cwd = cwd.to_string_lossy();
            json!({ "hookName": "afterTool", "cwd": cwd, "tool": "run_commands", "output": output })
        },
    )
}

fn script_probe(script: &Path) -> Probe {
    let trial = registration::reading(
        |cwd, file| {
            let (cwd, file) = (cwd.to_string_lossy(), file.to_string_lossy());
            let call = json!({ "toolName": "read_file", "parameters": { "path": file } });
            json!({ "hookName": "PreToolUse", "workspaceRoots": [cwd], "preToolUse": call })
        },
        |reply| reply.json["cancel"] == true,
    );
    Probe { invocation: Invocation::Script(script.to_owned()), trial, environment: Vec::new() }
}
