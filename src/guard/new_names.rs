//! Names that an earlier part of the same command creates, and that so cannot be looked at yet.

use std::path::{Path, PathBuf};

use super::context::Guard;
use super::refusal::Judged;
use crate::host::paths::normalize;
use crate::programs::{Access, Effect, Transfer, Way};

pub(super) struct NewName {
    from: PathBuf,
    to: PathBuf,
    way: Way,
    /// Whether a change to it changes the original, as through a link or after a move.
    is_same_file: bool,
    may_hold_secrets: bool,
}

impl NewName {
    pub fn of(transfer: &Transfer, may_hold_secrets: bool) -> Self {
        let Transfer { from, to, way, .. } = transfer;
        // No rule is lost when one ordinary file is moved, so a long list of those costs nothing.
        let is_same_file =
            *way == Way::Link || *way == Way::Move && (may_hold_secrets || from.is_dir());
        Self { from: from.clone(), to: normalize(to), way: *way, is_same_file, may_hold_secrets }
    }

    /// Whether later accesses need to be judged through it.
    pub fn matters(&self) -> bool {
        self.is_same_file || self.may_hold_secrets
    }

    /// What a path at or below the new name stands for.
    fn original(&self, path: &Path) -> Option<PathBuf> {
        let path = normalize(path);
        let rest = path.strip_prefix(&self.to).ok()?;
        Some(self.from.components().chain(rest.components()).collect())
    }

    /// The place in the present checkout whose rules a path in a new one will have.
    pub fn in_present_checkout(&self, path: &Path) -> Option<PathBuf> {
        if self.way == Way::Checkout { self.original(path) } else { None }
    }
}

impl Guard<'_> {
    /// Judges an access to a new name as one to what it will stand for.
    pub(super) fn check_through(&self, name: &NewName, access: &Access) -> Judged {
        let old = |path: &Path| name.original(path);
        let changes = |path: &Path, effect: &Effect| match old(path) {
            Some(path) if name.is_same_file => self.check(&path, effect),
            _ => Ok(()),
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
            Access::Path(path, Effect::RemoveTree)
                if name.way == Way::Move && name.to.starts_with(normalize(path)) =>
            {
                self.check(&name.from, &Effect::RemoveTree)
            }
            Access::Path(path, Effect::Remove | Effect::RemoveTree)
                if normalize(path) == name.to =>
            {
                Ok(())
            }
            Access::Path(path, effect) => changes(path, effect),
            Access::Tree(root, _) => sweep(root),
            Access::Transfer(transfer) => {
                sweep(&transfer.from)?;
                changes(&transfer.to, &Effect::Write(None))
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
            Access::Clean(cleaning) => {
                self.check_through(name, &Access::Path(cleaning.path.clone(), Effect::RemoveTree))
            }
            Access::Git(_) | Access::Tamper(_) => Ok(()),
        }
    }
}
