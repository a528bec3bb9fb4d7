//! `readignore peek`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use super::output::print_json;
use crate::host::Places;
use crate::policy::Policy;
use crate::secrets::peek;

/// Show a protected file's keys and plain settings, without its secrets or comments
#[derive(clap::Args)]
pub struct Args {
    /// A dotenv, JSON, YAML, TOML, INI, .netrc, PEM, .tfvars, PHP or Python settings file
    file: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let Some(status) = crate::sandbox::peek_outside(&args.file, args.json)? {
        return Ok(status);
    }
    let policy = Policy::open(&std::env::current_dir()?, &Places::from_environment())?;
    let outline = peek(&policy, &args.file)?;
    if args.json {
        print_json(&outline)?;
    } else {
        std::io::stdout().write_all(outline.render(&args.file.to_string_lossy()).as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}
