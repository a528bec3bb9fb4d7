//! The calls with which `doctor` proves that an install works.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::entry::Key;

/// A call with which `doctor` tries a registered hook.
#[derive(Debug, Clone)]
pub struct Probe {
    pub invocation: Invocation,
    pub trial: Trial,
    /// What the agent adds to a hook's environment.
    pub environment: Vec<(&'static str, PathBuf)>,
}

/// How the agent starts the hook.
#[derive(Debug, Clone)]
pub enum Invocation {
    /// Our handler in this list: `command` or `exec` with `args`, or else a shell line.
    Handler { file: PathBuf, list: Key },
    /// Our handler's shell line, with the payload in a here-document that is appended to it.
    HereDocument { file: PathBuf, list: Key },
    /// The start of the command with which the agent runs a shell line, its last argument.
    Command { program: PathBuf, arguments: Vec<String>, environment: Vec<(String, String)> },
    /// An executable file.
    Script(PathBuf),
    /// A JavaScript plugin. `driver` is a module that Node runs with the plugin's URL as
    /// `process.argv[1]` and the payload on standard input; it calls the plugin as the agent would,
    /// and answers as `readignore hook` would. Without Node, the binary is asked directly.
    Plugin { file: PathBuf, driver: &'static str },
}

#[derive(Debug, Clone, Copy)]
pub enum Trial {
    /// Reading a made-up secret must be refused, and reading an ordinary file must not.
    Guard { payload: fn(cwd: &Path, file: &Path) -> Value, refuses: fn(&Reply) -> bool },
    /// The reply to a command's output must hold the mask's marker and not the made-up secret.
    Mask { payload: fn(cwd: &Path, output: &str) -> Value },
    /// A shell line that prints the made-up secret and fails must come out masked, with its status.
    Wrapper,
}

/// What a hook answered.
#[derive(Debug, Clone)]
pub struct Reply {
    /// `None` after a signal.
    pub status: Option<i32>,
    /// Standard output as JSON, or else null.
    pub json: Value,
    pub stderr: String,
}
