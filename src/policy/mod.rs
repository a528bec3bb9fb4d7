//! Files to rules, and paths to verdicts.

mod places;
mod text;

pub use places::Places;
pub use text::{decode_text, printable, read_text};
