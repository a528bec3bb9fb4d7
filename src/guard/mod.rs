//! Decides whether a tool call may run: accesses and a policy to a typed decision.

mod actions;
mod appends;
mod call;
mod command;
mod context;
mod decision;
mod either_shell;
mod exclusions;
mod files;
mod hook_file;
mod lookups;
mod markers;
mod mentions;
mod messages;
mod new_names;
mod own_files;
mod pathspecs;
mod permissions;
mod reach;
mod refusal;
mod removals;
mod search_plan;
mod searches;
mod settings_change;
mod spellings;
mod throwaway;
mod transfers;
mod unknown_tool;
mod usable;

pub use call::{Action, Change, Dialect, Masking, Search, ToolCall};
pub use context::Guard;
pub use decision::{Decision, Narrowing, Rewrite};
pub use hook_file::{HookFile, HookFileKind};
pub use messages::refusal_message;
pub use refusal::{Advice, AppendFault, Attempt, CommandBreach, Fault, Limit, OwnRole, Refusal};
pub use settings_change::keeps_hooks;
