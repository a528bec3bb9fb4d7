//! The command as it is started inside the sandbox.

use std::env;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::daemons;
use super::request::{MARKER_VARIABLE, Request};
use crate::agents;
use crate::host::printable;

/// Keeps every agent from handing its tools to a daemon outside, whichever starts which.
fn prepare(command: &mut Command, home: &Path) {
    command.env(MARKER_VARIABLE, "1");
    for (name, value) in agents::ALL.iter().flat_map(|agent| agent.launch.environment) {
        match value.strip_prefix("~/") {
            Some(_) if env::var_os(name).is_some() => continue,
            Some(folder) => command.env(name, home.join(folder)),
            None => command.env(name, value),
        };
    }
}

/// Adds the request's arguments and becomes the command, or returns the status that a shell gives
/// one that cannot start.
pub fn execute(mut command: Command, request: &Request, home: &Path) -> i32 {
    command.args(daemons::arguments(request)).args(&request.arguments);
    prepare(&mut command, home);
    let error = command.exec();
    eprintln!("readignore: cannot run {}: {error}", printable(&request.program.to_string_lossy()));
    if error.kind() == ErrorKind::NotFound { 127 } else { 126 }
}
