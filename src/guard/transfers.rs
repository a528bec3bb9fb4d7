//! Copying, moving and linking. Giving a secret a name that no rule protects is reading it.

use std::path::{Path, PathBuf};

use super::context::Guard;
use super::lookups::{have_same_contents, may_exist};
use super::new_names::NewName;
use super::refusal::{Advice, Attempt, Judged, Refusal};
use super::usable::holds_secret;
use crate::host::files::Kind;
use crate::host::paths::normalize;
use crate::host::trace;
use crate::policy::{Entry, Hit, Operation, POLICY_FILE_NAMES, Rule, Section, Step};
use crate::programs::{Effect, Transfer, Way};
use crate::secrets::Judging;

impl Guard<'_> {
    /// `earlier` are the names that the same command has made by then.
    pub(super) fn check_transfer(
        &self,
        transfer: &Transfer,
        earlier: &[NewName],
    ) -> Judged<NewName> {
        let Transfer { from, to, way, .. } = transfer;
        trace!("{way:?} from {} to {}", from.display(), to.display());
        if *way == Way::Checkout {
            return Ok(NewName::of(transfer, true));
        }
        let is_folder = from.is_dir();
        let secrets: Vec<(PathBuf, Hit)> = if is_folder {
            let found = self.secrets_below(from, &transfer.selection)?;
            found.into_iter().map(|found| (to.join(found.inside), found.hit)).collect()
        } else {
            self.unreadable(from)?.map(|hit| (to.clone(), hit)).into_iter().collect()
        };
        for (destination, hit) in &secrets {
            let takes_rule_along = *way == Way::Move && is_folder && goes_with(&hit.rule, from);
            if !takes_rule_along && !self.stays_protected(hit, destination, earlier)? {
                return Err(Refusal::by_rule(hit, Attempt::Transfer, Advice::NewPlaceIsOpen));
            }
        }
        match way {
            Way::Move => self.check_move(from, to, is_folder)?,
            Way::Link if !is_folder => self.check(from, &Effect::Disturb)?,
            _ => {}
        }
        if is_folder && *way != Way::Link {
            self.check_folder_written(transfer)?;
        } else if secrets.is_empty() || may_exist(to) {
            self.check_file_written(transfer)?;
        }
        Ok(NewName::of(transfer, !secrets.is_empty()))
    }

    /// Whether a secret's new name is under a section at least as strict as its own.
    fn stays_protected(&self, hit: &Hit, destination: &Path, earlier: &[NewName]) -> Judged<bool> {
        let section = hit.rule.section;
        let sections = match section {
            Section::Read => &[Section::Read][..],
            Section::Use => &Section::UNREADABLE,
            _ => &Section::MASKED,
        };
        let mut places = vec![destination.to_owned()];
        if section != Section::Read {
            places.extend(earlier.iter().filter_map(|name| name.in_present_checkout(destination)));
        }
        for place in places {
            if let Some(new) = self.hit(&self.policy.spellings(&place, true), sections)? {
                return Ok(!self.policy.is_place_for_test_key(&new.path, &new.rule));
            }
        }
        Ok(false)
    }

    fn check_file_written(&self, Transfer { from, to, way, .. }: &Transfer) -> Judged {
        match self.check_write(to, None) {
            // Setting up a work tree for the second time changes nothing.
            Err(Refusal::Rule { hit, .. })
                if hit.rule.section == Section::Use
                    && *way == Way::Copy
                    && self.unreadable(from)?.is_some()
                    && have_same_contents(from, to)? =>
            {
                return Ok(());
            }
            judged => judged?,
        }
        let destination = self.policy.spellings(to, true);
        // A file that the command is yet to make, as `jq ... > new` does, has the real values.
        if self.masked_secret(&destination)?.is_some()
            && may_exist(from)
            && !holds_secret(from, Judging::NamesAndShapes)?
        {
            self.check_keeps_masked_secrets(&destination)?;
        }
        Ok(())
    }

    fn check_move(&self, from: &Path, to: &Path, is_folder: bool) -> Judged {
        let root = self.policy.spellings(from, false).resolved().to_owned();
        let destination =
            |path: &Path| normalize(&to.join(path.strip_prefix(&root).unwrap_or(path)));
        // A secret is not lost when the folder around it gets another name.
        self.check_leaving(from, true, &|entry, hit| {
            let is_folder = entry.kind == Kind::Folder;
            Ok(entry.protection.masked_as().is_some()
                && (goes_with(&hit.rule, from)
                    || self
                        .policy
                        .protection(&destination(&entry.path), is_folder)?
                        .has(Section::Delete)))
        })?;
        self.check_rules_follow(&normalize(from), &normalize(to), is_folder, &root)?;
        if is_folder && root.is_dir() && !root.is_symlink() {
            let listing = self.inventory.below(&root, &mut |_| {});
            for entry in &listing.protected {
                let is_folder = entry.kind == Kind::Folder;
                self.check_rules_follow(&entry.path, &destination(&entry.path), is_folder, &root)?;
            }
        }
        Ok(())
    }

    /// Moving a file out from under its rule would make an `[edit]` file writable, and the values
    /// of a `[mask]` file unknown to the mask. Rules from below `moved` go along.
    fn check_rules_follow(&self, from: &Path, to: &Path, is_folder: bool, moved: &Path) -> Judged {
        let new = self.policy.protection(to, is_folder)?;
        if let Some(rule) = self.policy.rule_for(from, is_folder, &[Section::Edit])?
            && !goes_with(&rule, moved)
            && !new.has(Section::Edit)
        {
            let hit = Hit { path: from.to_owned(), rule };
            return Err(Refusal::by_rule(&hit, Attempt::Change, Advice::LeaveAsItIs));
        }
        if new.masked_as().is_none()
            && let Some(hit) = self.masked_secret(&self.policy.spellings(from, false))?
            && !goes_with(&hit.rule, moved)
        {
            return Err(Refusal::by_rule(&hit, Attempt::Transfer, Advice::CopyInstead));
        }
        Ok(())
    }

    /// A folder may take its protected files to a new place, but not add to or replace others.
    fn check_folder_written(&self, Transfer { from, to, selection, .. }: &Transfer) -> Judged {
        let to = normalize(to);
        if let Some(rule) = self.policy.rule_for(&to, true, Operation::Write.forbidden_by())?
            && (rule.section != Section::Use || may_exist(&to))
        {
            let hit = Hit { path: to, rule };
            return Err(Refusal::by_rule(&hit, Attempt::Change, Advice::LeaveAsItIs));
        }
        if !self.needs_a_look(&to)? {
            return Ok(());
        }
        let source = self.policy.spellings(from, true);
        let (root, mut failure) = (source.resolved(), None);
        let mut selector = selection.below(root);
        self.policy.walk(root, &mut |entry| {
            let kind = if entry.kind == Kind::Link { Kind::File } else { entry.kind };
            if !selector.takes(entry.path, kind, entry.depth) {
                return Step::Skip;
            }
            self.check_entry_written(entry, root, &to).unwrap_or_else(|refusal| {
                failure = Some(refusal);
                Step::Stop
            })
        })?;
        failure.map_or(Ok(()), Err)
    }

    /// A new folder replaces nothing. Unless its place is special, the rules that match its files
    /// by name matched them before too, so a tree of any size is judged without a walk.
    fn needs_a_look(&self, folder: &Path) -> Judged<bool> {
        let place = self.policy.spellings(folder, true);
        for name in &place.names {
            let policies = self.policy.files_above(name)?;
            if policies.iter().any(|file| file.names_something_below(name))
                || self.may_hold_own_files(name)
            {
                return Ok(true);
            }
        }
        Ok(may_exist(folder))
    }

    fn check_entry_written(&self, entry: &Entry, root: &Path, to: &Path) -> Judged<Step> {
        let destination = to.join(entry.path.strip_prefix(root).unwrap_or(entry.path));
        let goes_along = Operation::Write.forbidden_by().iter().any(|&it| entry.protection.has(it))
            && !may_exist(&destination.with_file_name(""));
        if entry.kind == Kind::Folder {
            let is_ruled = !self.policy.protection(&destination, true)?.is_empty();
            let is_new_noise = entry.is_noise() && !may_exist(&destination);
            let enters = !is_new_noise && (is_ruled || self.needs_a_look(&destination)?);
            return Ok(if enters { Step::Enter } else { Step::Skip });
        }
        // A copy of the whole project takes the guard's own files along.
        let may_be_own_copy = POLICY_FILE_NAMES.iter().any(|name| entry.name() == *name)
            || self.policy.cwd().starts_with(root) && !to.starts_with(root);
        if !goes_along && (!may_be_own_copy || may_exist(&destination)) {
            let from = entry.path.to_owned();
            let way = Way::Copy;
            let selection = Default::default();
            self.check_file_written(&Transfer { from, to: destination, way, selection })?;
        }
        Ok(Step::Enter)
    }
}

/// Whether a rule moves with a folder: its file is in there, or it is a repository's starter.
fn goes_with(rule: &Rule, folder: &Path) -> bool {
    let folder = normalize(folder);
    let is_starter = rule.file.is_relative();
    rule.file.starts_with(&folder)
        || is_starter && rule.base.starts_with(&folder) && rule.base.join(".git").exists()
}
