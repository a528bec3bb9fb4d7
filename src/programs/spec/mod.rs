//! What each program does with its options and operands, as data, and the parser that reads a
//! command by it.

pub mod handler;
pub mod index;
pub mod meaning;
pub mod option;
pub mod parse;
pub mod program;
pub mod role;
pub mod table;
