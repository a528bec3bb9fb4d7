//! Asks git questions without running anything that a repository has set up.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Tried before `PATH`, which a project's agent settings can change.
const SYSTEM_GITS: [&str; 4] =
    ["/opt/homebrew/bin/git", "/usr/local/bin/git", "/usr/bin/git", "/bin/git"];

const QUIET_SETTINGS: [&str; 7] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "color.ui=false",
    "log.showSignature=false",
    "diff.autoRefreshIndex=false",
    "protocol.allow=never",
];

/// Git in `folder`, with hooks, the file-system monitor, the pager and the network off, and with
/// none of the caller's `GIT_` variables.
pub fn git(folder: &Path) -> Command {
    let mut command = Command::new(
        SYSTEM_GITS.into_iter().find(|path| Path::new(path).exists()).unwrap_or("git"),
    );
    for (name, _) in env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_"))
    {
        command.env_remove(name);
    }
    command.arg("--no-pager").arg("-C").arg(folder);
    command.args(QUIET_SETTINGS.into_iter().flat_map(|setting| ["-c", setting]));
    command.envs([
        ("GIT_OPTIONAL_LOCKS", "0"),
        ("GIT_NO_LAZY_FETCH", "1"),
        ("GIT_TERMINAL_PROMPT", "0"),
        ("LC_ALL", "C"),
    ]);
    command.stdin(Stdio::null());
    command
}

/// The nearest folder at or above this one that holds a `.git`.
pub fn git_root(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned)
}
