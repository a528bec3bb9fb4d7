//! Judges a sweep of a large tree by the index, and not file by file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::by_pattern;
use super::by_walk::Walked;
use super::found::{Found, Purpose, Reached, Sweep};
use crate::guard::context::Guard;
use crate::guard::refusal::Judged;
use crate::host::files::{self, Kind};
use crate::host::trace;
use crate::inventory::Protected;
use crate::policy::{Hit, Section};

/// Says whether a program takes an entry of some kind and depth. It expects them in a walk's order.
type Selector<'a> = Box<dyn FnMut(&Path, Kind, usize) -> bool + 'a>;

/// Asks a [`Selector`] about single paths.
struct Chooser<'a> {
    root: &'a Path,
    selector: Selector<'a>,
    /// The folders that it was last led through, and whether it enters each.
    way: Vec<(PathBuf, bool)>,
}

impl<'a> Chooser<'a> {
    fn new(sweep: Sweep<'a>) -> Self {
        let mut selector = sweep.selection.below(sweep.root);
        let selector = Box::new(move |path: &Path, kind, depth| selector.takes(path, kind, depth));
        Self { root: sweep.root, selector, way: Vec::new() }
    }

    fn takes(&mut self, path: &Path, kind: Kind) -> bool {
        let mut steps: Vec<_> = path.ancestors().take_while(|step| *step != self.root).collect();
        steps.reverse();
        let folders = steps.len() - usize::from(kind != Kind::Folder && !steps.is_empty());
        let shared = self.way.iter().zip(&steps[..folders]).take_while(|(a, b)| a.0 == **b).count();
        self.way.truncate(shared);
        for &folder in &steps[shared..folders] {
            if !self.is_inside() {
                return false;
            }
            let enters = (self.selector)(folder, Kind::Folder, self.way.len() + 1);
            self.way.push((folder.to_owned(), enters));
        }
        self.is_inside() && (kind == Kind::Folder || (self.selector)(path, kind, steps.len()))
    }

    fn is_inside(&self) -> bool {
        self.way.last().is_none_or(|(_, enters)| *enters)
    }
}

impl Guard<'_> {
    /// The sweep follows no links, and no protected file has a second hard link.
    pub(super) fn index_sweep(
        &self,
        sweep: Sweep,
        link_targets: &FxHashSet<PathBuf>,
    ) -> Judged<Walked> {
        let mut chooser = Chooser::new(sweep);
        let mut listing = match sweep.purpose {
            Purpose::Search => {
                self.inventory.for_search(sweep.root, &mut |it| chooser.takes(it, Kind::Folder))
            }
            Purpose::Secrets => self.inventory.below(sweep.root, &mut |_| ()),
        };
        trace!("the index has {} entries below {}", listing.protected.len(), sweep.root.display());
        let mut reach = Reached::default();
        reach.is_partial = true;
        let mut entries = listing.protected;
        // The sweep passes over a link, and meets its target if that is in the tree.
        entries.retain(|entry| entry.target.is_none() && entry.path != sweep.root);
        let mut suspects: Vec<_> = link_targets.iter().cloned().collect();
        if listing.has_unchecked {
            suspects.extend(by_pattern::add_rules(self, sweep, &listing.policy_files, &mut reach)?);
        }
        for path in suspects.into_iter().filter(|it| it.starts_with(sweep.root) && it != sweep.root)
        {
            if let Some(kind) = files::kind(&path)? {
                let mut protection = self.policy.protection(&path, kind == Kind::Folder)?;
                // So that it is judged by all of its names.
                protection.add(Section::Mask);
                entries.push(Protected { path, target: None, kind, protection });
            }
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        listing.unjudged.retain(|it| {
            !it.folder.starts_with(sweep.root) || chooser.takes(&it.folder, Kind::Folder)
        });
        let is_open = |entry: &Protected| {
            !listing.unjudged.iter().any(|it| !it.is_denied && entry.path.starts_with(&it.folder))
        };
        for entry in entries.into_iter().filter(is_open) {
            self.add_entry(sweep, &entry, &mut chooser, &mut reach.found)?;
        }
        if sweep.purpose == Purpose::Search {
            let closed = listing.unjudged.iter().map(|it| sweep.inside(&it.folder));
            add_neighbours(sweep, closed.collect(), &mut chooser, &mut reach)?;
        }
        Ok(Walked { reach, unjudged: listing.unjudged, ..Walked::default() })
    }

    /// Entries come in the order of their paths, so a folder comes just before what it holds.
    fn add_entry(
        &self,
        sweep: Sweep,
        entry: &Protected,
        chooser: &mut Chooser,
        found: &mut Vec<Found>,
    ) -> Judged {
        let Protected { path, kind, protection, .. } = entry;
        let is_folder = *kind == Kind::Folder;
        let holds = |group: &&mut Found| group.is_folder && path.starts_with(&group.hit.path);
        let group = found.last_mut().filter(holds);
        let is_masked = protection.masked_as().is_some();
        let is_noise = sweep.leaves_out_noise && protection.has(Section::Hide);
        let may_matter = match &group {
            Some(group) => !group.is_required && is_masked,
            None => is_masked || is_noise,
        };
        if !may_matter || !chooser.takes(path, *kind) {
            return Ok(());
        }
        let by_name = |sections| -> Judged<_> {
            let rule = self.policy.holding_rule(path, is_folder, sections)?;
            Ok(rule.map(|rule| Hit { path: path.clone(), rule }))
        };
        let secret = match (is_folder, by_name(&Section::UNREADABLE)?) {
            (true, _) if sweep.purpose == Purpose::Secrets => None,
            (false, None) if is_masked => self.swept_secret(path)?,
            (_, hit) => hit,
        };
        match (secret, group) {
            (Some(_), Some(group)) => group.is_required = true,
            (Some(hit), None) => found.push(sweep.found(path, is_folder, hit, true)),
            (None, None) if is_noise => {
                let noise = by_name(&[Section::Hide])?;
                found.extend(noise.map(|hit| sweep.found(path, is_folder, hit, false)));
            }
            (None, _) => {}
        }
        Ok(())
    }
}

/// Lists the folders on the way to each placed or `closed` entry, so that grep can be given the
/// paths around it.
fn add_neighbours(
    sweep: Sweep,
    closed: Vec<Vec<u8>>,
    chooser: &mut Chooser,
    reach: &mut Reached,
) -> Judged {
    let placed = reach.found.iter().filter(|found| found.is_placed());
    let closed = closed.iter().map(|inside| String::from_utf8_lossy(inside).into_owned());
    let mut folders = BTreeSet::new();
    for inside in placed.map(|found| found.inside.clone()).chain(closed) {
        folders.extend(Path::new(&inside).ancestors().skip(1).map(|it| sweep.root.join(it)));
    }
    let left_out: FxHashSet<_> = reach.found.iter().map(|it| sweep.root.join(&it.inside)).collect();
    for folder in folders {
        for entry in files::list(&folder)? {
            let path = folder.join(entry.name);
            let is_plain = matches!(entry.kind, Kind::File | Kind::Folder);
            if is_plain && !left_out.contains(&path) && chooser.takes(&path, entry.kind) {
                reach.add_ordinary(&sweep.inside(&path), entry.kind == Kind::Folder);
            }
        }
    }
    Ok(())
}
