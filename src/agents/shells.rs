//! Which shell an agent gives a command to. The guard must read it in that shell's language.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::actions::SYSTEM_SHELL;
use crate::guard::Dialect;
use crate::host::Account;
use crate::host::files::is_executable;

/// Where agents look for a shell that is not on `PATH`.
const USUAL_FOLDERS: [&str; 4] = ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"];

#[derive(Debug, Clone, Copy)]
pub enum Shell {
    Bash,
    Pwsh,
    /// PowerShell on Windows, and bash elsewhere.
    System,
    /// PowerShell on Windows, and the one in `SHELL` elsewhere.
    Login,
    /// PowerShell on Windows, and the account's elsewhere, whatever `SHELL` says.
    Account,
    /// What [`bash_or_zsh`] gives.
    BashOrZsh,
    /// PowerShell on Windows. Elsewhere zsh if there is one, whatever the user's own is.
    PreferablyZsh,
}

impl Shell {
    pub fn dialect(self) -> Dialect {
        match self {
            Self::Bash => Dialect::Posix,
            Self::Pwsh => Dialect::Windows,
            Self::System => SYSTEM_SHELL,
            Self::Login | Self::Account if cfg!(windows) => Dialect::Windows,
            Self::Login => dialect_if_installed(&login_shell()),
            Self::Account => dialect_if_installed(&account_shell()),
            Self::BashOrZsh if is_zsh(&bash_or_zsh()) => Dialect::Zsh,
            Self::BashOrZsh => Dialect::Posix,
            Self::PreferablyZsh if cfg!(unix) && Path::new("/bin/zsh").exists() => Dialect::Zsh,
            Self::PreferablyZsh => SYSTEM_SHELL,
        }
    }
}

fn login_shell() -> String {
    env::var("SHELL").unwrap_or_default()
}

/// Codex's shell. In place of one that it does not support, it runs zsh on macOS.
pub fn account_shell() -> String {
    let shell = Account::own().map_or_else(login_shell, |account| account.shell);
    let is_supported = |name| Path::new(&shell).ends_with(name);
    if cfg!(target_os = "macos") && !["zsh", "bash", "sh", "pwsh"].into_iter().any(is_supported) {
        return "/bin/zsh".to_owned();
    }
    shell
}

/// A setting may outlive the shell that it names, and agents then run bash.
fn dialect_if_installed(shell: &str) -> Dialect {
    match Dialect::of_shell(shell) {
        Dialect::Posix => Dialect::Posix,
        dialect if installed(Path::new(shell)).is_some() => dialect,
        _ => Dialect::Posix,
    }
}

/// The shell at this path, or else one of the same name.
pub fn installed(shell: &Path) -> Option<PathBuf> {
    if shell.is_absolute() && is_executable(shell) {
        return Some(shell.to_owned());
    }
    let (name, path) = (shell.file_name()?, env::var_os("PATH").unwrap_or_default());
    let folders = env::split_paths(&path).chain(USUAL_FOLDERS.map(PathBuf::from));
    let folders = folders.filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).find(|program| is_executable(program))
}

pub fn has_zsh() -> bool {
    installed(Path::new("zsh")).is_some() || Shell::Account.dialect() == Dialect::Zsh
}

/// Claude Code's shell: the one chosen for it, or the user's, if that is one of the two and can be
/// run. Otherwise zsh comes first, unless the user's was a bash.
pub fn bash_or_zsh() -> PathBuf {
    let mut chosen = ["CLAUDE_CODE_SHELL", "SHELL"].into_iter().filter_map(env::var_os);
    let found = || {
        let names = if login_shell().contains("bash") { ["bash", "zsh"] } else { ["zsh", "bash"] };
        names.into_iter().find_map(|name| installed(Path::new(name)))
    };
    chosen.find_map(usable_choice).or_else(found).unwrap_or_else(|| "bash".into())
}

/// Claude Code takes an absolute path or a bare name, and expands no `~`.
fn usable_choice(choice: OsString) -> Option<PathBuf> {
    if !["bash", "zsh"].iter().any(|name| choice.to_string_lossy().contains(name)) {
        return None;
    }
    let shell = PathBuf::from(choice);
    if shell.file_name() == Some(shell.as_os_str()) {
        return installed(&shell);
    }
    (shell.is_absolute() && is_executable(&shell)).then_some(shell)
}

/// The later word counts, since a folder's name may hold the other.
fn is_zsh(shell: &Path) -> bool {
    let path = shell.to_string_lossy();
    path.rfind("zsh") > path.rfind("bash")
}
