//! Runs passes over areas: reads each one's index, brings it up to date and keeps the result.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::area::Area;
use super::budget::Budget;
use super::format::Part;
use super::pass::{Enters, Focus, Gathered, Pass};
use super::store::Store;
use super::tree::Tree;
use crate::host::trace;
use crate::policy::Policy;

/// A project that is listed with less work than this gets no index.
const WORK_WORTH_AN_INDEX: usize = 100;
/// Saving an index costs about as much as listing this many entries.
const WORK_WORTH_SAVING: usize = 30;
/// A tree of up to this many folders is listed afresh, which is cheaper than reading a large index.
const SMALL_TREE: usize = 200;
const CHECKPOINT: Duration = Duration::from_secs(2);
/// The mask's calls keep the links up to date. For an agent with no mask, the guard's do.
const LINKS_LIFE: Duration = Duration::from_secs(60);

pub type OnFolder<'a> = &'a mut dyn FnMut(&Path);

/// Passes that share one budget.
pub struct Survey<'a> {
    policy: &'a Policy,
    budget: Budget,
    /// The areas for which a background pass is due.
    pub unfinished: Vec<Area>,
}

impl<'a> Survey<'a> {
    pub fn new(policy: &'a Policy, budget: Budget) -> Self {
        Self { policy, budget, unfinished: Vec::new() }
    }

    /// With [`Part::All`], every folder is checked.
    pub fn area(
        &mut self,
        area: &Area,
        part: Part,
        named: &[PathBuf],
        on_folder: OnFolder,
    ) -> Gathered {
        if part == Part::All {
            return check_all(self.policy, area, on_folder);
        }
        let mut store = Store::of(area, self.policy);
        let stored = store.load(part);
        let is_new = stored.is_none();
        let tree = stored.unwrap_or_else(Tree::unlisted);
        let mut pass =
            Pass::new(tree, self.policy, area, Focus::Project { named }, &mut self.budget);
        while pass.step(on_folder) {}
        let Pass { tree, gathered, .. } = pass;
        trace!("{}: {gathered}", area.root.display());

        let is_worth_saving = if is_new {
            gathered.work >= WORK_WORTH_AN_INDEX
        } else {
            gathered.work >= WORK_WORTH_SAVING || gathered.has_news
        };
        let grace = if part == Part::Links { LINKS_LIFE } else { Duration::ZERO };
        let is_due =
            gathered.is_cut_short || gathered.listing.has_unchecked && !store.is_resting(grace);
        if (is_worth_saving || is_due)
            && let Some(lock) = store.lock()
        {
            if is_worth_saving && !store.is_overtaken() {
                let is_whole = is_new || gathered.is_rebuilt && !gathered.is_cut_short;
                store.save_up_to(if is_whole { Part::All } else { part }, &tree, &lock);
            }
            if is_new {
                store.remove_unused();
            }
            if is_new || is_due {
                lock.rest(Duration::ZERO);
            }
            if is_due {
                self.unfinished.push(area.clone());
            }
        }
        gathered
    }
}

/// Checks every folder of an area. What is done is kept every few seconds, in case of a kill.
fn check_all(policy: &Policy, area: &Area, on_folder: OnFolder) -> Gathered {
    let (start, mut budget) = (Instant::now(), Budget::unlimited());
    let mut store = Store::of(area, policy);
    let stored = store.load(Part::All);
    let is_new = stored.is_none();
    let tree = stored.unwrap_or_else(Tree::unlisted);
    // Holding the lock tells calls that a pass is under way.
    let mut lock = if is_new { None } else { store.lock() };
    let mut pass = Pass::new(tree, policy, area, Focus::Project { named: &[] }, &mut budget);
    let (mut saved_at, mut saved_work) = (start, 0);
    while pass.step(on_folder) {
        if pass.gathered.work > saved_work && saved_at.elapsed() > CHECKPOINT {
            lock = lock.or_else(|| store.lock());
            // Folders that are still to be checked may be older here than in the smaller parts.
            if let Some(lock) = &lock {
                store.save(Part::All, &pass.tree, lock);
            }
            (saved_at, saved_work) = (Instant::now(), pass.gathered.work);
        }
    }
    let Pass { tree, gathered, .. } = pass;
    trace!("{}: {gathered}", area.root.display());
    if (!is_new || gathered.work >= WORK_WORTH_AN_INDEX)
        && let Some(lock) = lock.or_else(|| store.lock())
    {
        store.save_up_to(Part::All, &tree, &lock);
        lock.rest(start.elapsed());
    }
    gathered
}

/// Checks every folder below one. `project` is the root of the index that has it, if any does.
pub fn check_below(
    policy: &Policy,
    folder: &Path,
    project: Option<&Path>,
    on_folder: OnFolder,
) -> Gathered {
    let (area, mut budget) = (Area::whole(folder), Budget::unlimited());
    let mut pass = Pass::new(Tree::unlisted(), policy, &area, Focus::Below(folder), &mut budget);
    loop {
        if !pass.step(on_folder) {
            return pass.gathered;
        }
        if let Some(root) = project
            && pass.gathered.folders_listed > SMALL_TREE
        {
            let (area, budget) = (Area::whole(root), Budget::unlimited());
            return check_below_by_index(policy, folder, &area, budget, &mut |_| true, on_folder);
        }
    }
}

/// Checks the folders below one by the index of `area`, as far as the budget goes.
pub fn check_below_by_index(
    policy: &Policy,
    folder: &Path,
    area: &Area,
    mut budget: Budget,
    enters: Enters,
    on_folder: OnFolder,
) -> Gathered {
    let mut store = Store::of(area, policy);
    let tree = store.load(Part::All).unwrap_or_else(Tree::unlisted);
    let mut pass = Pass::new(tree, policy, area, Focus::Below(folder), &mut budget).asking(enters);
    let save = |pass: &Pass| store.lock().map(|lock| store.save(Part::All, &pass.tree, &lock));
    // A hook may reach its deadline here. The next call then goes on from the checkpoint.
    let (mut saved_at, mut saved_work) = (Instant::now(), 0);
    while pass.step(on_folder) {
        if pass.gathered.work > saved_work && saved_at.elapsed() > CHECKPOINT / 2 {
            save(&pass);
            (saved_at, saved_work) = (Instant::now(), pass.gathered.work);
        }
    }
    trace!("{}: {}", folder.display(), pass.gathered);
    // Writing a folder's record costs about as much as listing one entry.
    if pass.gathered.work - saved_work > pass.tree.nodes.len() {
        save(&pass);
    }
    pass.gathered
}
