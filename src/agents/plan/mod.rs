//! What it takes to register with an agent and to prove that it worked, as data.
//!
//! An agent's file builds a [`Plan`]; `install` applies it, takes it back and examines it.

mod entry;
mod file;
mod hazard;
mod probe;
mod target;

pub use entry::{
    COMMAND_FIELDS, Entry, Key, handlers, key, our_handlers, runs_readignore, value_at,
};
pub use file::{Content, MARKER, PlannedFile, Tolerance, first_existing};
pub use hazard::{Condition, Effect, Hazard};
pub use probe::{Invocation, Probe, Reply, Trial};
pub use target::{NativeRules, Scope, Target};

/// One agent's install at one scope. Without files, the agent has no such scope.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub files: Vec<PlannedFile>,
    /// Printed after an install.
    pub notes: Vec<String>,
    pub probes: Vec<Probe>,
    pub hazards: Vec<Hazard>,
}
