//! What `check` and `doctor` look for.

mod exposure;
mod finding;
mod hazards;
mod hook_command;
mod lint;
mod openings;
mod probe;
mod registration;

pub use exposure::{exposure, gaps_in_the_mask};
pub use finding::{Finding, Severity};
pub use lint::{ProjectTree, lint};
pub use openings::sandbox_openings;
pub use probe::Laboratory;
pub use registration::{AgentHealth, ScopeHealth, examine, registration_findings};
