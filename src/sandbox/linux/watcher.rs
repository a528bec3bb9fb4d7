//! Overmounts the files that exist, and then each that appears, for as long as the sandbox runs.

use std::fs::{self, File};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::event::PollFlags;
use rustix::fs::OFlags;
use rustix::io::Errno;

use super::additions::Additions;
use super::calls::{CallKind, Calls, Completion};
use super::channel::Channel;
use super::drafts::is_draft_of_exception;
use super::edit_call::EditCall;
use super::messages::{FileChange, Order, Reply};
use super::overmounts::Overmounts;
use super::real_files::open_real;
use super::removals;
use super::shared_folders::SharedFolders;
use super::sys;
use super::watches::{ARRIVALS, Change, DEPARTURES, EDITS, Watches};
use super::work_trees::Removal;
use crate::policy::Policy;
use crate::sandbox::error::{Attempt, Error, Result};
use crate::sandbox::hard_links::{HardLinks, warn_of_unfound};
use crate::sandbox::plan::{Plan, Restriction, Target};
use crate::sandbox::regions::{self, Region};
use crate::sandbox::rules::{Rules, is_policy_file};
use crate::sandbox::survey::Survey;
use crate::secrets::edit::Edit;

pub struct Watcher {
    pub overmounts: Overmounts,
    /// None inside another run, whose own still serve.
    pub additions: Option<Additions>,
    started: SystemTime,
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
    pub fn start(
        policy: Policy,
        rules: Rules,
        overmounts: Overmounts,
        started: SystemTime,
    ) -> Result<(Self, Plan)> {
        let project = File::open(&rules.root).to("open the project")?;
        let (regions, sources, links, hard_links) = Default::default();
        let watches = Watches::new(SharedFolders::new(overmounts.shared_folders()))?;
        let policies = vec![policy];
        let mut watcher = Self {
            overmounts,
            additions: None,
            started,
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

    /// The kinds of call for which the watcher is likely to be needed. Each slows those calls.
    pub fn calls_to_report(&self) -> Vec<CallKind> {
        let wanted = [
            (
                CallKind::Remove,
                !self.overmounts.disposable.is_empty()
                    || removals::awaits_packages(self.policies[0].cwd()),
            ),
            (CallKind::Rename, !self.overmounts.settings.is_empty() || self.overmounts.has_twins()),
            (CallKind::Open, self.watches.shared.has_protected_files()),
            (
                CallKind::Connect,
                self.additions.as_ref().is_some_and(Additions::redirects_connections),
            ),
        ];
        wanted.into_iter().filter(|(_, is_wanted)| *is_wanted).map(|(kind, _)| kind).collect()
    }

    /// Follows changes until `sandbox` closes. After an error the sandbox must be stopped.
    pub fn serve(
        &mut self,
        sandbox: BorrowedFd,
        errands: &Channel,
        calls: Option<&Calls>,
    ) -> Result<()> {
        (self.overmounts.is_live, self.rules.is_live) = (true, true);
        let (mut errands, mut calls) = (Some(errands), calls);
        if calls.is_none() {
            self.stop_redirecting()?;
        }
        let mut timeout = self.watches.shared.time_left();
        loop {
            // A source that has closed is replaced by one that ends the loop anyway.
            let sources = [
                sandbox,
                self.watches.as_fd(),
                errands.map_or(sandbox, AsFd::as_fd),
                calls.map_or(sandbox, AsFd::as_fd),
            ];
            let [ended, changed, asked, called] =
                sys::wait_for(sources.into_iter(), timeout).to("wait for changes")?;
            if !ended.is_empty() {
                return Ok(());
            }
            let mut changes: Vec<_> =
                self.watches.shared.poll().into_iter().map(Change::Edited).collect();
            if !changed.is_empty() {
                changes.append(&mut self.watches.changes().to("read changes")?);
            }
            self.follow_changes(changes)?;
            if let Some(channel) = errands
                && !asked.is_empty()
                && !self.run_errand(channel)?
            {
                errands = None;
                self.stop_redirecting()?;
            }
            match calls {
                Some(_) if called.contains(PollFlags::HUP) => calls = None,
                Some(calls) if !called.is_empty() => self.answer(calls)?,
                _ => {}
            }
            for folder in self.overmounts.new_folders.take_due() {
                self.protect_at(&folder)?;
            }
            self.finish_changes()?;
            let waits = [
                self.overmounts.repositories.settle(),
                self.overmounts.new_folders.time_left(),
                self.watches.shared.time_left(),
            ];
            timeout = waits.into_iter().flatten().min();
        }
    }

    pub fn descriptors(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        let additions = self.additions.iter().flat_map(Additions::descriptors);
        self.overmounts
            .descriptors()
            .chain(additions)
            .chain([self.project.as_fd(), self.watches.as_fd()])
    }

    fn answer(&mut self, calls: &Calls) -> Result<()> {
        let Some(call) = calls.next() else { return Ok(()) };
        let overmounts = &self.overmounts;
        let completion = match call.kind {
            CallKind::Remove => {
                overmounts.disposable.remove(&call, &overmounts.view).to("remove a file")?
            }
            CallKind::Rename if let Some(request) = EditCall::of(&call) => {
                let reply = self.edit(request.twin.as_fd(), request.edit.clone())?;
                Completion::Done(request.reply(&reply).map_err(|_| Errno::IO))
            }
            CallKind::Rename => {
                overmounts.settings.save(&call, |file| overmounts.history.is_fixed(file))
            }
            CallKind::Connect => match &self.additions {
                Some(it) if it.hands_over(&call, calls, &overmounts.outside) => return Ok(()),
                _ => Completion::ByKernel,
            },
            CallKind::Open => {
                let named = call.path(0).map(|path| self.watches.shared.protected_along(&path));
                let mut replaced: Vec<_> = named.into_iter().flatten().collect();
                replaced.retain(|path| overmounts.shows_unprotected(path));
                self.follow_changes(replaced.into_iter().map(Change::Arrived).collect())?;
                Completion::ByKernel
            }
        };
        calls.complete(call.id, completion);
        Ok(())
    }

    /// Says whether the process outside still lives.
    fn run_errand(&mut self, errands: &Channel) -> Result<bool> {
        let Ok((change, descriptors)) = errands.receive() else { return Ok(false) };
        let reply: Reply<bool> = match change {
            FileChange::Edit(edit) => match descriptors.first() {
                Some(twin) => self.edit(twin.as_fd(), edit)?,
                None => Err("no file was given".to_owned()),
            },
            FileChange::RemoveWorkTree(folder) => {
                let (history, started) = (&self.overmounts.history, self.started);
                let removal = Removal { history, started, folder: Path::new(&folder) };
                let removed = removal.carry_out(&self.overmounts.view).to("remove a work tree")?;
                removed.map(|()| true).map_err(|error| error.to_string())
            }
        };
        Ok(errands.send(&reply, &[]).is_ok())
    }

    fn edit(&mut self, twin: BorrowedFd, edit: Edit) -> Result<Reply<bool>> {
        let target = self.overmounts.beneath(twin).cloned();
        let Some(target) = &target.filter(|file| !self.overmounts.history.is_fixed(file)) else {
            return Ok(Err("the policy does not let the agent change this file".to_owned()));
        };
        let order = Order::Edit { path: target.path.clone().into(), edit };
        let edited = open_real(target, OFlags::RDWR)
            .and_then(|file| self.overmounts.outside.ask(&order, &[file.as_fd()]));
        // The next command must find the new twin.
        self.examine(&target.name)?;
        self.finish_changes()?;
        Ok(edited.unwrap_or_else(|error| Err(error.to_string())))
    }

    fn finish_changes(&mut self) -> Result<()> {
        self.overmounts.spread()?;
        match &mut self.additions {
            Some(additions) if std::mem::take(&mut self.overmounts.has_new_twins) => {
                additions.refresh(&self.overmounts.outside).to("route the brokered hosts")
            }
            _ => Ok(()),
        }
    }

    fn stop_redirecting(&mut self) -> Result<()> {
        self.additions.as_mut().map_or(Ok(()), Additions::stop_redirecting).to("restore the hosts")
    }

    fn follow_changes(&mut self, changes: Vec<Change>) -> Result<()> {
        let mut brings_rules = false;
        for change in changes {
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
        if let Some(folder) = path.parent()
            && self.overmounts.new_folders.take_empty(folder)
        {
            names.push(folder.to_owned());
        }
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
