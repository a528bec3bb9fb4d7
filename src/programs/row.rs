//! The shape of a row in the table of programs.

use super::call::Call;
use super::context::Context;
use super::roles::Role;
use crate::shell::error::Result;

/// What a program prints, in case that is then used as file names or commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prints {
    Unknown,
    Nothing,
    /// Its files or its input, or some of their lines.
    Input,
}

pub type Handler = fn(&mut Context, &Call) -> Result<()>;

/// Lists of names and options are separated by spaces. A subcommand is named `docker:cp`.
#[derive(Clone, Copy)]
pub struct Program {
    pub names: &'static str,
    /// The first operands' roles. The last one holds for all that follow.
    pub operands: &'static [Role],
    /// Options that take a value.
    pub options: &'static [(Role, &'static str)],
    /// The first of these whose options are given replaces the last role of `operands`.
    pub modes: &'static [(Role, &'static str)],
    /// Options that stand in for the first operand, as `-e` does for sed's script.
    pub instead_of_first: &'static str,
    pub attached: &'static str,
    pub paired: &'static str,
    /// After this many operands comes a command that the program runs.
    pub runs_after: Option<usize>,
    pub has_subcommands: bool,
    pub stops_at_operand: bool,
    pub prints: Prints,
    /// For what the other fields cannot say. It prints for itself.
    pub handler: Option<Handler>,
}

pub const fn row(names: &'static str, operands: &'static [Role]) -> Program {
    Program {
        names,
        operands,
        options: &[],
        modes: &[],
        instead_of_first: "",
        attached: "",
        paired: "",
        runs_after: None,
        has_subcommands: false,
        stops_at_operand: false,
        prints: Prints::Unknown,
        handler: None,
    }
}

/// A program whose operands a function deals with.
pub const fn special(names: &'static str, handler: Handler) -> Program {
    Program { handler: Some(handler), ..row(names, &[Role::Text]) }
}

/// A program that runs the command which follows `operands` operands of its own.
pub const fn wrapper(names: &'static str, operands: usize) -> Program {
    Program { runs_after: Some(operands), ..row(names, &[Role::Text]).in_order() }
}

impl Program {
    pub const fn options(self, options: &'static [(Role, &'static str)]) -> Self {
        Self { options, ..self }
    }

    pub const fn modes(self, modes: &'static [(Role, &'static str)]) -> Self {
        Self { modes, ..self }
    }

    pub const fn instead_of_first(self, options: &'static str) -> Self {
        Self { instead_of_first: options, ..self }
    }

    pub const fn attached(self, attached: &'static str) -> Self {
        Self { attached, ..self }
    }

    pub const fn paired(self, paired: &'static str) -> Self {
        Self { paired, ..self }
    }

    pub const fn subcommands(self) -> Self {
        Self { has_subcommands: true, ..self.in_order() }
    }

    /// Its options end at the first operand.
    pub const fn in_order(self) -> Self {
        Self { stops_at_operand: true, ..self }
    }

    pub const fn prints(self, prints: Prints) -> Self {
        Self { prints, ..self }
    }

    /// Runs a function as well as applying the roles.
    pub const fn then(self, handler: Handler) -> Self {
        Self { handler: Some(handler), ..self }
    }
}

/// A program that is not in the table.
pub const UNKNOWN: Program = row("", &[Role::Named, Role::Word])
    .options(&[(Role::EnvFile, "--env-file --envfile --dotenv"), (Role::Text, PROSE)]);

/// Options that nearly every program uses for text or for patterns to leave out.
pub const PROSE: &str = "--message --title --body --description --comment --text --subject --grep --exclude --ignore \
    --ignore-pattern --ignore-glob --exclude-dir --skip --omit";
