//! Asks git questions without running anything that a repository has set up.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};

use super::files;
use super::paths::normalize;

/// Tried before `PATH`, which a project's agent settings can change.
const SYSTEM_GITS: [&str; 4] =
    ["/opt/homebrew/bin/git", "/usr/local/bin/git", "/usr/bin/git", "/bin/git"];

/// With all that could run a program switched off, another owner's repository is safe to ask.
const QUIET_SETTINGS: [&str; 10] = [
    "safe.directory=*",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.alternateRefsCommand=exit",
    "core.quotePath=false",
    "color.ui=false",
    "log.showSignature=false",
    "diff.autoRefreshIndex=false",
    "diff.submodule=short",
    "protocol.allow=never",
];

/// The settings that name a program for some files. Their keys differ by repository.
const DRIVER_KEYS: &str = r"^(filter\.|merge\..*\.driver$)";

/// Git gave no answer. That says nothing about what the answer would have been.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum GitError {
    #[error("git is not installed")]
    NotInstalled,
    /// Git's own message is left out, since it may quote a URL with a password.
    #[error("git ended with status {0}")]
    Failed(i32),
    #[error("git gave more than {0} names")]
    TooMany(usize),
    #[error("git could not be run: {0}")]
    Broken(String),
}

impl From<io::Error> for GitError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::NotInstalled,
            _ => Self::Broken(error.to_string()),
        }
    }
}

/// One question to git: `Git::new(root, "ls-files").args(["-z"]).records(limit)`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Git {
    folder: PathBuf,
    options: Vec<OsString>,
    subcommand: String,
    arguments: Vec<OsString>,
    input: Vec<u8>,
}

impl Git {
    pub fn new(folder: &Path, subcommand: &str) -> Self {
        let (options, arguments, input) = Default::default();
        let (folder, subcommand) = (folder.to_owned(), subcommand.to_owned());
        Self { folder, options, subcommand, arguments, input }
    }

    /// Options that stand before the subcommand, such as `--git-dir=x`.
    pub fn options(mut self, options: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.options.extend(options.into_iter().map(|option| option.as_ref().to_owned()));
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(|argument| argument.as_ref().to_owned()));
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// All that git prints.
    pub fn output(&self) -> Result<Vec<u8>, GitError> {
        let mut bytes = Vec::new();
        self.run(&mut |mut output| Ok(output.read_to_end(&mut bytes).map(drop)?))?;
        Ok(bytes)
    }

    /// What git prints, split at NULs.
    pub fn records(&self, most: usize) -> Result<Vec<String>, GitError> {
        let mut records = Vec::new();
        self.run(&mut |output| {
            for record in BufReader::new(output).split(0) {
                if records.len() == most {
                    return Err(GitError::TooMany(most));
                }
                records.push(String::from_utf8_lossy(&record?).into_owned());
            }
            Ok(())
        })?;
        Ok(records)
    }

    /// As [`Self::records`], without keeping them. After an error those seen are only a part.
    pub fn each_record(&self, visit: &mut dyn FnMut(&[u8])) -> Result<(), GitError> {
        self.run(&mut |output| {
            for record in BufReader::new(output).split(0) {
                visit(&record?);
            }
            Ok(())
        })
    }

    /// The command, for a caller that does not wait for it.
    pub fn command(&self) -> Result<Command, GitError> {
        let mut command = git(&self.folder);
        if self.may_run_drivers() {
            let keys = self.driver_keys()?;
            command.env("GIT_CONFIG_COUNT", keys.len().to_string());
            for (number, key) in keys.iter().enumerate() {
                command.env(format!("GIT_CONFIG_KEY_{number}"), key);
                command.env(format!("GIT_CONFIG_VALUE_{number}"), "");
            }
        }
        // A submodule's status would run the filters of that repository.
        let quiet: &[&str] = match self.subcommand.as_str() {
            "diff" | "diff-files" | "diff-index" => {
                &["--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"]
            }
            "diff-tree" | "log" | "show" => &["--no-ext-diff", "--no-textconv"],
            "status" => &["--ignore-submodules=dirty"],
            _ => &[],
        };
        command.args(&self.options).arg(&self.subcommand).args(quiet).args(&self.arguments);
        Ok(command)
    }

