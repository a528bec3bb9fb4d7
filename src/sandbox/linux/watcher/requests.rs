//! What programs inside ask of the watcher: reported system calls, and errands.

use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use rustix::fs::OFlags;
use rustix::io::Errno;

use super::Watcher;
use crate::sandbox::error::{Attempt, Result};
use crate::sandbox::linux::additions::Additions;
use crate::sandbox::linux::calls::{CallKind, Calls, Completion};
use crate::sandbox::linux::channel::Channel;
use crate::sandbox::linux::edit_call::EditCall;
use crate::sandbox::linux::messages::{FileChange, Order, Reply};
use crate::sandbox::linux::real_files::open_real;
use crate::sandbox::linux::removals;
use crate::sandbox::linux::watches::Change;
use crate::sandbox::linux::work_trees::Removal;
use crate::secrets::edit::Edit;

impl Watcher {
    /// The kinds of call for which the watcher is likely to be needed. Each slows those calls.
    pub fn calls_to_report(&mut self) -> Vec<CallKind> {
        self.hears_removals = !self.overmounts.disposable.is_empty()
            || removals::awaits_packages(self.policies[0].cwd());
        let wanted = [
            (CallKind::Remove, self.hears_removals),
            (CallKind::Rename, !self.overmounts.settings.is_empty() || self.expects_twins()),
            (CallKind::Open, self.watches.shared.has_protected_files()),
            (
                CallKind::Connect,
                self.additions.as_ref().is_some_and(Additions::redirects_connections),
            ),
        ];
        wanted.into_iter().filter(|(_, is_wanted)| *is_wanted).map(|(kind, _)| kind).collect()
    }

    pub(super) fn answer(&mut self, calls: &Calls) -> Result<()> {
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
                let unchanged = overmounts.twins.save_unchanged(&call, &overmounts.placeholders);
                let is_fixed = |file: &_| overmounts.history.is_fixed(file);
                unchanged.unwrap_or_else(|| overmounts.settings.save(&call, is_fixed))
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
    pub(super) fn run_errand(&mut self, errands: &Channel) -> Result<bool> {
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
        let target = self.overmounts.twins.beneath(twin, &self.overmounts.placeholders).cloned();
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
}
