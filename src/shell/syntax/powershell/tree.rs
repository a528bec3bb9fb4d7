//! The parts of a PowerShell script. Names are in lower case.

use std::rc::Rc;

use crate::shell::rewrite::Span;

pub type Block = Rc<[Statement]>;

pub enum Statement {
    Pipeline(Vec<Stage>),
    /// With `appends`, it is `+=`.
    Assignment {
        target: Expression,
        value: Box<Statement>,
        appends: bool,
    },
    /// Each condition and its body. `else` has no condition.
    If(Vec<(Option<Block>, Block)>),
    Foreach {
        variable: String,
        source: Block,
        body: Block,
        /// As in [`Stage`].
        sets_environment: bool,
    },
    /// `while`, `for` or `do`, with its condition.
    Loop(Block),
    /// A number that is not worked out.
    Count,
    /// A part that may be skipped: of a `switch` or a `try`, or after `&&` or `||`. A `switch` has
    /// its `subject` in `$_`.
    Perhaps {
        subject: Option<Block>,
        body: Block,
    },
    Function {
        name: String,
        body: Block,
    },
    /// `param(...)`, with the defaults.
    Parameters(Vec<(String, Option<Expression>)>),
}

/// One element of a pipeline.
pub struct Stage {
    /// A command's name, or the whole of an expression.
    pub head: Expression,
    /// `None` for an expression.
    pub arguments: Option<Vec<Argument>>,
    pub redirections: Vec<(Redirection, Expression)>,
    /// The places of the head and of each argument. None if the text cannot be edited.
    pub words: Vec<Span>,
    /// Whether its code sets environment variables whose names it works out.
    pub sets_environment: bool,
}

impl Stage {
    pub fn of(head: Expression, arguments: Option<Vec<Argument>>) -> Self {
        let (redirections, words) = Default::default();
        Self { head, arguments, redirections, words, sets_environment: false }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Redirection {
    Read,
    Write,
    Append,
    /// Of errors or another stream.
    Other,
}

pub enum Argument {
    /// As typed, without its dash, and with the value after a colon.
    Parameter(String, Option<Expression>),
    Value(Expression),
    /// `@name`.
    Splat(String),
}

pub enum Expression {
    Quoted(String),
    Bare(String),
    Variable(String),
    /// Parts that make one string.
    Joined(Vec<Expression>),
    List(Vec<Expression>),
    /// `(...)`, `$(...)` and `@(...)`.
    Group(Block),
    Script(Block),
    Table(Vec<(String, Statement)>),
    Type(String),
    Not(Box<Expression>),
    Accessed(Box<Expression>, Vec<Accessor>),
    /// Operators of one precedence, each with its right side.
    Operated(Box<Expression>, Vec<(String, Expression)>),
}

pub enum Accessor {
    Property(String),
    Method(String, Vec<Expression>),
    Index(Expression),
}
