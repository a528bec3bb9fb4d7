//! Where zsh differs from bash once its text is parsed.

mod builtins;
mod flags;
mod globbing;
mod modifiers;
mod parameters;
pub mod patterns;
mod reading;
mod words;

pub use words::Quoting;
