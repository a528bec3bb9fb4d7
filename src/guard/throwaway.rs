//! What `[delete]` does not hold, since nothing is lost with it.

use std::collections::hash_map::Entry;
use std::env;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Guard;
use super::lookups::have_same_contents;
use super::refusal::{Judged, Refusal};
use crate::host::files;
use crate::host::{Git, git_root, main_checkout, trace};
use crate::policy::Generated;

const LARGEST_REFLOG: usize = 64 << 20;
/// The parts of `.git` that hold history, staged work or settings.
#[rustfmt::skip]
const GIT_CONTENTS: [&str; 18] = [
    "objects", "refs", "reftable", "packed-refs", "HEAD", "logs", "index", "shallow", "config",
    "config.worktree", "info", "hooks", "modules", "worktrees", "lfs", "annex", "git-crypt", "svn",
];
const BACKUP_ENDINGS: [&str; 5] = ["bak", "backup", "old", "orig", "tmp"];
const TEMPLATE_ENDINGS: [&str; 4] = ["example", "sample", "template", "dist"];

/// Asks about the paths that one removal takes.
pub(super) struct Throwaways<'a> {
    guard: &'a Guard<'a>,
    removed: &'a Path,
    /// For each checkout, the files that git can bring back.
    committed: FxHashMap<PathBuf, FxHashSet<PathBuf>>,
}

impl<'a> Throwaways<'a> {
    /// `removed` is the real path of the file or folder that goes.
    pub fn new(guard: &'a Guard<'a>, removed: &'a Path) -> Self {
        Self { guard, removed, committed: FxHashMap::default() }
    }

    pub fn includes(&mut self, path: &Path) -> Judged<bool> {
        let checkout = path.parent().and_then(git_root);
        let is_throwaway = is_git_leftover(path)
            || self.is_copy(path, checkout.as_deref())?
            || match checkout {
                Some(checkout) if self.takes_spare_checkout(&checkout)? => {
                    self.can_be_made_again(path, &checkout)?
                }
                _ => false,
            };
        trace!("{} is a throwaway: {is_throwaway}", path.display());
        Ok(is_throwaway)
    }

    /// For a file that no `[delete]` rule holds: whether git has it, a build or a test made it, or
    /// it is a throwaway.
    pub fn can_be_restored(&mut self, path: &Path) -> Judged<bool> {
        let project = self.guard.policy.project_root();
        let mut folders = path.ancestors().skip(1).take_while(|it| !project.starts_with(it));
        Ok(folders.any(is_output)
            || self.guard.is_in_scratch_folder(path)
            || self.includes(path)?
            || match path.parent().and_then(git_root) {
                Some(checkout) => self.is_committed(path, &checkout)?,
                None => false,
            })
    }

