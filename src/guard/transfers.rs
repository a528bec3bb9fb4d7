//! Copying, moving and linking. Giving a secret a name that no rule covers is reading it.

use std::path::{Path, PathBuf};

use super::{Guard, Judged};
use crate::host::paths::normalize;
use crate::policy::{Hit, Kind, Operation, Section, Step, Verdict};
use crate::shell::{Access, Effect, Transfer, Way};

/// A name that an earlier part of the same command creates, and that so cannot be looked at yet.
pub(super) struct NewName {
    from: PathBuf,
    to: PathBuf,
    is_link: bool,
    may_hold_secrets: bool,
}

impl Guard<'_> {
    pub(super) fn check_transfer(&self, transfer: &Transfer) -> Judged<NewName> {
        let Transfer { from, to, way, .. } = transfer;
        let name = |may_hold_secrets| NewName {
            from: from.clone(),
            to: normalize(to),
            is_link: *way == Way::Link,
            may_hold_secrets,
        };
        if *way == Way::Checkout {
            return Ok(name(true));
        }
        let is_folder = from.is_dir();
        let secrets = match self.policy.judge(from, Operation::Read)? {
            _ if is_folder => self
                .secrets_below(from, &transfer.selection)?
                .into_iter()
                .map(|found| (to.join(found.inside), found.hit))
                .collect(),
            Verdict::Forbidden(hit) => vec![(to.clone(), hit)],
            _ => Vec::new(),
        };
        for (destination, hit) in &secrets {
            let takes_rule_along =
                *way == Way::Move && is_folder && hit.rule.file.starts_with(normalize(from));
            if !takes_rule_along
                && !matches!(
                    self.policy.judge(destination, Operation::Read)?,
                    Verdict::Forbidden(_)
                )
            {
                return Err(self.refusal(
                    hit,
                    "copy or move",
                    "No rule covers the new place. Leave it out, or name only what you need.",
                ));
            }
        }
        match way {
            Way::Move => {
                self.check(from, &Effect::RemoveTree)?;
                self.check_stays_unwritable(from, to, is_folder)?;
            }
            Way::Link if !is_folder => self.check(from, &Effect::Disturb)?,
            _ => {}
        }
        if is_folder && *way != Way::Link {
            self.check_folder_written(transfer)?;
        } else if secrets.is_empty() || to.symlink_metadata().is_ok() {
            self.check_write(to, None)?;
        }
        Ok(name(!secrets.is_empty()))
    }

    /// Moving an `[edit]` file out from under its rule would make it writable.
    fn check_stays_unwritable(&self, from: &Path, to: &Path, is_folder: bool) -> Judged {
        let (from, to) = (normalize(from), normalize(to));
        match self.policy.rule_for(&from, is_folder, &[Section::Edit])? {
            Some(rule) if !self.policy.protection(&to, is_folder)?.has(Section::Edit) => {
                Err(self.write_refusal(&Hit { path: from, rule }))
            }
            _ => Ok(()),
        }
    }

    /// A folder may take its protected files to a new place, but not add to or replace others.
    fn check_folder_written(&self, Transfer { from, to, selection, way }: &Transfer) -> Judged {
        let is_protected = |path: &Path, is_folder| {
            Ok::<_, super::Finding>(self.policy.rule_for(
                &normalize(path),
                is_folder,
                Operation::Write.forbidden_by(),
            )?)
        };
        if let Some(rule) = is_protected(to, true)? {
            return Err(self.write_refusal(&Hit { path: normalize(to), rule }));
        }
        let source = self.policy.spellings(from, true);
        let (root, mut outcome) = (source.resolved(), Ok(()));
        let mut selector = selection.below(root);
        self.policy.walk(root, &mut |entry| {
            let destination = to.join(entry.path.strip_prefix(root).unwrap_or(entry.path));
            let kind = if entry.kind == Kind::Link { Kind::File } else { entry.kind };
            let exists = || destination.symlink_metadata().is_ok();
            if !selector.takes(entry.path, kind, entry.depth) || entry.is_noise() && !exists() {
                return Step::Skip;
            }
            let goes_along = Operation::Write
                .forbidden_by()
                .iter()
                .any(|&section| entry.protection.has(section))
                && !destination.with_file_name("").exists();
            let is_policy =
                crate::policy::POLICY_FILE_NAMES.iter().any(|name| entry.name() == *name);
            // A copy of the whole project takes the guard's own files along.
            let is_own_copy = (is_policy
                || self.policy.cwd().starts_with(root) && !to.starts_with(root))
                && !exists();
            if kind == Kind::File && !goes_along && !is_own_copy {
                outcome = self.check_write(&destination, None);
            } else if *way == Way::Move
                && entry.rule(Section::Edit).is_some_and(|rule| !rule.file.starts_with(root))
            {
                outcome =
                    self.check_stays_unwritable(entry.path, &destination, kind == Kind::Folder);
            }
            if outcome.is_ok() { Step::Enter } else { Step::Stop }
        })?;
        outcome
    }

    /// Judges an access to a new name as one to what it will stand for.
    pub(super) fn check_through(&self, name: &NewName, access: &Access) -> Judged {
        let old = |path: &Path| {
            normalize(path)
                .strip_prefix(&name.to)
                .ok()
                .map(|rest| name.from.components().chain(rest.components()).collect::<PathBuf>())
        };
        let sweep = |root: &Path| match old(root) {
            _ if !name.may_hold_secrets => Ok(()),
            Some(root) => self.check_tree(&root, &Default::default()),
            None if name.to.starts_with(normalize(root)) => {
                self.check_tree(&name.from, &Default::default())
            }
            None => Ok(()),
        };
        // A wildcard that matches nothing yet may match once the name exists.
        let reads = |path: &Path, effect: &Effect| match path
            .ancestors()
            .filter(|part| part.to_string_lossy().contains(['*', '?', '[']))
            .last()
        {
            Some(wild) => sweep(wild.parent().unwrap_or(wild)),
            None => old(path).map_or(Ok(()), |path| self.check(&path, effect)),
        };
        match access {
            Access::Path(
                path,
                effect @ (Effect::Show | Effect::Read | Effect::Named | Effect::Source(_)),
            ) => reads(path, effect),
            Access::Path(path, Effect::Remove | Effect::RemoveTree)
                if normalize(path) == name.to =>
            {
                Ok(())
            }
            Access::Path(path, effect) => {
                old(path).filter(|_| name.is_link).map_or(Ok(()), |path| self.check(&path, effect))
            }
            Access::Tree(root, _) => sweep(root),
            Access::Transfer(transfer) => {
                sweep(&transfer.from)?;
                old(&transfer.to)
                    .filter(|_| name.is_link)
                    .map_or(Ok(()), |path| self.check_write(&path, None))
            }
            Access::Search(search) => {
                search.operands.iter().map(|operand| search.cwd.join(&operand.text)).try_for_each(
                    |path| {
                        if search.is_recursive {
                            sweep(&path).and_then(|()| reads(&path, &Effect::Read))
                        } else {
                            reads(&path, &Effect::Read)
                        }
                    },
                )
            }
            Access::Git(_) | Access::Tamper(_) => Ok(()),
        }
    }
}

impl NewName {
    /// Whether later accesses need to be judged through it.
    pub fn matters(&self) -> bool {
        self.is_link || self.may_hold_secrets
    }
}
