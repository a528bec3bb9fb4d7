//! Kernel enforcement: runs a command so that no process below it can open a protected file.
//!
//! `rules` says what a path needs, and `survey` turns the files that exist into a plan.
//! `linux` applies the plan as mounts and keeps it current; `seatbelt` writes a macOS profile.

#[cfg(unix)]
mod backlog;
#[cfg(unix)]
mod daemons;
#[cfg(unix)]
mod environment;
mod error;
#[cfg(unix)]
mod hard_links;
#[cfg(unix)]
mod hook_files;
#[cfg(unix)]
mod large_folders;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(unix)]
mod plan;
#[cfg(unix)]
mod regions;
mod request;
#[cfg(unix)]
mod rules;
#[cfg(unix)]
pub mod seatbelt;
#[cfg(unix)]
mod survey;

use std::convert::Infallible;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::ExitCode;

pub use error::Error;
pub use request::{HELPER_ARGUMENT, MARKER_VARIABLE, Request};

use crate::policy::Policy;
use crate::secrets::edit::Edit;

/// Runs the command in a sandbox, and ends this process in the way that the command ends.
///
/// It forks, so the process must have one thread. The policy's working folder must be the
/// process's.
pub fn run(policy: Policy, request: &Request) -> Result<Infallible, Error> {
    #[cfg(target_os = "linux")]
    return linux::run(policy, request);
    #[cfg(target_os = "macos")]
    return seatbelt::run(&policy, request);
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    {
        let _ = (policy, request);
        Err(Error::Unavailable {
            cause: "it is built for Linux and macOS only".to_owned(),
            cure: "On Windows, run the agent and readignore inside WSL 2.",
        })
    }
}

/// Acts as a shim or as process 1, by the arguments after [`HELPER_ARGUMENT`].
pub fn helper(arguments: &[OsString]) -> ExitCode {
    #[cfg(target_os = "linux")]
    return linux::helper(arguments).into();
    #[cfg(not(target_os = "linux"))]
    {
        let _ = arguments;
        ExitCode::FAILURE
    }
}

/// Changes the real file beneath a twin, and says whether it has changed. None if it is no twin.
pub fn set_outside(file: &Path, edit: &Edit) -> io::Result<Option<bool>> {
    #[cfg(target_os = "linux")]
    return linux::errands::set(file, edit);
    #[cfg(not(target_os = "linux"))]
    {
        let _ = (file, edit);
        Ok(None)
    }
}

/// Has `peek` run outside the sandbox. None if this process is to read the file itself.
pub fn peek_outside(file: &Path, json: bool) -> io::Result<Option<ExitCode>> {
    #[cfg(target_os = "linux")]
    return Ok(linux::errands::peek(file, json)?.map(ExitCode::from));
    #[cfg(not(target_os = "linux"))]
    {
        let _ = (file, json);
        Ok(None)
    }
}
