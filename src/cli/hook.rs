//! `readignore hook`.

use std::ffi::OsString;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {}

/// Answers a hook call before clap is built; `None` if the arguments are for another command.
pub fn intercept(_arguments: &[OsString]) -> Option<ExitCode> {
    None
}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this command is not built yet")
}
