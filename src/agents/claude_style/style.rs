//! All that differs between the agents that speak this format.

use crate::agents::actions;
use crate::agents::protocol::Rewriter;
use crate::agents::search_results::Filtering;
use crate::agents::tools::Tool;
use crate::host::Places;

#[derive(Debug)]
pub struct ClaudeStyle {
    pub tools: &'static [(&'static str, Tool)],
    pub rewrite: Rewriter,
    /// Whether `allow` skips the agent's approval. Where it does not, a rewrite needs it.
    pub allow_approves: bool,
    pub refusal: Refusal,
    /// A JSON pointer to what the model gets of a tool's result.
    pub output_at: &'static str,
    pub replacement: Replacement,
    /// The search tool whose results are filtered.
    pub filtering: Option<Filtering>,
    pub mentions: Mentions,
    /// Whether a command's output is masked while it still runs, and when it fails.
    pub masks_commands: fn(&Places) -> bool,
    /// Whether a call can ask for another shell, in an argument that hooks are not given.
    pub hides_shell: bool,
    /// Holds the folder that the agent was started in. Without one, its hooks start there.
    pub project_variable: Option<&'static str>,
    pub refuses_when_hook_hangs: bool,
}

impl ClaudeStyle {
    /// What holds unless an agent's table says otherwise.
    pub const USUAL: Self = Self {
        tools: &[],
        rewrite: actions::rewrite_command,
        allow_approves: true,
        refusal: Refusal::Decision,
        output_at: "/tool_response",
        replacement: Replacement::UpdatedOutput,
        filtering: None,
        mentions: Mentions::Expanded,
        masks_commands: |_| true,
        hides_shell: false,
        project_variable: None,
        refuses_when_hook_hangs: false,
    };
}

/// The refusal of a call or a prompt that no other hook's `allow` overrules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    Decision,
    /// A decision with `continue: false`.
    DecisionAndStop,
    /// Exit status 2.
    Status,
}

/// How a tool's output is kept from the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Replacement {
    /// By `updatedToolOutput`, which must have the output's shape.
    UpdatedOutput,
    /// By the reason for a `block`. The reasons of all hooks are joined.
    BlockReason,
    /// By the reason for `continue: false`, after which the run goes on all the same.
    StopReason,
    /// By nothing: `continue: false` drops the output and ends the turn.
    EndOfTurn,
}

/// What becomes of `@path` in a prompt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mentions {
    /// It stays text.
    Plain,
    /// The file is added after the hook has run.
    Expanded,
    /// The file has been added, below a line of this text, its path and a colon.
    Inlined(&'static str),
}
