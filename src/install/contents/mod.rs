//! Finds secrets by what files hold, for `setup` to list and for `doctor` to name.

mod advice;
mod holdings;
mod walk;

pub use advice::{Placement, advise};
pub use holdings::{Examined, HeldSecret, Holding, Holdings};
pub use walk::Versioning;
