//! What the environment says about the user and the programs at hand.

use std::env;
use std::path::PathBuf;

/// `HOME`, or else this user's line in `/etc/passwd`. The C library would ask the name service,
/// whose modules crash a static binary.
#[cfg(target_os = "linux")]
pub fn home_folder() -> Option<PathBuf> {
    if let Some(home) = env::var_os("HOME").filter(|home| !home.is_empty()) {
        return Some(home.into());
    }
    let user = rustix::process::getuid().as_raw().to_string();
    let accounts = super::text::read_text("/etc/passwd".as_ref()).ok()?;
    accounts.lines().find_map(|account| match account.split(':').collect::<Vec<_>>()[..] {
        [_, _, id, _, _, home, ..] if id == user && home.starts_with('/') => Some(home.into()),
        _ => None,
    })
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
