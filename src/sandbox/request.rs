//! What `run` is asked to do.

use std::ffi::OsString;
use std::path::Path;

use crate::agents::{self, Agent};
use crate::policy::Policy;

/// Set to `1` for every process in the sandbox.
pub const MARKER_VARIABLE: &str = "READIGNORE_SANDBOX";

/// As the first argument, it makes the program act as a part of a running sandbox.
pub const HELPER_ARGUMENT: &str = "--sandbox-helper";

/// A command, and how its sandbox departs from the policy.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub program: OsString,
    pub arguments: Vec<OsString>,
    /// Patterns of `[read]` and `[use]` files whose real contents programs may read.
    pub allow_read: Vec<String>,
    /// Names of variables that keep their real values.
    pub allow_env: Vec<String>,
    /// Whether the checkout's own agent hooks, plugins and settings are hidden too.
    pub untrusted: bool,
}

impl Request {
    /// The variables that the command gets as they are, secret or not.
    pub fn real_variables(&self, policy: &Policy) -> Vec<String> {
        let mut names = [self.allow_env.as_slice(), &policy.settings().allow_env].concat();
        if let Some(agent) = self.agent() {
            names.extend((agent.launch.key_variables)(policy.places()));
        }
        names
    }

    /// The agent that the program is, going by its name.
    pub fn agent(&self) -> Option<&'static Agent> {
        let program = Path::new(&self.program).file_name()?;
        agents::ALL
            .into_iter()
            .find(|agent| agent.launch.programs.iter().any(|name| program == *name))
    }
}
