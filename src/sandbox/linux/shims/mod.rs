//! Small scripts that are mounted over some programs, and look at a command before it runs.
//!
//! They prevent accidents, and no protection rests on them. A mount holds where a folder on `PATH`
//! would not: in login shells, and for absolute paths.

mod git;
mod git_changes;
mod git_settling;
mod git_staging;
mod lasting;
pub mod listed;
pub mod mounting;
mod script;

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use self::script::Shim;
use super::errands;
use super::messages::Errand;
use crate::host::printable;

/// Acts as the shim at `script`. Returns only if it does not become the real program.
pub fn run(script: &Path, arguments: &[OsString]) -> u8 {
    let start = || {
        let shim = Shim::read(script)?;
        let words = [&[shim.name.clone().into()], arguments].concat();
        if shim.run_outside.iter().any(|pattern| listed::matches(pattern, &words)) {
            let folder = std::env::current_dir()?.into();
            return errands::with_streams(&Errand::Run { folder, words });
        }
        let mut command = Command::new(&shim.real);
        // Git acts as `git-upload-pack` if it is called by that name.
        command.arg0(script).args(arguments);
        match shim.name.as_str() {
            "git" if script.ends_with("git") => git::prepare(arguments, &mut command)?,
            name => lasting::check(name, arguments, &mut command)?,
        }
        Err(command.exec())
    };
    start().unwrap_or_else(|error: io::Error| {
        eprintln!("readignore: {}", printable(&error.to_string()));
        1
    })
}
