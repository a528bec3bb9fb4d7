//! Runs a program, and passes its output on through the mask. `exec` and the wrapper share this.

#[cfg(unix)]
mod freshness;
mod job;
#[cfg(unix)]
mod streams;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod unix;
#[cfg(not(unix))]
mod windows;

pub use job::{Error, Job, Secrets};
#[cfg(unix)]
pub use unix::{run, start};
#[cfg(not(unix))]
pub use windows::{run, start};
