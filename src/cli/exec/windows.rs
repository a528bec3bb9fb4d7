//! Pipes and exit statuses on Windows, where the console itself delivers Ctrl-C to the program.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, PipeReader};
use std::os::windows::io::AsHandle;
use std::path::PathBuf;
use std::process::{Child, ExitCode, ExitStatus};
use std::time::Duration;

pub use std::io::pipe;

use super::relay::Wake;

/// Finds `npm.cmd` for `npm`, as a shell would.
pub fn program(name: &OsStr) -> PathBuf {
    which::which(name).unwrap_or_else(|_| name.into())
}

pub fn duplicate(stream: &impl AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

pub fn streams_are_joined() -> bool {
    false
}

/// An anonymous pipe cannot be waited on with a time limit, so every limit is up at once.
pub fn wait(
    _pipe: &PipeReader,
    _running: Option<&PipeReader>,
    timeout: Option<Duration>,
) -> io::Result<Wake> {
    Ok(if timeout.is_some() { Wake::Timeout } else { Wake::Input })
}

pub struct Signals;

impl Signals {
    pub fn catch() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn forward_until_exit(self, child: &mut Child) -> io::Result<ExitStatus> {
        child.wait()
    }
}

/// Statuses have 32 bits here, which `ExitCode` cannot carry.
pub fn exit_like(status: ExitStatus) -> ExitCode {
    std::process::exit(status.code().unwrap_or(1))
}
