//! Finds secrets by what files hold, for `setup` to list and for `doctor` to name.

mod advice;
mod holdings;
mod walk;

pub use advice::{Advice, advise};
pub use holdings::{Body, Contents, Examined, HeldSecret};
pub use walk::Versioning;
