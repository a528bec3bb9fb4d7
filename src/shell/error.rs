//! Why a command could not be judged, and the limits that are set above real use.

/// Groups, conditionals, substitutions and shells inside one another.
pub const DEEPEST_NESTING: usize = 64;
/// Simple commands evaluated, counting each turn of a loop.
pub const MOST_STEPS: usize = 500_000;
/// Words and bytes that one command's expansions may give.
pub const MOST_WORDS: usize = 1_000_000;
pub const LONGEST_TEXT: usize = 32 << 20;
/// No system takes a path of this many bytes.
pub const LONGEST_PATH: usize = 4096;

pub const OUT_OF_PLACE: Error = Error::Syntax("a keyword or operator is out of place");

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the command is not valid shell syntax ({0}). Correct it and try again.")]
    Syntax(&'static str),
    #[error("the command nests more than {DEEPEST_NESTING} levels deep. Write it more simply.")]
    TooDeep,
    #[error("the command has too many {0} to judge. Split it, or put it in a script file.")]
    TooMany(&'static str),
    /// The [system](super::System) could not answer.
    #[error(transparent)]
    Lookup(Box<dyn std::error::Error + Send + Sync>),
}
