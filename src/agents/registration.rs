//! The parts of an install plan that agents have in common.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::agent::Agent;
use super::plan::{
    self, Condition, Effect, Entry, Hazard, Invocation, Probe, Scope, Target, Trial, key,
};
use super::protocol::{Answer, Reply};
use crate::host::{decode_text, files};
use crate::shell::{powershell_quote, quote};

/// How long an agent waits for us: well past our deadline, since most run the tool on a timeout.
pub const TIMEOUT_SECONDS: u32 = 30;

pub const LARGEST_SETTINGS: usize = 64 << 20;

/// What a teammate without the binary is told.
pub const NOT_INSTALLED: &str = "This project needs readignore. Install it (in its source: cargo \
    install --locked --path .) and try again.";

/// A program started from a desktop lacks these on its `PATH`.
const USUAL_FOLDERS: &str = "$HOME/.cargo/bin:$HOME/.local/bin:/usr/local/bin:/opt/homebrew/bin";

/// The hook as a shell line. A project's is the same on every machine. Its braces make it one
/// command, to which an agent may append a here-document.
pub fn shell_line(agent: &Agent, target: &Target) -> String {
    let line = login_shell_line(agent, target);
    if target.scope == Scope::Project { format!("{{ {line}; }}") } else { line }
}

/// The hook as a line for the user's own shell, which may be a fish that knows no braces.
pub fn login_shell_line(agent: &Agent, target: &Target) -> String {
    if target.scope == Scope::Project {
        project_line(agent, &not_installed(agent))
    } else if cfg!(windows) {
        powershell_line(agent, target)
    } else {
        format!("{} hook {}", quoted_binary(target), agent.id)
    }
}

/// Statements that find the binary and run it, or else give this reply.
pub fn project_line(agent: &Agent, if_missing: &Reply) -> String {
    format!("{}; {}", finding_and_running(agent), printing(if_missing))
}

/// For an agent that runs the call on any status but 2, such as that of a missing program.
pub fn refusing_line(agent: &Agent, target: &Target) -> String {
    let line = shell_line(agent, target);
    if target.scope == Scope::Project || cfg!(windows) { line } else { line + " || exit 2" }
}

/// The hook as a line for PowerShell.
pub fn powershell_line(agent: &Agent, target: &Target) -> String {
    let program = match target.scope {
        Scope::Project => "readignore".to_owned(),
        _ => format!("& {}", powershell_quote(&target.binary.to_string_lossy())),
    };
    powershell_running(agent, &program, &not_installed(agent))
}

/// Left to itself, PowerShell makes 1 of every failing status, and of a missing program.
pub fn powershell_running(agent: &Agent, program: &str, if_missing: &Reply) -> String {
    let Reply { stdout, stderr, status } = if_missing;
    let streams = [("Out", stdout), ("Error", stderr)].into_iter();
    let printing: String = streams
        .filter(|(_, text)| !text.is_empty())
        .map(|(stream, text)| {
            format!("[Console]::{stream}.WriteLine({}); ", powershell_quote(text.trim_end()))
        })
        .collect();
    let running = format!("{program} hook {}; exit $LASTEXITCODE", agent.id);
    format!("try {{ {running} }} catch {{ {printing}exit {status} }}")
}

/// A project's hook for an event at which a missing binary is no cause for a message.
pub fn optional_line(agent: &Agent) -> String {
    format!("{{ {}; exit 0; }}", finding_and_running(agent))
}

/// Whether a shell line is a project's hook for this agent.
pub fn is_project_line(line: &str, agent: &Agent) -> bool {
    line.trim_start_matches("{ ").starts_with(&finding_and_running(agent))
}

fn finding_and_running(agent: &Agent) -> String {
    let run = format!("command -v readignore >/dev/null && exec readignore hook {}", agent.id);
    format!("{}; {run}", path_extension())
}

/// The shell statement after which a project's hook finds the binary.
pub fn path_extension() -> String {
    format!("export PATH=\"$PATH:{USUAL_FOLDERS}\"")
}