    /// Whether git may compare or merge files' contents. Asking for the drivers costs a process.
    fn may_run_drivers(&self) -> bool {
        let has = |options: &[&str]| {
            self.arguments.iter().any(|argument| options.iter().any(|option| argument == option))
        };
        match self.subcommand.as_str() {
            "check-ignore" | "config" | "diff-tree" | "for-each-ref" | "ls-remote" | "ls-tree"
            | "merge-base" | "rev-list" | "rev-parse" | "symbolic-ref" => false,
            "cat-file" => has(&["--filters"]),
            "log" | "show" => self.arguments.iter().any(|argument| {
                memchr::memmem::find(argument.as_encoded_bytes(), b"remerge").is_some()
            }),
            "ls-files" => has(&["-m", "--modified", "-d", "--deleted"]),
            _ => true,
        }
    }

    fn driver_keys(&self) -> Result<Vec<String>, GitError> {
        let question = Self::new(&self.folder, "config").options(&self.options);
        match question.args(["-z", "--name-only", "--get-regexp", DRIVER_KEYS]).records(usize::MAX)
        {
            // No key matches.
            Err(GitError::Failed(1)) => Ok(Vec::new()),
            answer => answer,
        }
    }

    fn run(
        &self,
        read: &mut dyn FnMut(ChildStdout) -> Result<(), GitError>,
    ) -> Result<(), GitError> {
        crate::trace!("git {} in {}", self.subcommand, self.folder.display());
        let mut command = self.command()?;
        if !self.input.is_empty() {
            command.stdin(Stdio::piped());
        }
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (input, output) = (child.stdin.take(), child.stdout.take());
        let outcome = std::thread::scope(|scope| {
            // Git may fill its output before it has read all. If it gives up, its status tells.
            if let Some(mut input) = input {
                scope.spawn(move || input.write_all(&self.input));
            }
            output.map_or(Ok(()), read)
        });
        let status = child.wait()?;
        outcome?;
        match status.code() {
            Some(0) => Ok(()),
            Some(code) => Err(GitError::Failed(code)),
            None => Err(GitError::Broken(status.to_string())),
        }
    }
}

/// Git in `folder`, with hooks, the file-system monitor, the pager and the network off, and with
/// none of the caller's `GIT_` variables.
fn git(folder: &Path) -> Command {
    // On Windows anyone may make such a folder.
    let installed = SYSTEM_GITS.into_iter().find(|path| cfg!(unix) && Path::new(path).exists());
    let mut command = Command::new(installed.unwrap_or("git"));
    for (name, _) in env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"GIT_") {
            command.env_remove(name);
        }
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

/// Where git keeps the index of the work tree at `root`: `.git`, or the folder that it names.
pub fn git_folder(root: &Path) -> PathBuf {
    let dot_git = root.join(".git");
    let named = first_line(&dot_git)
        .and_then(|line| line.strip_prefix("gitdir: ").map(|folder| normalize(&root.join(folder))));
    named.unwrap_or(dot_git)
}

/// The checkout that `root` was added to with `git worktree add`, if it was.
pub fn main_checkout(root: &Path) -> Option<PathBuf> {
    let own = git_folder(root);
    if own == root.join(".git") {
        return None;
    }
    let common = normalize(&own.join(first_line(&own.join("commondir"))?));
    // A bare repository has no checkout.
    if common.ends_with(".git") { common.parent().map(Path::to_owned) } else { None }
}

/// Git cannot use a pointer file that we cannot read, so such a file points nowhere.
fn first_line(path: &Path) -> Option<String> {
    let bytes = files::read(path, 8192).ok()??;
    String::from_utf8_lossy(&bytes).lines().next().map(str::to_owned)
}
