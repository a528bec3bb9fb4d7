//! Starts a planned hook in the way that its agent would.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use serde_json::Value;

use crate::agents::plan::{Content, Entry, Invocation, Key, handlers, our_handlers, value_at};
use crate::host::environment::programs_named;
use crate::host::paths::slashed;
use crate::install::changes::read_text;
use crate::install::settings::SettingsFormat;
use crate::install::status::{FileState, InstallStatus};

const NOT_IN_URLS: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'#').add(b'?');

/// The command, and its standard input.
pub fn hook_command(
    agent: &str,
    status: &InstallStatus,
    invocation: &Invocation,
    payload: &Value,
) -> Option<(Command, String)> {
    let command = match invocation {
        Invocation::Command { .. } => return None,
        Invocation::Script(script) if cfg!(windows) => powershell("-File", script),
        Invocation::Script(script) => Command::new(script),
        Invocation::Plugin { file, driver } => match programs_named("node").first() {
            Some(node) => {
                let url = format!("file://{}", percent_encode(&slashed(file), NOT_IN_URLS));
                with(node, ["--no-warnings", "--input-type=module", "-e", driver, &url])
            }
            None => with(&status.target.binary, ["hook", agent]),
        },
        Invocation::Handler { file, list } => {
            let handler = handler(status, file, list)?;
            let fields: &[_] = if cfg!(windows) {
                &["exec", "powershell", "command"]
            } else {
                &["exec", "command", "bash"]
            };
            let program = fields.iter().find_map(|field| handler[field].as_str())?;
            match handler["args"].as_array() {
                Some(arguments) => with(program, arguments.iter().filter_map(Value::as_str)),
                None => shell(program),
            }
        }
        Invocation::HereDocument { file, list } => {
            let handler = handler(status, file, list)?;
            let line = handler["command"].as_str()?;
            return Some((shell(&format!("{line} <<'END'\n{payload}\nEND")), String::new()));
        }
    };
    Some((command, payload.to_string()))
}

/// The planned handler, or the one that stands in its place in an outdated file.
fn handler(status: &InstallStatus, file: &Path, list: &Key) -> Option<Value> {
    let planned = status.plan.files.iter().find(|it| it.path == file)?;
    let Content::Settings(entries) = &planned.content else { return None };
    let element = entries.iter().find_map(|entry| match entry {
        Entry::Hook { list: key, element } if key == list => Some(element),
        _ => None,
    })?;
    if !status.files.iter().any(|it| it.path == file && it.state == FileState::Outdated) {
        return handlers(element).first().cloned();
    }
    let settings = SettingsFormat::of(file).parse(&read_text(file).ok()??).ok()?;
    let registered = value_at(&settings, list)?;
    // A trial cannot show that the agent would start the handler for every call.
    let runs_always = |group: &Value, handler: &Value| {
        group["matcher"] == element["matcher"]
            && handler["if"].is_null()
            && handler["async"] != true
    };
    let mut ours = our_handlers(registered);
    ours.find(|(group, _, it)| runs_always(&registered[*group], it)).map(|(_, _, it)| it.clone())
}

fn shell(line: &str) -> Command {
    if cfg!(unix) {
        with("/bin/sh", ["-c", line])
    } else if line.starts_with('\'') {
        // PowerShell takes a quoted word for a text unless `&` precedes it.
        powershell("-Command", format!("& {line}"))
    } else {
        powershell("-Command", line)
    }
}

fn powershell(option: &str, value: impl AsRef<OsStr>) -> Command {
    let options = ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", option];
    let mut command = with("powershell", options);
    command.arg(value);
    command
}

fn with<'a>(program: impl AsRef<OsStr>, arguments: impl IntoIterator<Item = &'a str>) -> Command {
    let mut command = Command::new(program);
    command.args(arguments);
    command
}
