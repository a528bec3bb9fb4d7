//! `readignore init`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::ensure;

use super::install::policies;
use crate::agents::plan::{Scope, Target};
use crate::install::contents::Holdings;
use crate::install::starters::{self, Draft};
use crate::install::target;
use crate::policy::Protection;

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
    // A broken policy is a reason to force a new one, which then goes by names alone.
    let mut contents = match policies::contents(&here) {
        Err(_) if args.force => Holdings::default(),
        contents => contents?,
    };
    if exists {
        // What the old policy protects will be open unless the new one lists it.
        contents.files.iter_mut().for_each(|file| file.protection = Protection::default());
    }
    let draft = Draft::afresh(&here, &contents)?;
    draft.changes(&here)?.commit()?;

    let mut out = std::io::stdout();
    match starters::adoptable_files(&here.root, &here.places.home).as_slice() {
        [] => writeln!(out, "Wrote .readignore.")?,
        adopted => writeln!(out, "Wrote .readignore, which includes {}.", adopted.join(", "))?,
    }
    policies::print_advice(&mut out, &draft, &here)?;
    writeln!(
        out,
        "`readignore ls` shows what it protects, and `readignore setup` makes agents obey it."
    )?;
    Ok(ExitCode::SUCCESS)
}
