//! What `run` is asked to do.

use std::ffi::OsString;
use std::path::Path;

use crate::agents::{self, Agent};

/// Set to `1` for every process in the sandbox.
pub const MARKER_VARIABLE: &str = "READIGNORE_SANDBOX";

/// As the first argument, it makes the program act as a part of a running sandbox.
pub const HELPER_ARGUMENT: &str = "--sandbox-helper";

/// A command, and how its sandbox departs from the policy.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// Patterns of `[read]` files that programs may read all the same.
    pub allow_read: Vec<String>,
    /// Whether the checkout's own agent hooks, plugins and settings are hidden too.
    pub untrusted: bool,
}

impl Request {
    /// The agent that the program is, going by its name.
    pub fn agent(&self) -> Option<&'static Agent> {
        let program = Path::new(&self.program).file_name()?;
        agents::ALL
            .into_iter()
            .find(|agent| agent.launch.programs.iter().any(|name| program == *name))
    }
}
