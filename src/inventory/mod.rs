//! The index of a project's protected files, links and policy files. docs/inventory.md describes
//! what a call checks, and what it leaves to the background.

mod area;
mod budget;
mod contents;
mod data_files;
mod format;
mod gathering;
mod listing;
mod other_names;
mod pass;
mod queries;
mod scopes;
mod stamps;
mod store;
mod survey;
mod tree;

pub use listing::{Listing, Protected};
pub use queries::Inventory;
pub use scopes::Scopes;
