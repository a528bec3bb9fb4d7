//! Finds the protected files that a sweep of a folder would open.

mod by_index;
mod by_pattern;
mod by_walk;
pub(super) mod found;

use std::path::{Path, PathBuf};

use by_walk::{Limit as WalkLimit, Walked};
use found::{Found, Purpose, Reached, Sweep};
use rustc_hash::FxHashMap;

use super::context::Guard;
use super::refusal::{Judged, Limit, Refusal};
use crate::host::files::Kind;
use crate::policy::{Hit, Operation, Section, Step, Verdict};
use crate::programs::Selection;

const MOST_LINKED_FOLDERS: usize = 100_000;
const MOST_LINKS_DEEP: usize = 40;

/// A secret behind each linked folder met so far, if it has one.
#[derive(Default)]
struct Followed {
    secrets: FxHashMap<PathBuf, Option<Hit>>,
    depth: usize,
}

impl Guard<'_> {
    /// What a search must leave out, and the noise that it should.
    pub(super) fn reach(&self, root: &Path, selection: &Selection) -> Judged<Reached> {
        self.sweep(root, selection, Purpose::Search, &mut Followed::default())
    }

    /// Each file that may not be read, by itself.
    pub(super) fn secrets_below(&self, root: &Path, selection: &Selection) -> Judged<Vec<Found>> {
        Ok(self.sweep(root, selection, Purpose::Secrets, &mut Followed::default())?.found)
    }

    /// The topmost `[hide]` entries below a folder. In a large tree, those near its top.
    pub(super) fn noise_below(&self, root: &Path, selection: &Selection) -> Vec<Found> {
        let root = self.policy.spellings(root, true);
        let (root, purpose) = (root.resolved(), Purpose::Search);
        let scope = self.policy.scope_in(root);
        if !scope.hides_noise() || scope.inherited().has(Section::Hide) {
            return Vec::new();
        }
        let sweep = Sweep { root, selection, purpose, leaves_out_noise: true };
        let (mut selector, mut limit) = (selection.below(root), WalkLimit::default());
        let mut noise = Vec::new();
        // Names are no secret, so a folder that cannot be judged is simply listed.
        let _ = self.policy.walk_past_faults(root, &mut |entry| {
            let (is_far, is_folder) = (limit.is_passed(), entry.kind == Kind::Folder);
            if let Some(hit) = entry.hit(&[Section::Hide]) {
                let kind = if is_folder { Kind::Folder } else { Kind::File };
                if selector.takes(entry.path, kind, entry.depth) {
                    noise.push(sweep.found(entry.path, is_folder, hit, false));
                }
            } else if is_folder
                && !is_far
                && !entry.is_noise()
                && selector.takes(entry.path, entry.kind, entry.depth)
            {
                limit.enter_folder();
                return Step::Enter;
            }
            Step::Skip
        });
        noise.sort_by(|a, b| a.inside.cmp(&b.inside));
        noise
    }

    fn sweep(
        &self,
        root: &Path,
        selection: &Selection,
        purpose: Purpose,
        followed: &mut Followed,
    ) -> Judged<Reached> {
        let spellings = self.policy.spellings(root, true);
        let verdict = self.inventory.judge_spellings(&spellings, true, Operation::Read)?;
        let leaves_out_noise = purpose == Purpose::Search && verdict == Verdict::Allowed;
        let sweep = Sweep { root: spellings.resolved(), selection, purpose, leaves_out_noise };
        let Walked { mut reach, linked_folders, unjudged, .. } = self.survey(sweep, &verdict)?;
        for folder in unjudged.into_iter().filter(|folder| !folder.is_denied) {
            if purpose == Purpose::Secrets || sweep.root.starts_with(&folder.folder) {
                return Err(folder.error.into());
            }
            reach.close(sweep.found(&folder.folder, true, folder.as_hit(), true));
        }
        for link in linked_folders {
            if let Some(hit) = self.secret_behind(&link, sweep, followed)? {
                reach.found.push(sweep.found(&link, true, hit, true));
            }
        }
        reach.found.sort_by(|a, b| a.inside.cmp(&b.inside));
        Ok(reach)
    }

    /// Walks a small tree, and asks the index about a large one.
    fn survey(&self, sweep: Sweep, verdict: &Verdict) -> Judged<Walked> {
        let link_targets = self.inventory.link_targets_in(sweep.root);
        let root_hit = match verdict {
            Verdict::Forbidden(hit) => Some(hit),
            Verdict::Allowed | Verdict::Hidden(_) => None,
        };
        // The index knows neither ordinary links nor ordinary files' inodes.
        if !sweep.selection.follows_links && root_hit.is_none() {
            let walked = self.walk_sweep(sweep, None, &link_targets, Some(WalkLimit::default()))?;
            if !walked.is_cut_short {
                return Ok(walked);
            }
            if self.inventory.hard_linked_inodes(sweep.root)?.is_empty() {
                return self.index_sweep(sweep, &link_targets);
            }
        }
        self.walk_sweep(sweep, root_hit, &link_targets, None)
    }

    fn secret_behind(
        &self,
        link: &Path,
        sweep: Sweep,
        followed: &mut Followed,
    ) -> Judged<Option<Hit>> {
        let target = self.policy.spellings(link, true).resolved().to_owned();
        // Programs do not follow a link back into a folder that they are in.
        if target.starts_with(sweep.root) && link.starts_with(&target) {
            return Ok(None);
        }
        if let Some(known) = followed.secrets.get(&target) {
            return Ok(known.clone());
        }
        if followed.depth > MOST_LINKS_DEEP || followed.secrets.len() > MOST_LINKED_FOLDERS {
            return Err(Refusal::Limit(Limit::LinksFollowed));
        }
        followed.secrets.insert(target.clone(), None);
        followed.depth += 1;
        let behind = self.sweep(link, sweep.selection, sweep.purpose, followed)?.found;
        followed.depth -= 1;
        let secret = behind.into_iter().find(|found| found.is_required).map(|found| found.hit);
        followed.secrets.insert(target, secret.clone());
        Ok(secret)
    }
}
