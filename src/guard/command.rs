//! Judges a command line by what the shell module says that it would touch.

use std::path::Path;

use super::transfers::NewName;
use super::{Dialect, Finding, Guard, Judged, LeftOut, Rewrite, check_no_marker};
use crate::shell::{self, Access, Edits, Effect};

impl Guard<'_> {
    pub(super) fn judge_command(
        &self,
        command: &str,
        dialect: Dialect,
        cwd: &Path,
    ) -> Judged<LeftOut> {
        let permissions = self.command_rules()?;
        let analysis = shell::analyze(command, dialect, cwd, self.policy, !permissions.is_empty())?;
        permissions
            .iter()
            .try_for_each(|rules| super::permissions::check(rules, command, &analysis))?;
        let (mut edits, mut left_out, mut new_names) =
            (Edits::default(), LeftOut::default(), Vec::<NewName>::new());
        for access in &analysis.accesses {
            new_names.iter().try_for_each(|name| self.check_through(name, access))?;
            new_names.extend(
                self.judge_access(access, &mut edits, &mut left_out)?.filter(NewName::matters),
            );
        }
        if analysis
            .accesses
            .iter()
            .any(|access| matches!(access, Access::Path(_, Effect::Write(_))))
        {
            check_no_marker(command)?;
        }
        left_out.rewrite =
            (!edits.is_empty()).then(|| Rewrite::Command(analysis.sources.rewritten(edits)));
        Ok(left_out)
    }

    fn judge_access(
        &self,
        access: &Access,
        edits: &mut Edits,
        left_out: &mut LeftOut,
    ) -> Judged<Option<NewName>> {
        match access {
            Access::Path(path, effect) => self.check(path, effect)?,
            Access::Tree(root, selection) => self.check_tree(root, selection)?,
            Access::Transfer(transfer) => return self.check_transfer(transfer).map(Some),
            Access::Search(search) => self.narrow_search(search, edits, left_out)?,
            Access::Git(sweep) => self.narrow_git(sweep, edits, left_out)?,
            Access::Tamper(what) => {
                let finding = Finding::failure(format_args!("{what}. Only the user may do that."));
                return Err(Finding { rule: Some("self-protection".to_owned()), ..finding });
            }
        }
        Ok(None)
    }

    /// What the guard would find in one access alone: nothing, files to leave out, or a refusal.
    pub fn explain_access(&self, access: &Access) -> Result<Option<Finding>, Finding> {
        let mut left_out = LeftOut::default();
        self.judge_access(access, &mut Edits::default(), &mut left_out)?;
        Ok((!left_out.hits.is_empty()).then(|| self.left_out(left_out.hits)))
    }
}
