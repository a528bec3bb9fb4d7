//! The guard's answer to a call.

use std::path::Path;

use super::refusal::{Advice, Attempt, Refusal};
use crate::policy::Hit;
use crate::shell;

#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub enum Decision {
    /// Neutral: the agent's own prompts and rules still apply.
    Pass,
    /// Trusted configuration asks that this exact command skip the agent's approval prompt.
    Approve,
    Narrow(Narrowing),
    Refuse(Refusal),
}

impl Decision {
    /// Whether the call may run with nothing left out of it.
    pub(super) fn runs_as_it_is(&self) -> bool {
        match self {
            Self::Pass | Self::Approve => true,
            Self::Narrow(narrowing) => !narrowing.required,
            Self::Refuse(_) => false,
        }
    }
}

/// A call that may run once protected files are left out of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Narrowing {
    /// Each rewrite with the index of the action that it replaces.
    pub rewrites: Vec<(usize, Rewrite)>,
    /// Each path once, secrets before noise. Empty where only a history may hold any.
    pub left_out: Vec<Hit>,
    /// False when only `[hide]` noise is left out: an agent that cannot rewrite passes the call.
    pub required: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Rewrite {
    /// The whole new command line, for [`Action::Shell`](super::Action::Shell).
    Command(String),
    /// The new program and arguments, for [`Action::Program`](super::Action::Program).
    Program(Vec<String>),
    /// Globs to leave out of an [`Action::Search`](super::Action::Search), in ripgrep's syntax and
    /// without the leading `!`. None holds white space, a comma or a brace.
    Exclude(Vec<String>),
}

/// What narrowing one action takes.
#[derive(Default)]
pub(super) struct LeftOut {
    pub rewrite: Option<Rewrite>,
    pub hits: Vec<Hit>,
    /// False if all of it is `[hide]` noise.
    pub is_required: bool,
}

impl LeftOut {
    pub fn add(&mut self, hit: &Hit, is_required: bool) {
        self.hits.push(hit.clone());
        self.is_required |= is_required;
    }

    pub fn append(&mut self, other: Self) {
        self.hits.extend(other.hits);
        self.is_required |= other.is_required;
    }
}

impl Narrowing {
    pub(super) fn new(rewrites: Vec<(usize, Rewrite)>, left_out: LeftOut) -> Self {
        let mut hits = left_out.hits;
        hits.sort_by(|a, b| (a.rule.section, &a.path).cmp(&(b.rule.section, &b.path)));
        hits.dedup_by(|a, b| a.path == b.path);
        Self { rewrites, left_out: hits, required: left_out.is_required }
    }

    /// The first file that is left out.
    pub fn path(&self) -> Option<&Path> {
        self.left_out.first().map(|hit| hit.path.as_path())
    }

    /// The answer for an agent that can neither rewrite this call nor filter its result.
    pub fn without_rewriting(self) -> Decision {
        if self.required { Decision::Refuse(self.refusal()) } else { Decision::Pass }
    }

    pub(super) fn refusal(&self) -> Refusal {
        let advice = match self.rewrites.first() {
            Some((_, Rewrite::Command(command))) => Advice::RunInstead(command.clone()),
            Some((_, Rewrite::Program(words))) => Advice::RunInstead(shell::join(words)),
            _ => Advice::SearchLess,
        };
        match self.left_out.first() {
            Some(hit) => Refusal::by_rule(hit, Attempt::Sweep, advice),
            None => Refusal::UnlistedCommits(advice),
        }
    }
}
