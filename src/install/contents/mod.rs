//! Finds secrets by what files hold, for `setup` to list and for `doctor` to name.

mod holdings;
mod placement;
mod walk;

pub use holdings::{Examined, HeldSecret, Holding, Holdings};
pub use placement::{Placement, advise};
pub use walk::Versioning;
