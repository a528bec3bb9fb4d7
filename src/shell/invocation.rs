//! One run of a program: what it is given, where its output ends up, and what it does in turn.

use std::path::PathBuf;
use std::rc::Rc;

use super::arguments::Arg;
use super::dialect::Dialect;
use super::state::ShellState;
use super::stream::{Input, Stream};

#[derive(Clone)]
pub struct Invocation {
    /// The program's name, then its arguments.
    pub args: Vec<Arg>,
    /// The working folder and the variables.
    pub state: ShellState,
    /// `None` is a terminal or nothing.
    pub input: Option<Input>,
    pub output: Destination,
    /// Whether the same words run again with other values, so that they cannot be replaced.
    pub is_repeated: bool,
}

/// Where standard output goes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Destination {
    /// The tool's result: the command's own standard output or error, or its terminal.
    #[default]
    Model,
    File,
    /// `/dev/null`.
    Nowhere,
    /// A substitution in an assignment.
    Variable,
    /// A substitution in a command's words or in a heredoc.
    Argument,
    /// A substitution whose `NAME=value` words become variables, as in `export $(...)`,
    /// `env $(...) program`, `eval "$(...)"` and `source <(...)`.
    Environment,
    /// The input of a program that keeps it as a secret, as `gh secret set` does.
    SecretStore,
    Pipe(Rc<Pipe>),
}

/// The next stage of a pipeline.
#[derive(Debug, PartialEq, Eq)]
pub struct Pipe {
    /// Its program as typed. `None` for a group or a loop.
    pub program: Option<String>,
    /// Where that stage's output goes.
    pub then: Destination,
}

impl Destination {
    pub fn pipe(program: Option<String>, then: Self) -> Self {
        Self::Pipe(Rc::new(Pipe { program, then }))
    }

    /// The programs that the output passes through, in order.
    pub fn stages(&self) -> impl Iterator<Item = Option<&str>> {
        self.hops().filter_map(|hop| match hop {
            Self::Pipe(pipe) => Some(pipe.program.as_deref()),
            _ => None,
        })
    }

    /// Where the last of those stages prints.
    pub fn end(&self) -> &Self {
        self.hops().last().unwrap_or(self)
    }

    fn hops(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |hop| match hop {
            Self::Pipe(pipe) => Some(&pipe.then),
            _ => None,
        })
    }
}

/// One thing that a program does which concerns the shell.
pub enum Step {
    Print(Stream),
    /// It passes a secret file's entries on to [`Destination::Environment`].
    Load(PathBuf),
    /// Its status is sure to be 0.
    Succeed,
    /// It runs another program, as `timeout` and `xargs` do.
    Run(Invocation),
    /// It is the same as another command, as with a git alias. That one is not listed again.
    Become(Invocation),
    /// It starts a shell. The invocation's arguments are `$0` and on.
    Interpret(Code, Invocation),
}

/// Text for a new shell.
pub struct Code {
    pub text: Arg,
    pub dialect: Dialect,
    /// False for text that only looks as if it were run, and so may be no command at all.
    pub must_parse: bool,
}
