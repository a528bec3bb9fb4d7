//! PowerShell's text to a tree. An agent on Windows may run cmd instead, so the parser also takes
//! cmd's `%NAME%`, `^`, `&` and `<`.

mod arguments;
mod cursor;
mod expressions;
mod statements;
pub mod tree;

use self::cursor::Cursor;
use crate::shell::error::Result;

pub fn parse(text: &str) -> Result<tree::Block> {
    Cursor::new(text).block(None)
}
