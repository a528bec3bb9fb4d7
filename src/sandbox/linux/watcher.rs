//! Overmounts the files that exist, and then each that appears, for as long as the sandbox runs.

use std::fs::{self, File};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::event::PollFlags;

use super::drafts::is_draft_of_exception;
use super::overmounts::Overmounts;
use super::removals::Removals;
use super::sys;
use super::watches::{ARRIVALS, Change, DEPARTURES, EDITS, Watches};
use crate::policy::Policy;
use crate::sandbox::error::{Attempt, Error, Result};
use crate::sandbox::hard_links::{HardLinks, warn_of_unfound};
use crate::sandbox::plan::{Plan, Restriction, Target};
use crate::sandbox::regions::{self, Region};
use crate::sandbox::rules::{Rules, is_policy_file};
use crate::sandbox::survey::Survey;

pub struct Watcher {
    pub overmounts: Overmounts,
    /// Each version of the policy since the start, the first first. All stay in force, so an edit
    /// can only add protection.
    policies: Vec<Policy>,
    rules: Rules,
    /// Tells where the project is after it has been renamed.
    project: File,
    regions: Vec<Region>,
    /// The files that the policies are read from, and the folders in which such files may appear.
    sources: FxHashSet<PathBuf>,
    /// The overmounted symbolic links, by the path that they lead to.
    links: FxHashMap<PathBuf, FxHashSet<PathBuf>>,
    hard_links: HardLinks,
    watches: Watches,
}

impl Watcher {
    /// Overmounts everything that exists, and returns what that was.
    pub fn start(policy: Policy, rules: Rules, overmounts: Overmounts) -> Result<(Self, Plan)> {
        let project = File::open(&rules.root).to("open the project")?;
        let (regions, sources, links, hard_links) = Default::default();
        let (policies, watches) = (vec![policy], Watches::new()?);
        let mut watcher = Self {
            overmounts,
            policies,
            rules,
            project,
            regions,
            sources,
            links,
            hard_links,
            watches,
        };
        let (mut plan, outcome) = watcher.survey_everything(0);
        outcome?;
        warn_of_unfound(&watcher.apply(&mut plan)?);
        while let Some(wait) = watcher.overmounts.repositories.settle() {
            std::thread::sleep(wait);
        }

        Ok((watcher, plan))
    }

    /// Follows changes until `sandbox` closes. After an error the sandbox must be stopped.
    pub fn serve(&mut self, sandbox: BorrowedFd, mut removals: Option<Removals>) -> Result<()> {
        self.overmounts.is_live = true;
        let mut timeout = None;
        loop {
            let sources = [sandbox, self.watches.as_fd()]
                .into_iter()
                .chain(removals.as_ref().map(AsFd::as_fd));
            let [ended, changed, removing] =
                sys::wait_for(sources, timeout).to("wait for changes")?;
            if !ended.is_empty() {
                return Ok(());
            }
            if !changed.is_empty() {
                self.follow_changes()?;
            }
            match &removals {
                Some(_) if removing.contains(PollFlags::HUP) => removals = None,
                Some(removals) if !removing.is_empty() => {
                    removals
                        .answer(&self.overmounts.disposable, &self.overmounts.view)
                        .to("remove a file")?;
                }
                _ => {}
            }
            for folder in self.overmounts.new_folders.take_due() {
                self.protect_at(&folder)?;
            }
            self.overmounts.spread()?;
            timeout = self
                .overmounts
                .repositories
                .settle()
                .into_iter()
                .chain(self.overmounts.new_folders.time_left())
                .min();
        }
    }

    pub fn descriptors(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.overmounts.descriptors().chain([self.project.as_fd(), self.watches.as_fd()])
    }

    fn follow_changes(&mut self) -> Result<()> {
        let mut brings_rules = false;
        for change in self.watches.changes().to("read changes")? {
            brings_rules |= self.follow(change)?;
        }
        // Reading the policy again takes a survey of everything, which must not hold these up.
        self.overmounts.spread()?;
        if brings_rules { self.reread_policy() } else { Ok(()) }
    }

    /// Says whether the change may have added a rule.
    fn follow(&mut self, change: Change) -> Result<bool> {
        match change {
            Change::Arrived(path) if is_draft_of_exception(&self.policies[0], &path) => Ok(false),
            Change::Arrived(path) | Change::Edited(path) => self.examine(&path),
            Change::Left(path) if fs::symlink_metadata(&path).is_err() => {
                self.overmounts.forget(&path).to(format_args!("unlist {}", path.display()))?;
                Ok(false)
            }
            Change::Moved(folder) if self.rules.root.starts_with(&folder) => {
                let link = format!("/proc/self/fd/{}", self.project.as_raw_fd());
                self.rules.root = fs::read_link(link).to("find the renamed project")?;
                self.protect_everything().map(|()| true)
            }
            Change::Left(_) | Change::Moved(_) => Ok(false),
            Change::Overflow => {
                self.protect_everything()?;
                for index in self.overmounts.repositories.index_paths() {
                    self.examine(&index)?;
                }
                Ok(true)
            }
        }
    }

    /// Overmounts a path and all that depends on it, and says whether it may have added a rule.
    fn examine(&mut self, path: &Path) -> Result<bool> {
        let mut names = vec![path.to_owned()];
        names.extend(self.links.get(path).into_iter().flatten().cloned());
        names.extend(self.overmounts.repositories.changed_by(path));
        let mut brings_rules = false;
        for name in &names {
            let is_source = name.ancestors().take(2).any(|source| self.sources.contains(source));
            brings_rules |= self.protect_at(name)? || is_source && name.exists();
        }
        Ok(brings_rules)
    }

    /// Overmounts what is at and below a path, and says whether a policy file is among it.
    fn protect_at(&mut self, path: &Path) -> Result<bool> {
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

    fn protect_everything(&mut self) -> Result<()> {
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
    fn reread_policy(&mut self) -> Result<()> {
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

    fn survey_everything(&mut self, version: usize) -> (Plan, Result<()>) {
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
    fn apply(&mut self, plan: &mut Plan) -> Result<Vec<PathBuf>> {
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
            let is_source = self.sources.contains(&target.name) || is_policy_file(&target.name);
            match (target.metadata.is_dir(), target.restriction) {
                (true, Restriction::Unreadable) => self.watches.add(&target.name, DEPARTURES)?,
                (true, Restriction::ReadOnly) if is_source => {
                    self.watches.add(&target.name, ARRIVALS | EDITS)?
                }
                (false, restriction) if is_source || restriction == Restriction::Unreadable => {
                    self.watches.add(&target.name, EDITS)?
                }
                _ => {}
            }
        }
        if self.overmounts.is_live {
            self.overmounts.apply(&written_since(plan))?;
        }
        for index in std::mem::take(&mut self.overmounts.repositories.unwatched) {
            self.watches.add(index.parent().unwrap_or(&index), ARRIVALS)?;
        }
        for (real, link) in plan.links.drain(..) {
            self.links.entry(real).or_default().insert(link);
        }
        Ok(unfound)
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
