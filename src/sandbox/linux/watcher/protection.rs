//! Surveys paths under every version of the policy, overmounts what is found, and watches it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::Watcher;
use crate::policy::Policy;
use crate::sandbox::error::{Error, Result};
use crate::sandbox::linux::watches::{ARRIVALS, DEPARTURES, EDITS};
use crate::sandbox::plan::{Plan, Restriction, Target};
use crate::sandbox::regions;
use crate::sandbox::rules::is_policy_file;
use crate::sandbox::survey::Survey;

impl Watcher {
    /// Overmounts what is at and below a path, and says whether a policy file is among it.
    pub(super) fn protect_at(&mut self, path: &Path) -> Result<bool> {
        let part = self.regions.iter().filter_map(|region| region.part_at(path)).max();
        let below: Vec<_> =
            self.regions.iter().filter(|region| region.path.starts_with(path)).cloned().collect();
        let mut has_policy = false;
        self.with_every_policy(|watcher, version| {
            let (mut plan, outcome) = watcher.survey(version, |survey| {
                part.iter().try_for_each(|part| survey.region(part))?;
                below
                    .iter()
                    .filter(|region| region.path != path)
                    .try_for_each(|region| survey.approach(region))
            });
            plan.targets.extend(watcher.hard_links.other_name(path));
            has_policy |= plan.targets.iter().any(|target| is_policy_file(&target.name));
            watcher.apply(&mut plan).map(|_| outcome)
        })?;
        Ok(has_policy)
    }

    pub(super) fn protect_everything(&mut self) -> Result<()> {
        self.with_every_policy(|watcher, version| {
            let (mut plan, outcome) = watcher.survey_everything(version);
            watcher.apply(&mut plan).map(|_| outcome)
        })
    }

    /// `work` fails at once if an overmount does, and gives its survey's outcome otherwise. One
    /// whole survey is enough: a version may trip over a broken file that another read while it was
    /// sound.
    fn with_every_policy(
        &mut self,
        mut work: impl FnMut(&mut Self, usize) -> Result<Result<()>>,
    ) -> Result<()> {
        let mut outcome = work(self, 0)?;
        for version in 1..self.policies.len() {
            outcome = outcome.or(work(self, version)?);
        }
        outcome
    }

    /// Adds the policy as it is now, unless it is broken or says nothing new.
    pub(super) fn reread_policy(&mut self) -> Result<()> {
        let Ok(policy) = self.policies[0].reopened() else { return Ok(()) };
        self.policies.push(policy);
        let version = self.policies.len() - 1;
        let (mut plan, outcome) = self.survey_everything(version);
        self.apply(&mut plan)?;
        let files = self.policies[version].loaded_files();
        let says_the_same = |earlier: &Policy| {
            let known = earlier.loaded_files();
            files.iter().all(|file| known.contains(file))
        };
        if self.policies[..version].iter().any(says_the_same) {
            self.policies.pop();
        }
        match outcome {
            Err(Error::Policy(_)) => Ok(()),
            outcome => outcome,
        }
    }

    fn survey(
        &self,
        version: usize,
        work: impl FnOnce(&mut Survey) -> Result<()>,
    ) -> (Plan, Result<()>) {
        let watches = &self.watches;
        let watch = |folder: &Path| watches.add(folder, ARRIVALS);
        let mut survey = Survey::new(&self.policies[version], &self.rules, &watch);
        let outcome = work(&mut survey);
        (survey.plan, outcome)
    }

    pub(super) fn survey_everything(&mut self, version: usize) -> (Plan, Result<()>) {
        let mut regions = Vec::new();
        let surveyed =
            self.survey(version, |survey| survey.everything().map(|found| regions = found));
        self.regions.extend(regions);
        self.regions.sort();
        self.regions.dedup();
        self.sources.extend(regions::sources(&self.policies[version], &self.rules));
        surveyed
    }

    /// Returns the files with a hard link that was not found.
    pub(super) fn apply(&mut self, plan: &mut Plan) -> Result<Vec<PathBuf>> {
        // Searching for other names can take long, so the known ones are overmounted first.
        self.overmounts.apply(plan)?;
        let mut other_names = Plan::default();
        let unfound = self.hard_links.find(
            plan,
            &mut other_names.targets,
            &self.policies[0],
            &self.rules.root,
        );
        self.overmounts.apply(&other_names)?;
        plan.targets.append(&mut other_names.targets);

        for target in &plan.targets {
            if target.restriction > Restriction::ReadOnly || target.metadata.is_file() {
                self.watches.shared.note_protected(&target.path);
            }
            let is_source = self.sources.contains(&target.name) || is_policy_file(&target.name);
            match (target.metadata.is_dir(), target.restriction) {
                (true, Restriction::Twin | Restriction::Unreadable) => {
                    self.watches.add(&target.name, DEPARTURES)?
                }
                (true, Restriction::ReadOnly) if is_source => {
                    self.watches.add(&target.name, ARRIVALS | EDITS)?
                }
                (false, restriction) if is_source || restriction > Restriction::ReadOnly => {
                    self.watches.add(&target.name, EDITS)?
                }
                _ => {}
            }
        }
        if self.overmounts.is_live {
            self.overmounts.apply(&written_since(plan))?;
            self.trust_new_packages(plan);
        }
        for index in std::mem::take(&mut self.overmounts.repositories.unwatched) {
            self.watches.add(index.parent().unwrap_or(&index), ARRIVALS)?;
            // Git may have written it since it was read, and before it was watched.
            if self.overmounts.is_live {
                self.examine(&index)?;
            }
        }
        for (real, link) in plan.links.drain(..) {
            self.links.entry(real).or_default().insert(link);
        }
        Ok(unfound)
    }

    /// Only Python's installers are known to leave a file alone once they have written it.
    fn trust_new_packages(&mut self, plan: &Plan) {
        let Some(additions) = self.additions.as_ref().filter(|_| self.hears_removals) else {
            return;
        };
        let is_pythons = |bundle: &&PathBuf| bundle.iter().any(|part| part == "site-packages");
        for bundle in plan.library_bundles.iter().filter(is_pythons) {
            // If it has gone meanwhile, no program needs it.
            let _ = additions.trust(bundle, &mut self.overmounts);
        }
    }
}

/// The files that changed after the survey saw them, and so perhaps before they were watched.
fn written_since(plan: &Plan) -> Plan {
    let changed =
        plan.targets.iter().filter(|target| target.metadata.is_file()).filter_map(|target| {
            let (before, metadata) = (&target.metadata, fs::symlink_metadata(&target.path).ok()?);
            let is_written = metadata.len() != before.len()
                || metadata.modified().ok() != before.modified().ok();
            (is_written && metadata.ino() == before.ino())
                .then(|| Target { metadata, ..target.clone() })
        });
    Plan { targets: changed.collect(), ..Plan::default() }
}
