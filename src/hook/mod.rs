//! One call from payload to reply: deadline, judging, masking and log. Also the mask on a
//! running command's output, for the shell wrapper and `exec`.

mod calls;
mod context;
mod engine;
mod exec;
mod masking;
mod outputs;
mod relay;
mod repeats;
mod serve;
#[cfg(unix)]
mod server_errors;
mod shared_pass;
mod stopped;
mod untracking;
mod wrapper;

pub use exec::{Exec, ExecError};
pub use serve::{answer, fail, serve, serve_lines};
pub use wrapper::{take_over, wrap};
