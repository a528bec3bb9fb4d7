//! The hook as a line for an agent that gives it to `sh`, and on Windows to `cmd`.

use super::agent::Agent;
use super::plan::{Scope, Target};
use super::registration;

/// Ends with status 2 whenever the hook fails, since these agents run the call on any other.
pub fn for_system_shell(agent: &Agent, target: &Target) -> String {
    if cfg!(windows) && target.scope != Scope::Project {
        // No path on Windows holds a double quote.
        return format!("\"{}\" hook {} || exit 2", target.binary.display(), agent.id);
    }
    registration::refusing_line(agent, target)
}
