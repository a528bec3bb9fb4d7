//! Each agent's protocol and install plan, with a file per agent and no policy logic.

mod actions;
mod claude_code;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod judge;
mod kilocode;
pub mod native_rules;
mod opencode;
mod patch;
pub mod payload;
mod pi;
pub mod plan;
mod profile;
mod protocol;
mod registration;
mod repeats;
mod search_results;
mod shim;
mod windsurf;

use serde_json::Value;

pub use profile::{Capabilities, Detection, Launch};
use protocol::Protocol;
pub use protocol::{Failure, Reply};

use crate::audit;
use crate::guard::{Finding, HookFile};
use crate::host::Places;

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
    /// What installing it at one scope takes.
    pub plan: fn(&plan::Target) -> plan::Plan,
    protocol: Protocol,
}

impl Agent {
    /// The agent that sent a payload to this agent's hook: several run Claude Code's hooks.
    pub fn sender(&'static self, payload: &Value) -> &'static Self {
        if self.id == claude_code::AGENT.id { claude_code::sender(payload) } else { self }
    }

    /// Judges a call or a prompt, or masks an output, and logs all but a pass.
    pub fn answer(&'static self, payload: &Value) -> Reply {
        (self.protocol.answer)(self, payload).unwrap_or_else(|failure| self.fail(payload, &failure))
    }

    /// Refuses and logs a payload that could not be judged. The payload is null if unread.
    pub fn fail(&self, payload: &Value, failure: &Failure) -> Reply {
        let (outcome, rule) = (audit::Outcome::Refused, Some(failure.kind()));
        let record = audit::Record { agent: self.id, tool: "", outcome, path: None, rule };
        audit::record(&Places::from_environment(), &record);
        self.refusal(payload, failure)
    }

    /// The reply that stops whatever the payload is about, for a cause that is no rule.
    pub fn refusal(&self, payload: &Value, cause: impl std::fmt::Display) -> Reply {
        (self.protocol.refuse)(payload, &Finding::failure(cause).message)
    }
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
