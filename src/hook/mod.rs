//! One call from payload to reply: deadline, judging, masking and log.

mod engine;
mod masking;
mod repeats;
mod serve;
mod stopped;

pub use serve::{answer, fail, serve, serve_lines};
