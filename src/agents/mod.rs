//! Each agent's protocol and facts. No policy logic is here, and no other module names an agent.

mod actions;
mod agent;
mod alias;
mod claude_code;
mod claude_style;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod denying;
mod droid;
mod failure;
mod gemini;
mod hook_line;
mod hook_tables;
mod kept_shell;
mod kilocode;
mod kimi;
pub mod native_rules;
mod opencode;
mod opencode_style;
mod own_commands;
mod patch;
pub mod payload;
mod pi;
pub mod plan;
mod profile;
pub mod protocol;
mod qwen;
mod registration;
mod search_results;
mod sender;
mod shells;
mod shim;
mod tools;
mod unmasked;
mod vibe;
mod vscode;
mod windsurf;
pub mod wrapping;

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

pub use agent::Agent;
pub use cline::COMMAND_RULES_VARIABLE;
pub use failure::Failure;
pub use profile::{Capabilities, Daemon, Detection, Folder, Launch, Store, StoreKind};
pub use protocol::Reply;
pub use registration::powershell_line;
pub use sender::sender;

use crate::guard::HookFile;

/// Every agent. The Go tool's five come first, in its order.
pub static ALL: [&Agent; 15] = [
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
    &vscode::AGENT,
    &qwen::AGENT,
    &kimi::AGENT,
    &vibe::AGENT,
    &droid::AGENT,
];

/// The agent whose protocol a hook speaks when its command line names none.
pub static DEFAULT: &Agent = &claude_code::AGENT;

/// Folders in the user's configuration folder that the tails of hook files may start from.
pub const CONFIG_FOLDERS: [&str; 2] = ["opencode", "kilo"];

/// The agent with this id.
pub fn find(id: &str) -> Option<&'static Agent> {
    ALL.into_iter().find(|agent| agent.id == id)
}

/// Every agent's hook files, since one agent can edit another's.
pub fn hook_files() -> Vec<HookFile> {
    ALL.iter().flat_map(|agent| agent.hook_files).copied().collect()
}

/// What to do with a shell line, if an agent has started this process as its shell prefix.
pub fn handover(program: &OsStr, line: &OsStr) -> Option<wrapping::Handover> {
    claude_code::wrapper::handover(&claude_code::AGENT, program, line)
}

/// The model's own command, out of the script that an agent builds around it. The script's
/// `arguments` start with `$0`.
pub fn typed_command(script: &str, arguments: &[Cow<str>]) -> String {
    let typed = droid::typed_command(arguments)
        .or_else(|| claude_code::wrapper::typed_command(script))
        .or_else(|| codex::typed_command(script));
    typed.unwrap_or_else(|| script.to_owned())
}

/// Whether an agent gives this file to its commands as their output, and reads it for the model.
pub fn captures_output_in(file: &Path) -> bool {
    claude_code::wrapper::is_capture_file(file)
}

/// Whether the environment is that of a hook. Copilot drops the `args` of a Claude Code hook.
pub fn is_hook_environment() -> bool {
    any_is_set(&sender::HOOK_VARIABLES)
}

/// Whether the environment shows that an agent started this process.
pub fn is_above() -> bool {
    any_is_set(&["AI_AGENT"]) || ALL.iter().any(|agent| any_is_set(agent.detection.variables))
}

fn any_is_set(variables: &[&str]) -> bool {
    variables.iter().any(|name| std::env::var_os(name).is_some())
}
