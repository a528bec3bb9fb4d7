//! A file's other names: the symbolic links that lead to it, and its hard links.
//!
//! If `.env` links to `config/real`, reading `config/real` is reading `.env`, yet nothing at
//! `config/real` says so. A small project is searched for links on every call. A large one is
//! searched at most once a minute and after each tool call, and its links' paths are cached.

use std::cell::RefCell;
use std::fs;
use std::hash::BuildHasher;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Error, Kind, Policy, Section, Step, is_bulk_folder};
use crate::host::Places;
use crate::host::paths::{identity, resolve, shared_identity};

/// About a tenth of a millisecond, in the units of [`work_of`].
const SMALL_PROJECT: usize = 600;
const CACHE_LIFE: Duration = Duration::from_secs(60);

/// A symbolic link and the real path that it leads to.
type Link = (PathBuf, PathBuf);
/// A protected file with several names, and its device and inode.
type SharedFile = (PathBuf, (u64, u64));

/// What has been found so far, by project; `None` stands for the places outside any.
#[derive(Debug, Clone, Default)]
pub(super) struct Links {
    symbolic: RefCell<FxHashMap<Option<PathBuf>, Arc<[Link]>>>,
    hard: RefCell<FxHashMap<Option<PathBuf>, Arc<[SharedFile]>>>,
}

/// What it costs to list an entry, opening it if it is a folder.
pub(super) fn work_of(kind: Kind) -> usize {
    if kind == Kind::Folder { 20 } else { 1 }
}

impl Policy {
    /// The paths by which symbolic links reach a real path.
    pub fn names_by_symlink(&self, real: &Path) -> Result<Vec<PathBuf>, Error> {
        let mut names = Vec::new();
        for (link, target) in self.symlinks_near(real)? {
            let Ok(rest) = real.strip_prefix(&target) else { continue };
            // A cached link may have changed since.
            if resolve(&link, self.cwd(), true).path == target {
                names.push(link.components().chain(rest.components()).collect());
            }
        }
        Ok(names)
    }

    /// The protected names of a file that has several.
    pub(super) fn names_by_hard_link(
        &self,
        real: &Path,
        file: (u64, u64),
    ) -> Result<Vec<PathBuf>, Error> {
        let shared = self.shared_files_near(real)?.into_iter();
        Ok(shared.filter(|(_, other)| *other == file).map(|(path, _)| path).collect())
    }

    /// The inodes of `[read]` files that a walk of `folder` could meet under a harmless name
    /// because a protected name links to them.
    pub fn inodes_behind_symlinks(&self, folder: &Path) -> Result<Vec<u64>, Error> {
        let mut inodes = Vec::new();
        let mut add = |path: &Path| {
            inodes
                .extend(fs::metadata(path).ok().as_ref().and_then(identity).map(|(_, inode)| inode))
        };
        for (link, target) in self.symlinks_near(folder)? {
            if !target.starts_with(folder) && !folder.starts_with(&target) {
                continue;
            }
            if !target.is_dir() {
                if self.protection(&link, false)?.is_unreadable() {
                    add(&link);
                }
            } else if self.protection(&link, true)?.is_unreadable()
                || self.files_above(&link)?.iter().any(|file| file.names_something_below(&link))
            {
                self.walk(&link, &mut |entry| {
                    if entry.protection.is_unreadable() {
                        add(entry.path);
                    }
                    Step::Enter
                })?;
            }
        }
        Ok(inodes)
    }

    /// The working folder's project, and the path's if that is another.
    pub(super) fn projects_near(&self, path: &Path) -> Vec<Option<PathBuf>> {
        let own = self.project_around(self.cwd());
        if own.as_ref().is_some_and(|root| path.starts_with(root)) {
            return vec![own];
        }
        let other =
            self.project_around(if path.is_dir() { path } else { path.parent().unwrap_or(path) });
        [own].into_iter().chain(other.map(Some)).collect()
    }

    fn shared_files_near(&self, path: &Path) -> Result<Vec<SharedFile>, Error> {
        let mut shared = Vec::new();
        for project in self.projects_near(path) {
            shared.extend_from_slice(&remembered(&self.links.hard, project.clone(), || {
                let files = self
                    .files_covered(&[Section::Read, Section::Use, Section::Edit], project)?
                    .into_iter();
                let identify =
                    |path: PathBuf| Some((shared_identity(&fs::metadata(&path).ok()?)?, path));
                Ok(files.filter_map(identify).map(|(identity, path)| (path, identity)).collect())
            })?);
        }
        Ok(shared)
    }

