//! A scratch home folder with a project in it, and the binary to run there.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_readignore");

pub struct Scratch {
    _folder: tempfile::TempDir,
    pub home: PathBuf,
    /// The project: `app` in the home folder.
    pub root: PathBuf,
}

#[derive(Debug)]
pub struct Ran {
    /// -1 after a signal.
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("scratch").tempdir().unwrap();
        let home = dunce::canonicalize(folder.path()).unwrap().join("home");
        let root = home.join("app");
        fs::create_dir_all(&root).unwrap();
        Self { _folder: folder, home, root }
    }

    /// A project holding these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self::new();
        for (path, text) in files {
            scratch.write(path, text);
        }
        scratch
    }

    /// Writes a file, by a path relative to the project.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// A program in the project, with the binary on its `PATH` and nothing of the real home folder.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = std::env::var_os("PATH").unwrap();
        let ours = Path::new(BINARY).parent().unwrap().to_owned();
        // A version manager's shims need the real home folder.
        let others = std::env::split_paths(&inherited).filter(|folder| !folder.ends_with("shims"));
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear();
        command.env("PATH", std::env::join_paths([ours].into_iter().chain(others)).unwrap());
        command.env("HOME", &self.home).env("USERPROFILE", &self.home).env("LANG", "C.UTF-8");
        if cfg!(windows) {
            let inherit = |name| Some((name, std::env::var_os(name)?));
            command.envs(["SystemRoot", "PATHEXT"].into_iter().filter_map(inherit));
            // Or else Git Bash's `ln -s` copies.
            command.env("MSYS", "winsymlinks:nativestrict");
        }
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "dev")
                .env(format!("GIT_{role}_EMAIL"), "dev@example.com");
        }
        command
    }

    pub fn readignore(&self, arguments: &[&str]) -> Ran {
        self.readignore_with_input(arguments, "")
    }

    pub fn readignore_with_input(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
        run(self.command(BINARY).args(arguments), input)
    }

    pub fn bash(&self, script: &str) -> Ran {
        run(self.command("bash").args(["-c", script]), "")
    }

    /// Runs a script that must succeed.
    pub fn prepare(&self, script: &str) {
        let ran = self.bash(script);
        assert_eq!(ran.status, 0, "{script}: {ran:?}");
    }
}

/// Runs a command to its end with this standard input.
pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    Ran {
        status: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

pub fn is_wine() -> bool {
    cfg!(windows) && std::env::var_os("WINEPREFIX").is_some()
}
