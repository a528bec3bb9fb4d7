//! Finds the protected files that a sweep of a folder would open.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Guard;
use super::refusal::{Judged, Limit, Refusal};
use crate::host::paths::{shared_identity, slashed};
use crate::policy::{self, Entry, Hit, Kind, Operation, Policy, Section, Step, Verdict};
use crate::programs::Selection;

/// So many files are each asked whether they have other names. In a larger sweep it is cheaper to
/// ask the project's protected files instead.
const MOST_ASKED: usize = 2000;
const MOST_LINKED_FOLDERS: usize = 100_000;

/// Something to leave out.
#[derive(Debug, Clone)]
pub(super) struct Found {
    /// Its path from the root of the sweep, with forward slashes.
    pub inside: String,
    pub is_folder: bool,
    pub hit: Hit,
    /// False for noise that holds no secret.
    pub is_required: bool,
}

#[derive(Default)]
pub(super) struct Reach {
    pub found: Vec<Found>,
    /// What else the sweep reaches, which leaving out must not catch.
    ordinary: Vec<(Range<usize>, bool)>,
    ordinary_text: Vec<u8>,
}

impl Reach {
    /// Each path from the root, and whether it is a folder.
    pub fn ordinary(&self) -> impl Iterator<Item = (&[u8], bool)> {
        self.ordinary
            .iter()
            .map(|(range, is_folder)| (&self.ordinary_text[range.clone()], *is_folder))
    }
}

impl Guard<'_> {
    /// For a search: whole folders where a rule covers them, and noise too.
    pub(super) fn reach(&self, root: &Path, selection: &Selection) -> Judged<Reach> {
        Sweep { policy: self.policy, selection, is_search: true, linked: FxHashMap::default() }
            .run(root, 0)
    }

    /// Each `[read]` file by itself.
    pub(super) fn secrets_below(&self, root: &Path, selection: &Selection) -> Judged<Vec<Found>> {
        Ok(Sweep { policy: self.policy, selection, is_search: false, linked: FxHashMap::default() }
            .run(root, 0)?
            .found)
    }
}

struct Sweep<'a> {
    policy: &'a Policy,
    selection: &'a Selection,
    is_search: bool,
    /// A secret behind each linked folder met so far, if it has one.
    linked: FxHashMap<PathBuf, Option<Hit>>,
}

impl Sweep<'_> {
    fn run(&mut self, root: &Path, links_deep: usize) -> Judged<Reach> {
        let spellings = self.policy.spellings(root, true);
        let verdict = self.policy.judge_spellings(&spellings, true, Operation::Read)?;
        let root = spellings.resolved();
        let mut suspects: FxHashSet<_> =
            self.policy.inodes_behind_symlinks(root)?.into_iter().collect();
        let mut walked = self.walk(root, &verdict, &suspects, true)?;
        if !walked.unasked.is_empty() {
            let secrets = self
                .policy
                .secrets_beyond(root, &walked.skipped_folders)?
                .into_iter()
                .chain(std::mem::take(&mut walked.secrets));
            let shared: FxHashSet<_> = secrets
                .filter_map(|path| shared_identity(&path.metadata().ok()?))
                .map(|(_, inode)| inode)
                .collect();
            if walked.unasked.iter().any(|inode| shared.contains(inode)) {
                suspects.extend(shared);
                walked = self.walk(root, &verdict, &suspects, false)?;
            }
        }
        for (link, inside) in walked.linked_folders {
            if let Some(hit) = self.secret_behind(&link, root, links_deep)? {
                walked.reach.found.push(Found { inside, is_folder: true, hit, is_required: true });
            }
        }
        walked.reach.found.sort_by(|a, b| a.inside.cmp(&b.inside));
        Ok(walked.reach)
    }

    fn secret_behind(
        &mut self,
        link: &Path,
        root: &Path,
        links_deep: usize,
    ) -> Judged<Option<Hit>> {
        let target = self.policy.spellings(link, true).resolved().to_owned();
        // Programs do not follow a link back into a folder that they are in.
        if target.starts_with(root) && link.starts_with(&target) {
            return Ok(None);
        }
        if let Some(known) = self.linked.get(&target) {
            return Ok(known.clone());
        }
        if links_deep > 40 || self.linked.len() > MOST_LINKED_FOLDERS {
            return Err(Refusal::Limit(Limit::LinksFollowed));
        }
        self.linked.insert(target.clone(), None);
        let secret = self
            .run(link, links_deep + 1)?
            .found
            .into_iter()
            .find(|found| found.is_required)
            .map(|found| found.hit);
        self.linked.insert(target, secret.clone());
        Ok(secret)
    }

    fn walk<'w>(
        &'w self,
        root: &'w Path,
        verdict: &'w Verdict,
        suspects: &'w FxHashSet<u64>,
        asks: bool,
    ) -> Judged<Walked> {
        let mut walk = Walk {
            sweep: self,
            root,
            verdict,
            suspects,
            left_to_ask: asks.then_some(MOST_ASKED),
            group: None,
            walked: Walked::default(),
        };
        let (mut selector, mut failure) = (self.selection.below(root), None);
        self.policy.walk(root, &mut |entry| {
            walk.walked
                .secrets
                .extend(entry.protection.is_unreadable().then(|| entry.path.to_owned()));
            walk.group.take_if(|group| entry.depth <= group.depth);
            if walk.group.as_ref().is_some_and(|group| group.is_settled)
                || !selector.takes(entry.path, entry.kind, entry.depth)
            {
                walk.walked.skipped_folders.extend(
                    (entry.kind == Kind::Folder && !entry.is_noise())
                        .then(|| entry.path.to_owned()),
                );
                return Step::Skip;
            }
            failure = walk.visit(entry).err();
            if failure.is_some() { Step::Stop } else { Step::Enter }
        })?;
        failure.map_or(Ok(walk.walked), |error| Err(error.into()))
    }
}

