//! PowerShell's text to a tree. An agent on Windows may run cmd instead, so the parser also takes
//! cmd's `%NAME%`, `&` and `<`.

mod arguments;
mod cmd;
mod cursor;
mod expressions;
mod statements;
pub mod tree;

use self::cursor::Cursor;
use crate::shell::error::Result;

/// `source` is the text's number among those that can be edited.
pub fn parse(text: &str, source: Option<usize>) -> Result<tree::Block> {
    Cursor::new(text, source).block(None)
}

pub fn parse_cmd(text: &str) -> Result<tree::Block> {
    Cursor::new(text, None).cmd_block(cmd::Level::Top)
}
