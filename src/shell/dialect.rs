//! The languages that commands are written in.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Bash, and the shells that it contains: sh, dash and ksh.
    #[default]
    Posix,
    Zsh,
    /// PowerShell, and the plain forms of cmd, for an agent that may run either.
    Windows,
    Cmd,
}

impl Dialect {
    /// The dialect of a shell, given its path or name, as `$SHELL` holds it. Agents run bash in
    /// place of a shell that they do not support, such as fish.
    pub fn of_shell(shell: &str) -> Self {
        let name = shell.rsplit(['/', '\\']).next().unwrap_or(shell).to_ascii_lowercase();
        match name.trim_start_matches('-').split(['-', '.']).next() {
            Some("zsh" | "zsh5") => Self::Zsh,
            Some("pwsh" | "powershell") => Self::Windows,
            Some("cmd") => Self::Cmd,
            _ => Self::Posix,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_is_known_by_its_file_name() {
        for (shell, dialect) in [
            ("/usr/bin/zsh", Dialect::Zsh),
            ("/opt/bin/zsh-5.9", Dialect::Zsh),
            ("/opt/zsh/bin/bash", Dialect::Posix),
            ("", Dialect::Posix),
            (r"C:\Windows\System32\CMD.EXE", Dialect::Cmd),
        ] {
            assert_eq!(Dialect::of_shell(shell), dialect, "{shell}");
        }
    }
}
