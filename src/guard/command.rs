//! Judges a command line by what the shell module says that it would touch.

use std::path::Path;

use super::call::{Dialect, Masking};
use super::context::Guard;
use super::decision::{Decision, LeftOut, Narrowing, Rewrite};
use super::new_names::NewName;
use super::refusal::{Judged, Refusal};
use super::{markers, permissions};
use crate::host::trace;
use crate::shell::{self, Access, Edits, Effect};

/// What the accesses of a command have added up to so far.
#[derive(Default)]
struct Progress {
    edits: Edits,
    left_out: LeftOut,
    new_names: Vec<NewName>,
}

impl Guard<'_> {
    pub(super) fn judge_command(
        &self,
        command: &str,
        dialect: Dialect,
        cwd: &Path,
    ) -> Judged<LeftOut> {
        let (limits, has_marker) = (self.command_rules()?, markers::has_marker(command));
        let keeps_commands = has_marker || !limits.is_empty();
        let analysis = shell::analyze(command, dialect, cwd, self.policy, keeps_commands)?;
        trace!("{dialect:?} in {}: {} accesses", cwd.display(), analysis.accesses.len());
        limits.iter().try_for_each(|rules| permissions::check(rules, command, &analysis))?;
        let mut progress = Progress::default();
        for access in &analysis.accesses {
            self.judge_access(access, &mut progress)?;
        }
        if has_marker {
            let writes = analysis.accesses.iter().any(is_write);
            markers::check_command(command, &analysis.commands, writes)?;
        }
        let Progress { edits, mut left_out, .. } = progress;
        if !edits.is_empty() {
            left_out.rewrite = Some(Rewrite::Command(analysis.sources.rewritten(edits)));
        }
        Ok(left_out)
    }

    fn judge_access(&self, access: &Access, progress: &mut Progress) -> Judged {
        let Progress { edits, left_out, new_names } = progress;
        new_names.iter().try_for_each(|name| self.check_through(name, access))?;
        match access {
            Access::Path(path, effect) => self.check(path, effect),
            Access::Tree(root, selection) => self.check_tree(root, selection),
            Access::Transfer(transfer) => {
                let name = self.check_transfer(transfer, new_names)?;
                if name.matters() {
                    new_names.push(name);
                }
                Ok(())
            }
            Access::Search(search) => self.narrow_search(search, edits, left_out),
            Access::Git(sweep) => self.narrow_git(sweep, edits, left_out),
            Access::Tamper(what) => Err(Refusal::Tamper(what.clone())),
        }
    }

    /// The decision on each access of one command, as if those before it had passed.
    pub fn explain(&self, accesses: &[Access], masking: Masking) -> Vec<Decision> {
        let (guard, mut progress) = (self.with_masking(masking), Progress::default());
        let decide = |access| {
            let judged = guard.judge_access(access, &mut progress);
            match (judged, std::mem::take(&mut progress.left_out)) {
                (Err(refusal), _) => Decision::Refuse(refusal),
                (Ok(()), left_out) if left_out.hits.is_empty() => Decision::Pass,
                (Ok(()), left_out) => Decision::Narrow(Narrowing::new(Vec::new(), left_out)),
            }
        };
        accesses.iter().map(decide).collect()
    }
}

fn is_write(access: &Access) -> bool {
    matches!(access, Access::Path(_, effect)
        if !matches!(effect, Effect::Show | Effect::Read | Effect::Named | Effect::Source(_)))
}
