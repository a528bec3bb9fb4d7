//! Makes a git command complete, or fail before it changes anything.
//!
//! Git only warns when `unlink` gives `EBUSY` for a protected file. It would leave the old file
//! under a new commit, and the next `commit -a` would undo that commit's change.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rustix::fs::{Mode, OFlags};

use super::git_changes::{self, Call};
use super::{git_settling, git_staging};
use crate::sandbox::linux::messages::{Errand, FileChange};
use crate::sandbox::linux::mount_table::MountTable;
use crate::sandbox::linux::{errands, repositories, view};

/// Options before the subcommand that take the next word as their value.
const OPTIONS_WITH_VALUE: [&str; 6] =
    ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"];
/// Common subcommands that write no tracked file themselves, and that no alias can replace.
#[rustfmt::skip]
const HARMLESS: [&str; 44] = [
    "blame", "branch", "cat-file", "check-attr", "check-ignore", "clean", "clone", "config",
    "credential", "describe", "diff", "diff-files", "diff-index", "diff-tree", "fetch",
    "for-each-ref", "gc", "grep", "hash-object", "index-pack", "init", "log", "ls-files",
    "ls-remote", "ls-tree", "maintenance", "merge-base", "pack-objects", "pull", "push",
    "receive-pack", "reflog", "remote", "rev-list", "rev-parse", "show", "show-ref", "status",
    "symbolic-ref", "tag", "unpack-objects", "update-ref", "upload-pack", "version",
];
/// Those among them that compare files with the index, and may write it.
const COMPARING: [&str; 4] = ["status", "diff", "describe", "pull"];
const STAGING: [&str; 5] = ["add", "stage", "commit", "stash", "update-index"];
const MOST_ALIASES: usize = 8;
const MOST_NAMES_SHOWN: usize = 3;

pub fn prepare(arguments: &[OsString], command: &mut Command) -> io::Result<()> {
    command.envs([repositories::git_settings()]);
    let Some(mut call) = parse(arguments) else { return Ok(()) };
    let is_harmless = HARMLESS.contains(&call.subcommand.as_str());
    if is_harmless && !COMPARING.contains(&call.subcommand.as_str()) {
        return Ok(());
    }
    // With no work tree, git has no file to change.
    let Some(root) = work_tree(&call) else { return Ok(()) };
    git_settling::wait(&root);
    if is_harmless {
        return Ok(());
    }
    if call.subcommand == "worktree" {
        return remove_work_tree(&call);
    }
    if STAGING.contains(&call.subcommand.as_str()) {
        git_staging::keep_placeholders_out(&call, &root, command)?;
    }
    // In an agent's own read-only sandbox, git fails by itself.
    if is_read_only(&root) {
        return Ok(());
    }
    if call.takes_patch_from_input() && !io::stdin().is_terminal() {
        let mut patch = Vec::new();
        io::stdin().read_to_end(&mut patch)?;
        let copy = git_staging::in_memory(&patch)?;
        command.stdin(fs::File::open(&copy)?);
        call.arguments.insert(0, copy.into());
    }
    let mut blocked = git_changes::of(&call);
    blocked.retain(|file| is_read_only(&root.join(file)));
    blocked.sort();
    blocked.dedup();
    if blocked.is_empty() {
        return Ok(());
    }
    let mut names: Vec<_> =
        blocked.iter().take(MOST_NAMES_SHOWN).map(|it| it.display().to_string()).collect();
    if blocked.len() > names.len() {
        names.push(format!("and {} more", blocked.len() - names.len()));
    }
    Err(io::Error::other(format!(
        "`git {}` was not run, and nothing has changed: it would have to rewrite {}, which the \
         sandbox protects. Ask the user to run it outside the sandbox, or work on the other commit \
         in a new folder with `git worktree add`.",
        call.subcommand,
        names.join(", ")
    )))
}

/// Asking git costs a process, and is needed only where an option has moved the repository.
fn work_tree(call: &Call) -> Option<PathBuf> {
    if call.moves_repository() {
        call.line("rev-parse", ["--show-toplevel"]).map(PathBuf::from)
    } else {
        crate::host::git_root(&fs::canonicalize(call.folder()?).ok()?)
    }
}