    fn symlinks_near(&self, path: &Path) -> Result<Vec<Link>, Error> {
        let mut links =
            remembered(&self.links.symbolic, None, || self.symlinks_outside())?.to_vec();
        for root in self.projects_near(path).into_iter().flatten() {
            links.extend_from_slice(&remembered(&self.links.symbolic, Some(root.clone()), || {
                self.symlinks_in(&root)
            })?);
        }
        Ok(links)
    }

    /// Dotfile managers link `~/.aws`, or the files in it, to a repository.
    fn symlinks_outside(&self) -> Result<Vec<Link>, Error> {
        let mut names = self.outside_roots()?;
        for root in names.clone() {
            names.extend(
                list(&root)?
                    .iter()
                    .filter(|entry| entry.kind == Kind::Link)
                    .map(|entry| root.join(&entry.name)),
            );
        }
        Ok(with_targets(&names))
    }

    fn symlinks_in(&self, root: &Path) -> Result<Vec<Link>, Error> {
        if self.scope_in(root).sound()?.files().next().is_none() {
            return Ok(Vec::new());
        }
        let cache = LinkCache::of(root, self.places());
        if let Some(links) = cache.load(CACHE_LIFE) {
            return Ok(links);
        }
        let (mut links, mut work, mut folders) = (Vec::new(), 0, vec![root.to_owned()]);
        while let Some(folder) = folders.pop() {
            for entry in list(&folder)? {
                work += work_of(entry.kind);
                match entry.kind {
                    Kind::Link => links.push(folder.join(entry.name)),
                    Kind::Folder if !is_bulk_folder(entry.name.as_encoded_bytes()) => {
                        folders.push(folder.join(entry.name))
                    }
                    _ => {}
                }
            }
        }
        cache.refresh(&links, work);
        Ok(with_targets(&links))
    }
}

fn list(folder: &Path) -> Result<Vec<crate::host::files::Listed>, Error> {
    match super::walk::Unjudged::or_list(folder) {
        Err(unjudged) if unjudged.is_denied => Ok(Vec::new()),
        listed => listed.map_err(|unjudged| unjudged.error),
    }
}

fn remembered<T>(
    memory: &RefCell<FxHashMap<Option<PathBuf>, Arc<[T]>>>,
    project: Option<PathBuf>,
    find: impl FnOnce() -> Result<Vec<T>, Error>,
) -> Result<Arc<[T]>, Error> {
    if let Some(known) = memory.borrow().get(&project) {
        return Ok(known.clone());
    }
    let found: Arc<[T]> = find()?.into();
    memory.borrow_mut().insert(project, found.clone());
    Ok(found)
}

/// Leaves out links to devices, and to a folder above themselves, which would cover everything.
fn with_targets(links: &[PathBuf]) -> Vec<Link> {
    let follow = |link: &PathBuf| {
        let target = resolve(link, link, true);
        let holds_contents =
            target.metadata.is_some_and(|metadata| metadata.is_file() || metadata.is_dir());
        (holds_contents && !link.starts_with(&target.path)).then(|| (link.clone(), target.path))
    };
    links.iter().filter_map(follow).collect()
}

/// The links of one large project: paths only. Failing to keep it costs time and nothing else.
pub(super) struct LinkCache<'a> {
    root: &'a Path,
    file: PathBuf,
}

impl<'a> LinkCache<'a> {
    pub fn of(root: &'a Path, places: &Places) -> Self {
        Self {
            root,
            file: places.cache.join(format!("links-v1/{:016x}.json", FxBuildHasher.hash_one(root))),
        }
    }

    fn load(&self, life: Duration) -> Option<Vec<Link>> {
        let written = fs::metadata(&self.file).ok()?.modified().ok()?;
        if written.elapsed().ok()? > life
            || fs::metadata(self.root).ok()?.modified().ok()? > written
        {
            return None;
        }
        let (root, links): (PathBuf, _) =
            serde_json::from_slice(&fs::read(&self.file).ok()?).ok()?;
        (root == self.root).then_some(links)
    }

    pub fn refresh(&self, links: &[PathBuf], work: usize) {
        if work <= SMALL_PROJECT {
            return;
        }
        let links = with_targets(links);
        if self.load(CACHE_LIFE / 2).as_ref() != Some(&links) {
            let _ = self.save(&links);
        }
    }

    fn save(&self, links: &[Link]) -> std::io::Result<()> {
        let folder = self.file.with_file_name("");
        fs::create_dir_all(&folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(&serde_json::to_vec(&(self.root, links))?)?;
        draft.persist(&self.file)?;
        Ok(())
    }
}
