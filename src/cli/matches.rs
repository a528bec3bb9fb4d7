//! `readignore match`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::inventory::Inventory;
use crate::policy::{Operation, Policy, Verdict};

/// Exit 1 if the agent may not read a path, and 0 if it may
#[derive(clap::Args)]
pub struct Args {
    /// A trailing slash marks a folder
    path: OsString,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    // The Go tool allows every path where there is no policy.
    let policy = Policy::here()?.without_starter();
    // The Go tool reads backslashes as separators on every system.
    let spellings =
        [PathBuf::from(&args.path), args.path.to_string_lossy().replace('\\', "/").into()];
    for path in spellings.iter().filter(|path| !path.as_os_str().is_empty()) {
        if Inventory::new(&policy).judge(path, Operation::Read)? != Verdict::Allowed {
            anyhow::bail!("denied by .readignore");
        }
    }
    Ok(ExitCode::SUCCESS)
}