#[derive(Default)]
struct Walked {
    reach: Reach,
    linked_folders: Vec<(PathBuf, String)>,
    /// The inodes of the files past [`MOST_ASKED`].
    unasked: Vec<u64>,
    /// Every `[read]` path met, selected or not.
    secrets: Vec<PathBuf>,
    skipped_folders: Vec<PathBuf>,
}

/// A covered folder that is left out whole, and that the walk enters only to learn whether it must be.
struct Group {
    found: Found,
    depth: usize,
    /// Its position in what has been found, once it is there.
    position: Option<usize>,
    is_settled: bool,
}

struct Walk<'a> {
    sweep: &'a Sweep<'a>,
    root: &'a Path,
    /// On the root itself.
    verdict: &'a Verdict,
    /// Inodes of protected files that may be met under other names.
    suspects: &'a FxHashSet<u64>,
    left_to_ask: Option<usize>,
    group: Option<Group>,
    walked: Walked,
}

impl Walk<'_> {
    fn visit(&mut self, entry: &Entry) -> Result<(), policy::Error> {
        let path = slashed(entry.path);
        let inside = &path[self.root.as_os_str().len()..];
        let inside = inside.strip_prefix(b"/").unwrap_or(inside);
        let is_folder = entry.kind == Kind::Folder;
        let found = |hit, is_required| Found {
            inside: String::from_utf8_lossy(inside).into_owned(),
            is_folder,
            hit,
            is_required,
        };
        let covered = |section| {
            entry
                .protection
                .has(section)
                .then(|| entry.rule(section))
                .flatten()
                .map(|rule| Hit { path: entry.path.to_owned(), rule })
        };
        if entry.kind == Kind::Link && entry.path.is_dir() {
            self.walked
                .linked_folders
                .push((entry.path.to_owned(), String::from_utf8_lossy(inside).into_owned()));
            return Ok(());
        }
        let unreadable = || Section::UNREADABLE.into_iter().find_map(covered);
        let secret = if is_folder {
            None
        } else {
            unreadable().map_or_else(|| self.secret_by_other_name(entry), |hit| Ok(Some(hit)))?
        };
        let reach = &mut self.walked.reach;
        match (secret, &mut self.group) {
            (Some(_), Some(group)) => {
                group.is_settled = true;
                match group.position {
                    Some(position) => reach.found[position].is_required = true,
                    None => reach.found.push(group.found.clone()),
                }
            }
            (Some(hit), None) => reach.found.push(found(hit, true)),
            (None, None) if self.sweep.is_search => {
                // Whoever searches inside noise by name wants to see it.
                let noise = || covered(Section::Hide).filter(|_| *self.verdict == Verdict::Allowed);
                let Some(covering) = unreadable()
                    .map(|hit| found(hit, true))
                    .or_else(|| noise().map(|hit| found(hit, false)))
                else {
                    let start = reach.ordinary_text.len();
                    reach.ordinary_text.extend_from_slice(inside);
                    reach.ordinary.push((start..reach.ordinary_text.len(), is_folder));
                    return Ok(());
                };
                let position = (!covering.is_required).then_some(reach.found.len());
                reach.found.extend(position.map(|_| covering.clone()));
                self.group = is_folder.then_some(Group {
                    found: covering,
                    depth: entry.depth,
                    position,
                    is_settled: false,
                });
            }
            (None, _) => {}
        }
        Ok(())
    }

    fn secret_by_other_name(&mut self, entry: &Entry) -> Result<Option<Hit>, policy::Error> {
        let policy = self.sweep.policy;
        if let Verdict::Forbidden(hit) = self.verdict {
            return Ok(Some(hit.clone()));
        }
        let is_suspect = entry.kind == Kind::Link
            || self.suspects.contains(&entry.inode)
            || self.has_other_names(entry);
        Ok(match is_suspect.then(|| policy.judge(entry.path, Operation::Read)).transpose()? {
            Some(Verdict::Forbidden(hit)) => Some(Hit { path: entry.path.to_owned(), ..hit }),
            _ => None,
        })
    }

    fn has_other_names(&mut self, entry: &Entry) -> bool {
        match &mut self.left_to_ask {
            None => {}
            Some(0) => self.walked.unasked.push(entry.inode),
            Some(left) => {
                *left -= 1;
                return entry
                    .path
                    .symlink_metadata()
                    .is_ok_and(|metadata| shared_identity(&metadata).is_some());
            }
        }
        false
    }
}
