//! Questions to the repository that a git command would work in.

use std::collections::hash_map::Entry;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::host::paths::resolve;
use crate::host::{git, git_root};
use crate::programs::git_state::Answers;
use crate::shell::error::{Error, MOST_WORDS, Result};

/// Commits looked through for one command. Beyond them, rules stand in for file names.
pub const MOST_COMMITS: usize = 2000;

#[derive(Debug, Clone)]
pub struct Repository {
    pub cwd: PathBuf,
    pub root: PathBuf,
    /// The command's own `--git-dir` and `--work-tree`.
    options: Vec<String>,
    answers: Answers,
}

/// Makes a diff print names, and run no driver.
pub const NAMES_ONLY: &[&str] = &[
    "--name-only",
    "-z",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--ignore-submodules=dirty",
];

/// File names relative to the root.
#[derive(Debug, Default)]
pub struct Listing {
    pub files: Vec<String>,
    pub is_partial: bool,
}

impl Repository {
    pub fn find(
        cwd: &Path,
        git_dir: Option<PathBuf>,
        work_tree: Option<PathBuf>,
        answers: Answers,
    ) -> Option<Self> {
        let cwd = resolve(cwd, cwd, true).path;
        let named = [("--git-dir", &git_dir), ("--work-tree", &work_tree)];
        let options = named
            .iter()
            .filter_map(|(option, path)| Some(format!("{option}={}", path.as_ref()?.display())))
            .collect();
        let root = work_tree
            .or_else(|| git_dir?.parent().map(Path::to_owned))
            .or_else(|| git_root(&cwd))?;
        Some(Self { root: resolve(&root, &cwd, true).path, cwd, options, answers })
    }

    /// What git prints, split at NULs. `None` if it fails, as the agent's command then would.
    pub fn ask(&self, arguments: &[&str], more: &[String]) -> Result<Option<Vec<String>>> {
        self.collect(git(&self.cwd).args(&self.options).args(arguments).args(more))
    }

    /// For a question that compares the working tree, where git would run `clean` filters.
    pub fn ask_about_working_tree(
        &self,
        arguments: &[&str],
        more: &[String],
    ) -> Result<Option<Vec<String>>> {
        let filters = self
            .ask(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."], &[])?
            .unwrap_or_default();
        let mut command = git(&self.cwd);
        command.env("GIT_CONFIG_COUNT", filters.len().to_string());
        for (number, key) in filters.iter().enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{number}"), key)
                .env(format!("GIT_CONFIG_VALUE_{number}"), "");
        }
        self.collect(command.args(&self.options).args(arguments).args(more))
    }

    fn collect(&self, command: &mut Command) -> Result<Option<Vec<String>>> {
        let question =
            command.get_args().chain([self.cwd.as_os_str()]).map(OsString::from).collect();
        Ok(match self.answers.borrow_mut().entry(question) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(Self::run(command)?).clone(),
        })
    }

    fn run(command: &mut Command) -> Result<Option<Vec<String>>> {
        let mut child = match command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn() {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidInput) => {
                return Ok(None);
            }
            spawned => spawned.map_err(failure)?,
        };
        let records = child
            .stdout
            .take()
            .into_iter()
            .flat_map(|output| BufReader::new(output).split(0))
            .take(MOST_WORDS + 1);
        let records =
            records.map(|record| record.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()));
        let records: Vec<_> = records.collect::<std::io::Result<_>>().map_err(failure)?;
        let succeeded = child.wait().map_err(failure)?.success();
        if records.len() > MOST_WORDS {
            Err(Error::TooMany("files"))
        } else {
            Ok(succeeded.then_some(records))
        }
    }

    /// `git ls-files` with these options, for some pathspecs or else for the working folder.
    pub fn files(&self, options: &[&str], pathspecs: &[String]) -> Result<Vec<String>> {
        Ok(self
            .ask(&[&["ls-files", "-z", "--full-name"], options, &["--"]].concat(), pathspecs)?
            .unwrap_or_default())
    }

    /// The files that some commits change. `selection` is revisions and options of `git log`.
    pub fn history(&self, selection: &[String]) -> Result<Option<Listing>> {
        let limit = format!("--max-count={MOST_COMMITS}");
        let arguments = [&["log", "--format=%x01"], NAMES_ONLY, &[&limit]].concat();
        let renames = ["--no-renames"]
            .into_iter()
            .filter(|_| !selection.iter().any(|option| option == "--follow"));
        let arguments: Vec<_> = arguments.into_iter().chain(renames).collect();
        Ok(self.ask(&arguments, selection)?.map(|records| {
            let commits = records.iter().filter(|record| record.contains('\u{1}')).count();
            let names = records
                .iter()
                .map(|record| record.trim_start_matches(['\n', '\u{1}']))
                .filter(|name| !name.is_empty());
            let mut files: Vec<_> = names.map(str::to_owned).collect();
            files.sort_unstable();
            files.dedup();
            Listing { files, is_partial: commits >= MOST_COMMITS }
        }))
    }

    /// The files that are in the index or could be added to it.
    pub fn stageable(&self, pathspecs: &[String]) -> Result<Vec<String>> {
        let top = [":/".to_owned()];
        self.files(
            &["--cached", "--others", "--exclude-standard"],
            if pathspecs.is_empty() { &top } else { pathspecs },
        )
    }

    /// Every file that git knows or could stage, for a command whose revisions cannot be told.
    pub fn everything(&self, pathspecs: &[String]) -> Result<Listing> {
        let mut listing = self
            .history(&[&["--all", "-m", "--"].map(str::to_owned), pathspecs].concat())?
            .unwrap_or_default();
        listing.files.extend(self.stageable(pathspecs)?);
        Ok(listing)
    }

    /// The names that an object has had, if it is a file's contents.
    pub fn names_of_blob(&self, id: &str) -> Result<Vec<String>> {
        if self.ask(&["cat-file", "-t", id], &[])?.is_none_or(|kind| kind.concat().trim() != "blob")
        {
            return Ok(Vec::new());
        }
        let committed = self
            .history(&["--all".to_owned(), "--reflog".to_owned(), format!("--find-object={id}")])?
            .unwrap_or_default();
        let staged = self.files(&["--stage"], &[":/".to_owned()])?;
        let has_id = |entry: &&String| {
            entry.split(' ').nth(1).is_some_and(|full| full.starts_with(&id.to_ascii_lowercase()))
        };
        Ok(staged
            .iter()
            .filter(has_id)
            .filter_map(|entry| Some(entry.split_once('\t')?.1.to_owned()))
            .chain(committed.files)
            .collect())
    }
}

fn failure(error: std::io::Error) -> Error {
    Error::Lookup(format!("git could not be asked what the command would touch: {error}").into())
}
