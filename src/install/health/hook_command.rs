//! Starts a planned hook in the way that its agent would.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use serde_json::Value;

use crate::agents::plan::{Content, Entry, Invocation, Key, handlers};
use crate::host::environment::programs_named;
use crate::host::paths::slashed;
use crate::install::status::InstallStatus;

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
            let handler = planned_handler(status, file, list)?;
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
            let line = planned_handler(status, file, list)?["command"].as_str()?;
            return Some((shell(&format!("{line} <<'END'\n{payload}\nEND")), String::new()));
        }
    };
    Some((command, payload.to_string()))
}

fn planned_handler<'a>(status: &'a InstallStatus, file: &Path, list: &Key) -> Option<&'a Value> {
    let planned = status.plan.files.iter().find(|it| it.path == file)?;
    let Content::Settings(entries) = &planned.content else { return None };
    entries.iter().find_map(|entry| match entry {
        Entry::Hook { list: key, element } if key == list => handlers(element).first(),
        _ => None,
    })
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
