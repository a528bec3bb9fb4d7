//! Files and commands that Claude Code puts into a conversation with no tool call.
//!
//! No hook sees them, so they are worked out beforehand from the Markdown that asks for them.

mod found;
mod instructions;
mod markdown;
mod skills;

pub use found::{ExpansionError, Expansions, Folders};
pub use instructions::{end_session, of_instructions};
pub use skills::{of_prompt, of_tool};
