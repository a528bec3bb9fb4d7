//! Questions to the repository that a git command would work in.

use std::path::{Path, PathBuf};

use crate::host::paths::resolve;
use crate::host::{Git, GitError, files, git_root};
use crate::programs::git_state::GitAnswers;
use crate::shell::error::{Error, MOST_WORDS, Result};

/// Commits looked through for one command. Beyond them, rules stand in for file names.
const MOST_COMMITS: usize = 2000;
/// Makes a diff print names.
const NAMES_ONLY: [&str; 3] = ["--name-only", "-z", "--no-relative"];

#[derive(Debug, Clone)]
pub struct Repository {
    pub cwd: PathBuf,
    pub root: PathBuf,
    /// The command's own `--git-dir` and `--work-tree`.
    options: Vec<String>,
    answers: GitAnswers,
}

/// What git printed, split at NULs, or why it did not.
pub type GitAnswer = std::result::Result<Vec<String>, GitError>;

/// File names relative to the root.
#[derive(Debug, Default)]
pub struct FileNames {
    pub files: Vec<String>,
    /// Whether there may be others.
    pub is_partial: bool,
}

impl From<GitAnswer> for FileNames {
    /// Where git gives no answer, any file may be meant.
    fn from(answer: GitAnswer) -> Self {
        match answer {
            Ok(files) => Self { files, is_partial: false },
            Err(_) => Self { files: Vec::new(), is_partial: true },
        }
    }
}

impl FileNames {
    pub fn add(&mut self, more: impl Into<Self>) {
        let more = more.into();
        self.files.extend(more.files);
        self.is_partial |= more.is_partial;
    }
}

/// For a command that changes files, which cannot be narrowed and so needs git's answer.
pub fn required(answer: GitAnswer) -> Result<Vec<String>> {
    answer.map_err(|error| {
        let message = format!(
            "git could not be asked what the command would change ({error}). \
             Check its paths and revisions."
        );
        Error::Lookup(message.into())
    })
}

impl Repository {
    pub fn find(
        cwd: &Path,
        git_dir: Option<PathBuf>,
        work_tree: Option<PathBuf>,
        answers: GitAnswers,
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

    pub fn ask(&self, subcommand: &str, arguments: &[&str], more: &[String]) -> GitAnswer {
        let question =
            Git::new(&self.cwd, subcommand).options(&self.options).args(arguments).args(more);
        let mut answers = self.answers.borrow_mut();
        answers.entry(question).or_insert_with_key(|question| question.records(MOST_WORDS)).clone()
    }

    /// `git ls-files` with these options, for some pathspecs or else for the working folder.
    pub fn files(&self, options: &[&str], pathspecs: &[String]) -> GitAnswer {
        self.ask("ls-files", &[&["-z", "--full-name"], options, &["--"]].concat(), pathspecs)
    }

    /// The files that `git diff` would print.
    pub fn differing(&self, arguments: &[&str], more: &[String]) -> GitAnswer {
        self.ask("diff", &[&NAMES_ONLY[..], &["--no-renames"], arguments].concat(), more)
    }

    /// The files that some commits change. `selection` is revisions and options of `git log`.
    /// `None` if git does not take it, as where a revision is yet to be made.
    pub fn history(&self, selection: &[String]) -> Option<FileNames> {
        let limit = format!("--max-count={MOST_COMMITS}");
        let mut arguments = [&["--format=%x01", &limit], &NAMES_ONLY[..]].concat();
        if !selection.iter().any(|option| option == "--follow") {
            arguments.push("--no-renames");
        }
        let records = self.ask("log", &arguments, selection).ok()?;
        let commits = records.iter().filter(|record| record.contains('\u{1}')).count();
        let names = records.iter().map(|record| record.trim_start_matches(['\n', '\u{1}']));
        let mut files: Vec<_> = names.filter(|name| !name.is_empty()).map(str::to_owned).collect();
        files.sort_unstable();
        files.dedup();
        Some(FileNames { files, is_partial: commits >= MOST_COMMITS })
    }

    /// As [`Self::history`], where a failure means that any file may be meant.
    fn history_or_any(&self, selection: &[String]) -> FileNames {
        self.history(selection).unwrap_or(FileNames { files: Vec::new(), is_partial: true })
    }

    /// The files that are in the index or could be added to it.
    pub fn stageable(&self, pathspecs: &[String]) -> GitAnswer {
        self.files(&["--cached", "--others", "--exclude-standard"], &or_everything(pathspecs))
    }

    /// Every file that git knows or could stage, for a command whose revisions cannot be told.
    pub fn everything(&self, pathspecs: &[String]) -> FileNames {
        let mut names =
            self.history_or_any(&[&["--all", "-m", "--"].map(str::to_owned), pathspecs].concat());
        names.add(self.stageable(pathspecs));
        names
    }

    /// The names that an object has had, if it is a file's contents.
    pub fn names_of_blob(&self, id: &str) -> Result<Vec<String>> {
        match self.ask("cat-file", &["-t", id], &[]) {
            Ok(kind) if kind.concat().trim() == "blob" => {}
            Ok(_) => return Ok(Vec::new()),
            // No object has that id, provided that git can answer at all.
            Err(_) => {
                if files::exists(&self.cwd).unwrap_or(true) {
                    required(self.ask("rev-parse", &["--git-dir"], &[]))?;
                }
                return Ok(Vec::new());
            }
        }
        let selection = ["--all".to_owned(), "--reflog".to_owned(), format!("--find-object={id}")];
        let mut names = self.history_or_any(&selection).files;
        for entry in required(self.files(&["--stage"], &or_everything(&[])))? {
            if let Some((details, name)) = entry.split_once('\t')
                && details.contains(&format!(" {}", id.to_ascii_lowercase()))
            {
                names.push(name.to_owned());
            }
        }
        Ok(names)
    }
}

/// No pathspec means the whole working tree, wherever the command runs.
pub fn or_everything(pathspecs: &[String]) -> Vec<String> {
    if pathspecs.is_empty() { vec![":/".to_owned()] } else { pathspecs.to_vec() }
}
