//! `readignore index`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::output::Progress;
use crate::host::paths::normalize;
use crate::host::{Places, background, printable};
use crate::inventory::Inventory;
use crate::policy::{Policy, Work};

/// Bring the index of protected files up to date. Calls do this by themselves
#[derive(clap::Args)]
pub struct Args {
    /// Also index the projects around these paths
    paths: Vec<PathBuf>,
    /// Finish what a call in this folder has left
    #[arg(long, hide = true, requires = "agent_folder")]
    background_for: Option<PathBuf>,
    #[arg(long, hide = true)]
    agent_folder: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if let (Some(cwd), Some(folder)) = (args.background_for, args.agent_folder) {
        background::step_aside();
        let policy = Policy::open(&cwd, &Places::from_environment())?;
        let policy = policy.during(Work { folder, started: None });
        Inventory::new(&policy).complete_with(&args.paths, &mut |_| ());
        return Ok(ExitCode::SUCCESS);
    }
    let policy = Policy::here()?;
    let named: Vec<_> = args.paths.iter().map(|path| normalize(&policy.cwd().join(path))).collect();
    let mut progress = Progress::new("Looking");
    let listing = Inventory::new(&policy).complete_with(&named, &mut |_| progress.tick());
    drop(progress);
    for unjudged in &listing.unjudged {
        eprintln!("readignore: {}", printable(&unjudged.error.to_string()));
    }
    println!("Files whose secrets are masked: {}", listing.protected.len());
    Ok(ExitCode::SUCCESS)
}
