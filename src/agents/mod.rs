//! Each agent's protocol and install plan, with a file per agent and no policy logic.

mod claude_code;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod kilocode;
pub mod native_rules;
mod opencode;
mod pi;
pub mod plan;
mod profile;
mod windsurf;

pub use profile::{Capabilities, Detection, Launch};

use crate::guard::HookFile;

/// A coding agent that readignore can guard.
#[derive(Debug)]
pub struct Agent {
    /// The name used on the command line.
    pub id: &'static str,
    /// The name that its makers use.
    pub name: &'static str,
    pub detection: Detection,
    pub capabilities: Capabilities,
    pub launch: Launch,
    /// The files through which it could switch our hooks off.
    pub hook_files: &'static [HookFile],
}

/// Every agent. The Go tool's five come first, in its order.
pub static ALL: [&Agent; 10] = [
    &claude_code::AGENT,
    &codex::AGENT,
    &kilocode::AGENT,
    &opencode::AGENT,
    &pi::AGENT,
    &cline::AGENT,
    &gemini::AGENT,
    &copilot::AGENT,
    &cursor::AGENT,
    &windsurf::AGENT,
];

/// The agent with this id.
pub fn find(id: &str) -> Option<&'static Agent> {
    ALL.into_iter().find(|agent| agent.id == id)
}

/// Every agent's hook files, since one agent can edit another's.
pub fn hook_files() -> Vec<HookFile> {
    ALL.iter().flat_map(|agent| agent.hook_files).copied().collect()
}
