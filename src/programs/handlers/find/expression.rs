//! What a `find` command asks for.

use std::path::Path;

use crate::host::files::Kind;
use crate::programs::spec::role::Role;
use crate::shell::Arg;

/// Gives `None` where it may go either way.
pub type Predicate = Box<dyn Fn(&Visited) -> Option<bool>>;

pub struct Query {
    pub roots: Vec<Arg>,
    pub expression: FindExpression,
    pub actions: Vec<FindAction>,
    /// The files that `-fprint` and its kin open.
    pub files: Vec<(Arg, Role)>,
    pub shallowest: usize,
    pub deepest: Option<usize>,
    pub follows_links: bool,
    pub has_extended_syntax: bool,
    /// The position of the first argument that is neither a root nor a leading option.
    pub first_test: usize,
}

pub enum FindExpression {
    All(Vec<FindExpression>),
    Any(Vec<FindExpression>),
    Not(Box<FindExpression>),
    Test(Predicate),
    Prune,
    /// The position in [`Query::actions`].
    Take(usize),
}

pub enum FindAction {
    Print { ends_in_nul: bool },
    Delete,
    Run { command: Vec<Arg>, in_batch: bool, in_its_folder: bool },
}

#[derive(Clone, Copy)]
pub struct Visited<'a> {
    /// As find prints it.
    pub spelled: &'a str,
    pub path: &'a Path,
    pub kind: Kind,
}
