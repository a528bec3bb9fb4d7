//! Decides whether a tool call may run.

mod call;
mod decision;
mod hook_file;

pub use call::{Action, Change, Dialect, Search, ToolCall};
pub use decision::{Decision, Finding, Narrowing, Rewrite};
pub use hook_file::{HookFile, HookFileKind};
