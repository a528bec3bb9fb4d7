//! What is kept of calls: the log, and the refusals that the user may overrule.

pub mod consent;
mod line_file;
mod log_file;
mod summary;

pub use line_file::{may_grow_to, open_private};
pub use log_file::{Line, MOST_BYTES, Outcome, ROTATION_BYTES, Record, path, read, record};