    /// An unchanged copy of a secret file whose original stays: in a work tree, a spare clone or
    /// build output, a backup, or a template that nobody has filled in.
    fn is_copy(&self, path: &Path, checkout: Option<&Path>) -> Judged<bool> {
        if self.guard.policy.protection(path, false)?.masked_as().is_none() {
            return Ok(false);
        }
        let project = self.guard.policy.project_root();
        let mut originals = Vec::new();
        if let Some(checkout) = checkout
            && let Ok(inside) = path.strip_prefix(checkout)
        {
            if let Some(main) = main_checkout(checkout) {
                originals.push(main.join(inside));
            } else if self.takes_spare_checkout(checkout)? {
                originals.push(project.join(inside));
            }
        }
        let folders = path.ancestors().skip(1).take_while(|folder| !project.starts_with(folder));
        if let Some(output) = folders.filter(|folder| is_output(folder)).last() {
            originals.extend(path.file_name().map(|name| output.with_file_name(name)));
        }
        if path.extension().is_some_and(|ending| BACKUP_ENDINGS.iter().any(|it| ending == *it)) {
            originals.push(path.with_extension(""));
        }
        for ending in TEMPLATE_ENDINGS {
            originals.push(path.with_added_extension(ending));
            originals.push(path.with_file_name(format!(".env.{ending}")));
        }
        for original in originals {
            let real = self.guard.policy.spellings(&original, true);
            let stays = !real.names.iter().any(|name| name.starts_with(self.removed));
            if stays && have_same_contents(path, &original)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the removal is in a repository in a temporary folder, or ends a linked work tree or
    /// a clone that nobody has worked in.
    fn takes_spare_checkout(&self, checkout: &Path) -> Judged<bool> {
        let ends_it = checkout.join(".git").starts_with(self.removed);
        if main_checkout(checkout).is_some() {
            return Ok(ends_it);
        }
        let policy = self.guard.policy;
        let own_folder = policy.work().map_or(policy.cwd(), |work| &work.folder);
        let is_own = own_folder.starts_with(checkout)
            || git_root(own_folder).and_then(|root| main_checkout(&root)).as_deref()
                == Some(checkout);
        Ok(!is_own
            && (self.guard.is_in_scratch_folder(checkout) || ends_it && is_fresh_clone(checkout)?))
    }

    /// In a spare checkout, only a secret that git does not have is worth keeping.
    fn can_be_made_again(&mut self, path: &Path, checkout: &Path) -> Judged<bool> {
        let is_secret_file = files::link_metadata(path)?.is_some_and(|found| found.is_file())
            && self.guard.policy.protection(path, false)?.masked_as().is_some();
        if !is_secret_file || path.starts_with(checkout.join(".git")) {
            return Ok(true);
        }
        Ok(self.is_committed(path, checkout)? || self.guard.is_plain_dotenv(path)?)
    }

    fn is_committed(&mut self, path: &Path, checkout: &Path) -> Judged<bool> {
        let committed = match self.committed.entry(checkout.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(committed_files(checkout)?),
        };
        Ok(committed.contains(path))
    }
}

impl Guard<'_> {
    /// Whether a path is in a temporary folder, and no part of the user's home or this project.
    pub(super) fn is_in_scratch_folder(&self, path: &Path) -> bool {
        let usual = ["/tmp", "/var/tmp", "/private/tmp", "/private/var", "/var/folders"];
        let is_temporary = path.starts_with(env::temp_dir())
            || usual.iter().any(|folder| path.starts_with(folder));
        let own_folder = self.policy.work().map(|work| &work.folder);
        is_temporary
            && !path.starts_with(&self.policy.places().home)
            && !path.starts_with(own_folder.unwrap_or(&self.policy.project_root()))
    }
}

fn is_output(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| Generated::of(name.as_encoded_bytes()).is_some())
}

/// A lock, the state of a step that was cut short, or what another program keeps in `.git`.
fn is_git_leftover(path: &Path) -> bool {
    let Some(name) = path.iter().skip_while(|name| *name != ".git").nth(1) else { return false };
    let is_gits_own = GIT_CONTENTS.iter().any(|own| name.eq_ignore_ascii_case(own))
        || name.to_string_lossy().contains(['*', '?', '[']);
    !is_gits_own || path.extension().is_some_and(|ending| ending == "lock")
}

/// By the log of `HEAD`, which starts with the cloning and shows every commit since.
fn is_fresh_clone(checkout: &Path) -> Judged<bool> {
    let Some(log) = files::read(&checkout.join(".git/logs/HEAD"), LARGEST_REFLOG)? else {
        return Ok(false);
    };
    let log = String::from_utf8_lossy(&log);
    let only_follows =
        |line: &str| ["\tclone: ", "\tcheckout: ", "\tpull"].iter().any(|step| line.contains(step));
    Ok(log.contains("\tclone: ") && log.lines().all(only_follows))
}

/// The tracked files that have no change.
fn committed_files(checkout: &Path) -> Judged<FxHashSet<PathBuf>> {
    let list = |git: Git| {
        let files = git.records(usize::MAX).map_err(Refusal::unjudged)?;
        Ok::<FxHashSet<_>, Refusal>(files.iter().map(|file| checkout.join(file)).collect())
    };
    let tracked = list(Git::new(checkout, "ls-files").args(["-z"]))?;
    Ok(&tracked - &list(Git::new(checkout, "ls-files").args(["-z", "--modified"]))?)
}
