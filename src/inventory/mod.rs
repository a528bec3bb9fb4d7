//! The index of a project's protected files, links and policy files.

mod listing;
mod queries;

pub use listing::{Listing, Protected};
pub use queries::Inventory;
