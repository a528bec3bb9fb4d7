//! Judges a command line by what the shell module says that it would touch.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::call::{Change, Dialect, Masking};
use super::context::Guard;
use super::decision::{Decision, LeftOut, Narrowing, Rewrite};
use super::new_names::NewName;
use super::refusal::{Judged, Refusal};
use super::{markers, permissions};
use crate::host::trace;
use crate::programs::{self, Access, Effect, Output};
use crate::shell::Edits;

/// What the accesses of a command have added up to so far.
#[derive(Default)]
struct Progress {
    edits: Edits,
    left_out: LeftOut,
    new_names: Vec<NewName>,
    /// The files whose last line an append has ended.
    ended: FxHashSet<PathBuf>,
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
        let output = if self.masking == Masking::Off { Output::Unmasked } else { Output::Masked };
        let analysis =
            programs::analyze_for(output, command, dialect, cwd, self.policy, keeps_commands)?;
        limits.iter().try_for_each(|rules| permissions::check(rules, command, &analysis))?;
        let mut progress = Progress::default();
        for access in &analysis.accesses {
            self.judge_access(access, &mut progress)?;
        }
        for listing in &analysis.listings {
            self.narrow_listing(listing, &mut progress.edits, &mut progress.left_out);
        }
        if let Some(program) = analysis.shown_credentials.first() {
            return Err(Refusal::Credential(program.clone()));
        }
        if let Some(exposure) = analysis.exposure {
            return Err(Refusal::Exposure(exposure));
        }
        analysis.unknowns.iter().for_each(|unknown| trace!("cannot tell {unknown}"));
        if has_marker {
            let is_write =
                |access: &_| matches!(access, Access::Path(_, effect) if effect.writes());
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
        let Progress { edits, left_out, new_names, ended } = progress;
        new_names.iter().try_for_each(|name| self.check_through(name, access))?;
        match access {
            Access::Path(path, Effect::Append(text)) => {
                let change =
                    if ended.contains(path) { Change::AppendLines } else { Change::Append };
                self.check_write(path, Some(&change(text.to_string())))?;
                if text.ends_with('\n') {
                    ended.insert(path.clone());
                }
                Ok(())
            }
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
            Access::Clean(cleaning) => self.narrow_cleaning(cleaning, edits, left_out),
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
