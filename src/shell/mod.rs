//! Turns a command line into invocations of programs, without running it. It knows no policy, and
//! sees the machine only through [`System`] and [`Variables`].

pub mod arguments;
mod dialect;
pub mod error;
pub mod escapes;
mod evaluate;
pub mod glob;
pub mod invocation;
pub mod marks;
mod quoting;
mod rewrite;
pub mod state;
pub mod stream;
mod summary;
mod syntax;
pub mod system;

pub use arguments::{Arg, Form};
pub use dialect::Dialect;
pub use evaluate::evaluate;
pub use marks::has_marks as has_unknown_parts;
pub use quoting::{join, powershell_quote, quote};
pub use rewrite::{Edits, Sources, Span};
pub use state::{ShellState, Variables};
pub use summary::{SimpleCommand, Summary};
pub use system::System;
