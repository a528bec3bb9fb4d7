//! The loops and functions that a command is inside, and the ways out of them.

use super::fixpoint::Fixpoint;

/// How a state left the commands at hand.
#[derive(Clone, Copy)]
pub enum Escape {
    /// Out of this many loops.
    Break(usize),
    Continue(usize),
    Return,
    /// By a count that cannot be known.
    Anywhere,
    /// Out of the `for` loop at hand, which has yet to take it.
    Ended,
}

impl Escape {
    pub fn of(builtin: &str, count: &str) -> Self {
        match (builtin, if count.is_empty() { Ok(1) } else { count.parse() }) {
            ("return", _) => Self::Return,
            ("break", Ok(count @ 1..)) => Self::Break(count),
            (_, Ok(count @ 1..)) => Self::Continue(count),
            _ => Self::Anywhere,
        }
    }
}

/// A function that is being run.
pub struct FunctionCall {
    pub name: String,
    pub locals: Vec<String>,
    /// Used in the outermost call of a function that calls itself.
    pub recursion: Fixpoint,
}