/// The call with its aliases expanded, if its subcommand is one that we know.
fn parse(arguments: &[OsString]) -> Option<Call> {
    let mut options = Vec::new();
    for (variable, option) in [("GIT_DIR", "--git-dir"), ("GIT_WORK_TREE", "--work-tree")] {
        if let Some(value) = env::var_os(variable) {
            options.extend([option.into(), value]);
        }
    }
    let mut words = arguments.to_owned();
    for _ in 0..MOST_ALIASES {
        let mut rest = words.into_iter();
        let subcommand = loop {
            match rest.next()? {
                word if OPTIONS_WITH_VALUE.iter().any(|option| word == *option) => {
                    options.extend([word, rest.next()?]);
                }
                word if word.as_encoded_bytes().starts_with(b"-") => options.push(word),
                word => break word.into_string().ok()?,
            }
        };
        let call = Call { options: options.clone(), subcommand, arguments: rest.collect() };
        let name = call.subcommand.as_str();
        if name == "worktree"
            || HARMLESS.contains(&name)
            || STAGING.contains(&name)
            || git_changes::SUBCOMMANDS.contains(&name)
        {
            return Some(call);
        }
        // An alias for a shell command comes back here with each git that it starts.
        let alias = call.line("config", ["--get", &format!("alias.{name}")])?;
        let expansion = shlex::split(alias.to_str()?)?.into_iter().map(OsString::from);
        words = expansion.chain(call.arguments).collect();
    }
    None
}

/// Whether the entry, or the folder in which it would be made, is on a read-only mount.
fn is_read_only(path: &Path) -> bool {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut existing = path.ancestors().flat_map(|it| rustix::fs::open(it, flags, Mode::empty()));
    existing.next().is_some_and(|entry| view::is_read_only(entry).unwrap_or(true))
}

/// Has the watcher remove the files, once git's own conditions hold. Git then only forgets the
/// tree.
fn remove_work_tree(call: &Call) -> io::Result<()> {
    let operands = call.operands(&[]);
    let [action, name] = operands.as_slice() else { return Ok(()) };
    let Some(tree) = linked_work_tree(call, name) else { return Ok(()) };
    if action != "remove" {
        return Ok(());
    }
    let force = |word: &OsString| match word.to_str() {
        Some("-f" | "--force") => 1,
        Some("-ff") => 2,
        _ => 0,
    };
    let force: usize = call.arguments.iter().map(force).sum();
    let status = crate::host::Git::new(&tree, "status").args(["--porcelain"]).output();
    let is_refused_by_git = force < 2 && crate::host::git_folder(&tree).join("locked").exists()
        || force < 1
            && (tree.join(".gitmodules").exists() || !status.is_ok_and(|it| it.is_empty()));
    if is_refused_by_git {
        return Ok(());
    }
    let errand = Errand::Change(FileChange::RemoveWorkTree(tree.clone().into()));
    match errands::ask::<bool>(&errand, &[]) {
        Err(reason) if MountTable::own()?.has_mount_in(&tree) => Err(io::Error::other(format!(
            "`git worktree remove` was not run: {} holds protected files, and {reason}. Ask the \
             user to remove it outside the sandbox.",
            tree.display()
        ))),
        _ => Ok(()),
    }
}

/// As git finds it: by the end of its path if only one has that, or else by the path itself.
fn linked_work_tree(call: &Call, name: &OsStr) -> Option<PathBuf> {
    let records = call.paths("worktree", ["list", "--porcelain", "-z"]);
    let listed = records.iter().filter_map(|record| record.to_str()?.strip_prefix("worktree "));
    let linked: Vec<_> = listed.skip(1).map(PathBuf::from).collect();
    let by_ending: Vec<_> = linked.iter().filter(|tree| tree.ends_with(name)).collect();
    if let [only] = by_ending.as_slice() {
        return Some(only.to_path_buf());
    }
    let path = fs::canonicalize(call.folder()?.join(name)).ok()?;
    linked.contains(&path).then_some(path)
}
