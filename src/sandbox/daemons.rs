//! Keeps Codex from its shared daemon. Its terminal interface attaches to one that is running,
//! which would run the tools outside the sandbox, and no variable switches that off.

use std::path::{Path, PathBuf};

use super::Request;

/// Unlike `--no-daemon`, this is accepted by every version, and more than once.
const START_NO_DAEMON: [&str; 2] = ["-c", "features.daemon_auto_start=false"];
const SOCKET_FOLDERS: [&str; 2] = ["app-server-control", "app-server-daemon"];

fn is_codex(request: &Request) -> bool {
    request.agent().is_some_and(|agent| agent.id == "codex")
}

/// What goes in front of the user's own arguments.
pub fn arguments(request: &Request) -> &'static [&'static str] {
    if is_codex(request) { &START_NO_DAEMON } else { &[] }
}

/// The folders through which a daemon is found or started, if Codex is in use.
pub fn folders(request: &Request, home: &Path) -> Vec<PathBuf> {
    let moved = std::env::var_os("CODEX_HOME").filter(|folder| !folder.is_empty());
    let codex_home = moved.map_or_else(|| home.join(".codex"), PathBuf::from);
    let is_in_use = is_codex(request) || codex_home.is_dir();
    SOCKET_FOLDERS.iter().filter(|_| is_in_use).map(|name| codex_home.join(name)).collect()
}
