//! The policy as an agent's own deny rules, for the routes that no hook sees.

use super::plan::{Entry, Target};

#[derive(Debug, Clone, Default)]
pub struct NativeRules {}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct OrderedRules {}

/// What Claude Code's rules are relative to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    /// The project, for settings that are committed.
    Project,
    /// The file system's root, which holds wherever Claude Code is started.
    Absolute,
}

pub fn claude_code(_: &Target, _: Anchor) -> Vec<Entry> {
    Vec::new()
}

pub fn opencode(_: &Target) -> Vec<Entry> {
    Vec::new()
}

pub fn kilo(_: &Target) -> Vec<Entry> {
    Vec::new()
}
