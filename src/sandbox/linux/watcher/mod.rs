//! Overmounts the files that exist, and then each that appears, for as long as the sandbox runs.

mod changes;
mod protection;
mod requests;

use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::PathBuf;
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::event::PollFlags;

use super::additions::Additions;
use super::calls::Calls;
use super::channel::Channel;
use super::overmounts::Overmounts;
use super::shared_folders::SharedFolders;
use super::sys;
use super::watches::{Change, Watches};
use crate::policy::{Policy, Section};
use crate::sandbox::error::{Attempt, Result};
use crate::sandbox::hard_links::{HardLinks, warn_of_unfound};
use crate::sandbox::plan::Plan;
use crate::sandbox::regions::Region;
use crate::sandbox::rules::Rules;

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
    /// Whether the command's removals reach us, so that it can remove a disposable file.
    hears_removals: bool,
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
            hears_removals: false,
        };
        let (mut plan, outcome) = watcher.survey_everything(0);
        outcome?;
        warn_of_unfound(&watcher.apply(&mut plan)?);
        while let Some(wait) = watcher.overmounts.repositories.settle() {
            std::thread::sleep(wait);
        }

        Ok((watcher, plan))
    }

    /// Whether any rule is under `[use]`.
    pub fn expects_twins(&self) -> bool {
        let files = self.policies[0].loaded_files();
        files.iter().flat_map(|file| file.rules()).any(|rule| rule.section == Section::Use)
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

    fn finish_changes(&mut self) -> Result<()> {
        self.overmounts.spread()?;
        match &mut self.additions {
            Some(additions) if std::mem::take(&mut self.overmounts.twins.has_new) => {
                additions.refresh(&self.overmounts).to("route the brokered hosts")
            }
            _ => Ok(()),
        }
    }

    fn stop_redirecting(&mut self) -> Result<()> {
        self.additions.as_mut().map_or(Ok(()), Additions::stop_redirecting).to("restore the hosts")
    }
}
