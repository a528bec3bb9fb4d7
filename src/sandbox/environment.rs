//! The command as it is started inside the sandbox.

use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use super::{MARKER_VARIABLE, Request};
use crate::agents;
use crate::policy::{Places, printable};

/// Keeps every agent from handing its tools to a daemon outside, whichever starts which.
pub fn prepare(command: &mut Command, home: &Path) {
    command.env(MARKER_VARIABLE, "1");
    for (name, value) in agents::ALL.iter().flat_map(|agent| agent.launch.environment) {
        match value.strip_prefix("~/") {
            Some(_) if env::var_os(name).is_some() => continue,
            Some(folder) => command.env(name, home.join(folder)),
            None => command.env(name, value),
        };
    }
}

/// Only what exists can be made read-only, and a `config.toml` planted here would loosen the next run.
pub fn create_config_folders(places: &Places) {
    for folder in places.config_folders().iter().filter(|folder| **folder != places.system_config) {
        // Where we may not create it, neither may the command.
        let _ = fs::create_dir_all(folder);
    }
}

/// Becomes the command, or returns the status that a shell gives one that cannot start.
pub fn execute(mut command: Command, request: &Request) -> i32 {
    let error = command.exec();
    eprintln!("readignore: cannot run {}: {error}", printable(&request.program.to_string_lossy()));
    if error.kind() == ErrorKind::NotFound { 127 } else { 126 }
}
