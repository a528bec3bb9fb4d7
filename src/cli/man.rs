//! `readignore man`, which packagers run.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

/// Write a man page for each command
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// Where to write them, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    destination: PathBuf,
}

pub fn run(Args { destination }: Args, program: clap::Command) -> anyhow::Result<ExitCode> {
    fs::create_dir_all(&destination)
        .and_then(|()| clap_mangen::generate_to(program, &destination))
        .with_context(|| format!("cannot write man pages to {}", destination.display()))?;
    Ok(ExitCode::SUCCESS)
}
