//! What is learnt from a command's text, apart from what the [system](super::System) is told.

use super::arguments::Arg;
use super::rewrite::Sources;

#[derive(Debug, Default)]
pub struct Summary {
    /// Every simple command, wrapped ones included. Kept only on request.
    pub commands: Vec<SimpleCommand>,
    pub has_redirection: bool,
    pub sources: Sources,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct SimpleCommand {
    /// The `NAME=value` words in front of it.
    pub assignments: Vec<String>,
    /// Unquoted, but with nothing expanded.
    pub typed: Vec<String>,
    pub expanded: Vec<String>,
}

impl SimpleCommand {
    /// A command that another one runs.
    pub(super) fn of(args: &[Arg]) -> Self {
        let words: Vec<_> = args.iter().map(|arg| arg.text.clone()).collect();
        Self { assignments: Vec::new(), typed: words.clone(), expanded: words }
    }
}
