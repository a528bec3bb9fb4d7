//! Works out what a command line would touch, without running it.

mod quoting;

pub use quoting::{join, quote};
