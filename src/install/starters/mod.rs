//! The policies that a project and a user start with.

mod additions;
mod draft;
mod migration;
mod texts;

pub use additions::pattern_for;
pub use draft::{DeliberateExceptions, Draft};
pub use texts::adoptable_files;
