//! Reads the formats that secrets are kept in into one kind of tree.

mod document;
pub mod dotenv;
pub mod loose;
mod parse;
pub mod pem;
mod plain;
mod structured;
pub(super) mod syntax;

pub use document::{Content, Document, Extent, Flaw, Format, Node, Scalar};
