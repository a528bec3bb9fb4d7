//! The states of an agent's settings that defeat an install.

use std::path::PathBuf;

use serde_json::Value;

use super::entry::Key;
use super::target::Target;

/// A state of some file in which this install does not hold.
#[derive(Debug, Clone)]
pub struct Hazard {
    /// A settings file, which counts as empty if it is missing; or a folder.
    pub path: PathBuf,
    pub condition: Condition,
    pub effect: Effect,
    /// Follows the path in the report, as in "sets disableAllHooks".
    pub problem: String,
    pub cure: String,
}

#[derive(Debug, Clone)]
pub enum Condition {
    /// The key has this value.
    Is(Key, Value),
    /// The key's value, or a list there, holds a string that contains this text.
    Mentions(Key, String),
    /// This event's list has a handler that is not ours.
    ForeignHooks(Key),
    /// The folder holds a file that is not ours, whose name starts so in any letter case.
    ForeignFiles(&'static str),
    /// Anything else, judged from the parsed settings.
    Other(fn(settings: &Value, target: &Target) -> bool),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// The hook does not run.
    Disables,
    /// The hook runs, but something could undo its decision.
    Weakens,
    /// The hook runs, but the shell wrapper does not.
    Unwraps,
}
