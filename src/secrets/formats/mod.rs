//! Reads the formats that secrets are kept in into one kind of tree.

mod assignments;
pub mod commands;
mod document;
pub mod dotenv;
mod lexer;
mod loaders;
pub mod loose;
mod parse;
pub mod pem;
mod plain;
mod structured;
pub(super) mod syntax;

pub use document::{Content, Document, Extent, Flaw, Format, Node, Scalar};
pub use lexer::strings_and_comments;
