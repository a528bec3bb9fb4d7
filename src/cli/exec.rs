//! `readignore exec`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::hook::Exec;
use crate::host::printable;

/// Give a program the variables of a dotenv file, and mask secrets in its output
#[derive(clap::Args)]
pub struct Args {
    /// A file of NAME=value lines; repeat it for several, and the last wins [default: .env, if any]
    #[arg(long, value_name = "FILE")]
    env_file: Vec<PathBuf>,
    /// Give the program this one value as its input, and no variables
    #[arg(long, value_name = "KEY")]
    stdin: Option<String>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Args { env_file: env_files, stdin: stdin_key, command: mut arguments } = args;
    let program = arguments.remove(0);
    Ok(Exec { env_files, stdin_key, program, arguments }.run().unwrap_or_else(|error| {
        eprintln!("readignore: {}", printable(&error.to_string()));
        error.status().into()
    }))
}
