//! What the environment says about the user and the programs at hand.

use std::env;
use std::path::PathBuf;

/// `HOME`, or else the account's.
#[cfg(target_os = "linux")]
pub fn home_folder() -> Option<PathBuf> {
    if let Some(home) = env::var_os("HOME").filter(|home| !home.is_empty()) {
        return Some(home.into());
    }
    let home = super::accounts::Account::own()?.home;
    home.starts_with('/').then(|| home.into())
}

#[cfg(not(target_os = "linux"))]
pub fn home_folder() -> Option<PathBuf> {
    env::home_dir()
}

/// Each program of this name on `PATH`, in order.
pub fn programs_named(name: &str) -> Vec<PathBuf> {
    let Some(path) = env::var_os("PATH") else { return Vec::new() };
    // `which` would expand a `~` through the name service.
    let folders = env::split_paths(&path).filter_map(|folder| match folder.strip_prefix("~") {
        Ok(rest) => Some(home_folder()?.join(rest)),
        Err(_) => Some(folder),
    });
    let found = which::which_in_global(name, env::join_paths(folders).ok());
    found.into_iter().flatten().collect()
}