/// The binary's path, as this system's shell takes a text.
pub fn quoted_binary(target: &Target) -> String {
    let path = target.binary.to_string_lossy();
    if cfg!(windows) { powershell_quote(&path) } else { quote(&path) }
}

/// The refusal for when the binary is missing.
pub fn not_installed(agent: &Agent) -> Reply {
    agent.protocol.reply(&Value::Null, Answer::Fail(NOT_INSTALLED.to_owned()))
}

/// Shell statements that give this reply.
pub fn printing(reply: &Reply) -> String {
    let streams = [(&reply.stdout, ""), (&reply.stderr, " >&2")]
        .into_iter()
        .filter(|(text, _)| !text.is_empty());
    let echoes: String =
        streams.map(|(text, to)| format!("echo {}{to}; ", quote(text.trim_end()))).collect();
    format!("{echoes}exit {}", reply.status)
}

/// The same element in the list of each of these events.
pub fn hooks(events: &[&str], element: &Value) -> Vec<Entry> {
    events
        .iter()
        .map(|event| Entry::Hook { list: key(&["hooks", event]), element: element.clone() })
        .collect()
}

/// An agent's system-wide folder, by its name on Linux and elsewhere.
pub fn system_folder(on_linux: &str, elsewhere: &str) -> PathBuf {
    match std::env::consts::OS {
        "macos" => Path::new("/Library/Application Support").join(elsewhere),
        "windows" => Path::new(r"C:\ProgramData").join(elsewhere),
        _ => Path::new("/etc").join(on_linux),
    }
}

/// A trial of our handler for one event.
pub fn probe(file: &Path, event: &str, trial: Trial) -> Probe {
    let invocation = Invocation::Handler { file: file.to_owned(), list: key(&["hooks", event]) };
    Probe { invocation, trial, environment: Vec::new() }
}

/// A trial that reads a file, and takes a reply for a refusal if `refuses` does.
pub fn reading(payload: fn(&Path, &Path) -> Value, refuses: fn(&plan::Reply) -> bool) -> Trial {
    Trial::Guard { payload, refuses }
}

/// A state of `path` in which our hook does not run.
pub fn disabled_by(path: PathBuf, condition: Condition, problem: &str, cure: &str) -> Hazard {
    Hazard {
        path,
        condition,
        effect: Effect::Disables,
        problem: problem.to_owned(),
        cure: cure.to_owned(),
    }
}

/// A state of `path` in which our hook runs, but the shell wrapper does not.
pub fn unwrapped_by(path: PathBuf, condition: Condition, problem: &str, cure: &str) -> Hazard {
    Hazard { effect: Effect::Unwraps, ..disabled_by(path, condition, problem, cure) }
}

/// A setting in `path` that switches hooks off when it has this value.
pub fn switch(path: PathBuf, names: &[&str], value: bool) -> Hazard {
    let problem = format!("sets {} to {value}", names.join("."));
    disabled_by(path, Condition::Is(key(names), value.into()), &problem, "remove that setting")
}

/// Hooks or plugins of the project's that run beside ours.
pub fn rival(path: PathBuf, condition: Condition) -> Hazard {
    let problem =
        "has a hook or plugin of its own, which could rewrite a call after ours has passed it";
    let cure = "review it, or start the agent with `readignore run --untrusted`";
    Hazard { effect: Effect::Weakens, ..disabled_by(path, condition, problem, cure) }
}

/// The note for an agent that the real-agent tests cannot run.
pub fn untested(agent: &Agent) -> String {
    format!(
        "Support for {} was built from what its makers publish, and has never been run.",
        agent.name
    )
}

/// A file of plain JSON. Agents take one that they cannot parse for an empty one.
pub fn settings_in(path: &Path) -> Value {
    let bytes = files::read(path, LARGEST_SETTINGS).ok().flatten();
    bytes.and_then(|bytes| serde_json::from_str(&decode_text(&bytes)).ok()).unwrap_or_default()
}

/// Whether a settings file has our hook for this event.
pub fn registers_hook(path: &Path, event: &str) -> bool {
    plan::our_handlers(&settings_in(path)["hooks"][event]).next().is_some()
}
