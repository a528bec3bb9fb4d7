//! The policy as it stood at a git ref that the checkout cannot change.

use std::io;
use std::path::Path;

use super::error::Error;
use super::file::PolicyFile;
use super::file_names::POLICY_FILE_NAMES;
use super::loader::{Context, read_file};
use crate::host::Git;
use crate::host::paths::{ignores_case, slashed};

/// The policy files at `reference` in each repository around `cwd`. Outside git there are none.
pub(super) fn files_at(reference: &str, cwd: &Path, home: &Path) -> Result<Vec<PolicyFile>, Error> {
    let roots: Vec<_> =
        cwd.ancestors().filter(|folder| *folder != home && folder.join(".git").exists()).collect();
    let commits: Vec<_> =
        roots.iter().filter_map(|root| Some((*root, commit_of(reference, root)?))).collect();
    if let ([.., root], []) = (roots.as_slice(), commits.as_slice()) {
        let cause = format!("the trusted policy ref {reference} is not in this repository");
        return Err(Error::about(
            root,
            cause,
            "fetch it, or change policy_ref in readignore's config.toml",
        ));
    }
    let label = format!("@{reference}");
    let mut files = Vec::new();
    for (root, commit) in commits {
        let listing = git(root, "ls-tree").args(["-rz", "--name-only", &commit]).output();
        let listing = listing.map_err(|error| {
            Error::about(root, format_args!("cannot list {reference}: {error}"), "fetch it again")
        })?;
        let read = |path: &Path| match path.strip_prefix(root) {
            Ok(inside) => blob(root, &commit, inside),
            Err(_) => read_file(path),
        };
        let ignore_case = ignores_case(&root.join(".git"));
        for name in String::from_utf8_lossy(&listing).split('\0') {
            if POLICY_FILE_NAMES.contains(&name.rsplit('/').next().unwrap_or(name)) {
                let path = root.join(name);
                files.push(
                    Context {
                        ignore_case,
                        read: &read,
                        label: &label,
                        ..Context::on_disk(&path, home)
                    }
                    .load()?,
                );
            }
        }
    }
    Ok(files)
}

/// A replaced object could stand in for the trusted commit.
fn git(root: &Path, subcommand: &str) -> Git {
    Git::new(root, subcommand).options(["--no-replace-objects"])
}

/// Git would prefer a tag or branch called `origin/main`, which a contributor can name.
fn commit_of(reference: &str, root: &Path) -> Option<String> {
    let is_hash = reference.len() >= 40 && reference.bytes().all(|byte| byte.is_ascii_hexdigit());
    let prefixes: &[&str] = if is_hash { &[""] } else { &["refs/remotes/", "refs/heads/", ""] };
    let questions: String =
        prefixes.iter().map(|prefix| format!("{prefix}{reference}^{{commit}}\n")).collect();
    let question = git(root, "cat-file").args(["--batch-check=%(objectname)"]).input(questions);
    // Where no repository answers, the caller reports the ref as missing.
    let answers = question.output().ok()?;
    String::from_utf8_lossy(&answers)
        .lines()
        .find(|answer| !answer.contains(' '))
        .map(str::to_owned)
}

fn blob(root: &Path, commit: &str, path: &Path) -> io::Result<Vec<u8>> {
    let question = [commit.as_bytes(), b":", &slashed(path), b"\n"].concat();
    let batch = git(root, "cat-file").args(["--batch=%(objecttype)", "--follow-symlinks"]);
    let answer = batch.input(question).output().map_err(io::Error::other)?;
    answer
        .strip_prefix(b"blob\n")
        .map(<[u8]>::to_vec)
        .ok_or_else(|| io::Error::other("it is not a file at that ref"))
}
