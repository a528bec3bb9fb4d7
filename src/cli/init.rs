//! `readignore init`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::ensure;

use crate::agents::plan::{Scope, Target};
use crate::install::{starter, target};

/// Write a starter .readignore in this folder
#[derive(clap::Args)]
pub struct Args {
    /// Replace an existing .readignore
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let here = Target { root: std::env::current_dir()?, ..target::locate(Scope::Project)? };
    let exists = here.root.join(".readignore").symlink_metadata().is_ok();
    ensure!(
        args.force || !exists,
        ".readignore exists already. Edit it, or replace it with --force"
    );
    starter::write_project_policy(&here)?.commit()?;

    let mut out = std::io::stdout();
    match starter::adoptable_files(&here.root, &here.places.home).as_slice() {
        [] => writeln!(out, "Wrote .readignore.")?,
        adopted => writeln!(out, "Wrote .readignore, which includes {}.", adopted.join(", "))?,
    }
    writeln!(
        out,
        "`readignore ls` shows what it protects, and `readignore setup` makes your agents obey it."
    )?;
    Ok(ExitCode::SUCCESS)
}
