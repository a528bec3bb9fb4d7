//! Follows a sweep entry by entry. That is exact, and takes as long as the tree is large.

use std::path::{Path, PathBuf};
use std::time::Instant;

use rustc_hash::FxHashSet;

use super::found::{Found, Purpose, Reached, Sweep};
use crate::guard::context::Guard;
use crate::guard::refusal::Judged;
use crate::host::files::{self, Kind};
use crate::host::pace::Pace;
use crate::host::paths::shared_identity;
use crate::policy::{Entry, Hit, Section, Step, Unjudged};

/// A larger tree is judged by the index. Entering a folder counts as this many entries.
const MOST_ENTRIES: usize = 10_000;
const ENTRIES_PER_FOLDER: usize = 20;
/// So many files are each asked whether they have other names. In a larger sweep it is cheaper to
/// ask the protected files instead.
const MOST_ASKED: usize = 32;

/// Ends a walk that has grown large or slow.
#[derive(Default)]
pub struct Limit {
    entries: usize,
    pace: Pace,
    entered_at: Option<Instant>,
}

impl Limit {
    /// Counts an entry, and says whether the walk is past the limit.
    pub fn is_passed(&mut self) -> bool {
        self.entries += 1;
        if let Some(entered_at) = self.entered_at.take() {
            // Opening, two reads and closing.
            self.pace.add(entered_at.elapsed(), 4);
        }
        self.entries > MOST_ENTRIES || self.pace.is_slow()
    }

    pub fn enter_folder(&mut self) {
        self.entries += ENTRIES_PER_FOLDER;
        self.entered_at = Some(Instant::now());
    }
}

#[derive(Default)]
pub struct Walked {
    pub reach: Reached,
    pub linked_folders: Vec<PathBuf>,
    pub unjudged: Vec<Unjudged>,
    /// Whether it passed its limit, and so tells nothing.
    pub is_cut_short: bool,
}

/// A matched folder that is left out whole. The walk enters it only to learn whether it must be.
struct Group {
    found: Found,
    depth: usize,
    /// Its position in what has been found, once it is there.
    position: Option<usize>,
    is_settled: bool,
}

struct Walk<'a> {
    guard: &'a Guard<'a>,
    sweep: Sweep<'a>,
    /// The rule that forbids the root itself, by any of its names.
    root_hit: Option<&'a Hit>,
    link_targets: &'a FxHashSet<PathBuf>,
    asked: usize,
    hard_linked: Option<FxHashSet<u64>>,
    group: Option<Group>,
    walked: Walked,
}

impl Guard<'_> {
    /// `link_targets` are the real paths of the files that protected names link to.
    pub(super) fn walk_sweep(
        &self,
        sweep: Sweep,
        root_hit: Option<&Hit>,
        link_targets: &FxHashSet<PathBuf>,
        mut limit: Option<Limit>,
    ) -> Judged<Walked> {
        let (asked, hard_linked, group, walked) = Default::default();
        let mut walk =
            Walk { guard: self, sweep, root_hit, link_targets, asked, hard_linked, group, walked };
        let (mut selector, mut outcome) = (sweep.selection.below(sweep.root), Ok(()));
        let unjudged = self.policy.walk_past_faults(sweep.root, &mut |entry| {
            if limit.as_mut().is_some_and(Limit::is_passed) {
                walk.walked.is_cut_short = true;
                return Step::Stop;
            }
            walk.group.take_if(|group| entry.depth <= group.depth);
            let is_settled = walk.group.as_ref().is_some_and(|group| group.is_settled);
            if is_settled || !selector.takes(entry.path, entry.kind, entry.depth) {
                return Step::Skip;
            }
            if let Err(refusal) = walk.visit(entry) {
                outcome = Err(refusal);
                return Step::Stop;
            }
            if let (Some(limit), Kind::Folder) = (&mut limit, entry.kind) {
                limit.enter_folder();
            }
            Step::Enter
        });
        outcome.map(|()| Walked { unjudged, ..walk.walked })
    }
}

impl Walk<'_> {
    fn visit(&mut self, entry: &Entry) -> Judged {
        if entry.kind == Kind::Link && entry.path.is_dir() {
            self.walked.linked_folders.push(entry.path.to_owned());
            return Ok(());
        }
        let is_folder = entry.kind == Kind::Folder;
        let secret = if is_folder { None } else { self.secret(entry)? };
        let (sweep, reach) = (self.sweep, &mut self.walked.reach);
        match (secret, &mut self.group) {
            (Some(_), Some(group)) => {
                group.is_settled = true;
                match group.position {
                    Some(position) => reach.found[position].is_required = true,
                    None => reach.found.push(group.found.clone()),
                }
            }
            (Some(hit), None) => reach.found.push(sweep.found(entry.path, false, hit, true)),
            (None, None) if sweep.purpose == Purpose::Search => self.visit_harmless(entry),
            (None, _) => {}
        }
        Ok(())
    }

    /// An entry that is no secret itself. It may be noise, or a folder for secrets.
    fn visit_harmless(&mut self, entry: &Entry) {
        let (sweep, reach) = (self.sweep, &mut self.walked.reach);
        let is_folder = entry.kind == Kind::Folder;
        let (found, position) = if is_folder && let Some(hit) = entry.hit(&Section::UNREADABLE) {
            (sweep.found(entry.path, true, hit, true), None)
        } else if sweep.leaves_out_noise
            && let Some(hit) = entry.hit(&[Section::Hide])
        {
            let noise = sweep.found(entry.path, is_folder, hit, false);
            reach.found.push(noise.clone());
            (noise, Some(reach.found.len() - 1))
        } else {
            // As an operand, a pipe would be opened.
            if entry.kind != Kind::Pipe {
                reach.add_ordinary(&sweep.inside(entry.path), is_folder);
            }
            return;
        };
        if is_folder {
            self.group = Some(Group { found, depth: entry.depth, position, is_settled: false });
        }
    }

    fn secret(&mut self, entry: &Entry) -> Judged<Option<Hit>> {
        if !self.guard.policy.may_be_test_key(entry.path)
            && let Some(hit) = entry.hit(&Section::UNREADABLE)
        {
            return Ok(Some(hit));
        }
        if let Some(hit) = self.root_hit {
            return Ok(Some(hit.clone()));
        }
        let is_suspect = entry.protection.masked_as().is_some()
            || entry.kind == Kind::Link
            || !self.link_targets.is_empty() && self.link_targets.contains(entry.path)
            || self.may_be_hard_link(entry)?;
        if is_suspect { self.guard.swept_secret(entry.path) } else { Ok(None) }
    }

    fn may_be_hard_link(&mut self, entry: &Entry) -> Judged<bool> {
        if self.asked < MOST_ASKED {
            self.asked += 1;
            // One that cannot be asked is judged in full.
            let metadata = files::link_metadata(entry.path);
            return Ok(metadata.map_or(true, |it| it.as_ref().and_then(shared_identity).is_some()));
        }
        if self.hard_linked.is_none() {
            self.hard_linked = Some(self.guard.inventory.hard_linked_inodes(self.sweep.root)?);
        }
        Ok(self.hard_linked.as_ref().is_some_and(|inodes| inodes.contains(&entry.inode)))
    }
}

impl Guard<'_> {
    /// The rule that keeps a file from being read by any of its names, as a hit on this one.
    pub(super) fn swept_secret(&self, path: &Path) -> Judged<Option<Hit>> {
        Ok(self.unreadable(path)?.map(|hit| Hit { path: path.to_owned(), ..hit }))
    }
}
