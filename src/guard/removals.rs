//! Judges removing a path, or moving it away, by `[delete]`.

use std::path::Path;

use super::context::Guard;
use super::decision::LeftOut;
use super::lookups::may_exist;
use super::refusal::{Advice, Attempt, Judged, Refusal};
use super::throwaway::Throwaways;
use crate::host::files::Kind;
use crate::host::trace;
use crate::inventory::Protected;
use crate::policy::{Hit, Operation, Rule, Section, Spellings, Verdict, is_bulk_folder};
use crate::programs::{Cleaning, Effect};
use crate::secrets::formats::Format;
use crate::shell::Edits;

/// Says of a protected path below a folder that it stays protected where it is going.
pub(super) type Survives<'a> = &'a dyn Fn(&Protected, &Hit) -> Judged<bool>;

impl Guard<'_> {
    pub(super) fn check_removal(&self, path: &Path, is_recursive: bool) -> Judged {
        self.check_leaving(path, is_recursive, &|_, _| Ok(false))?;
        self.check_keeps_masked_settings(path, is_recursive)
    }

    /// `setup` leaves ignored files of its own, which must not make every `git clean -x` fail.
    pub(super) fn narrow_cleaning(
        &self,
        Cleaning { path, sparing }: &Cleaning,
        edits: &mut Edits,
        left_out: &mut LeftOut,
    ) -> Judged {
        match (self.check(path, &Effect::RemoveTree), sparing) {
            (Err(Refusal::OwnFile { .. }), Some((option, after))) => {
                edits.insert_after(*after, [option.clone()]);
                left_out.add(&as_own_file(path), true);
                Ok(())
            }
            (judged, _) => judged,
        }
    }

    /// The agent has seen only markers, so it could not write a `[mask]` file's secrets back.
    fn check_keeps_masked_settings(&self, path: &Path, is_recursive: bool) -> Judged {
        let target = self.policy.spellings(path, false);
        let (root, mut files) = (target.resolved(), Vec::new());
        if !target.is_folder() {
            files.push(root.to_owned());
        } else if is_recursive && !self.is_in_noise(root, root)? {
            let listed = self.inventory.below(root, &mut |_| {}).protected.into_iter();
            files.extend(listed.filter(|it| it.protection.has(Section::Mask)).map(|it| it.path));
        }
        let mut throwaways = Throwaways::new(self, root);
        for file in files.iter().filter(|file| Format::by_name(file).is_some_and(Format::has_keys))
        {
            if let Some(hit) = self.masked_secret(&self.policy.spellings(file, false))?
                && !self.is_in_noise(file.parent().unwrap_or(root), root)?
                && !throwaways.can_be_restored(file)?
            {
                return Err(Refusal::by_rule(&hit, Attempt::Remove, Advice::LeaveInPlace));
            }
        }
        Ok(())
    }

    pub(super) fn check_leaving(
        &self,
        path: &Path,
        is_recursive: bool,
        survives: Survives,
    ) -> Judged {
        // `rm -r link/` empties the folder that the link leads to.
        let follows_link = path.as_os_str().as_encoded_bytes().ends_with(b"/");
        let target = self.policy.spellings(path, follows_link);
        let mut throwaways = Throwaways::new(self, target.resolved());
        let verdict =
            self.inventory.judge_spellings(&target, target.is_folder(), Operation::Delete)?;
        let mut kept = None;
        if let Verdict::Forbidden(hit) = verdict
            && !self.is_missing_secret(&target)?
            && !throwaways.includes(target.resolved())?
        {
            kept = Some(Refusal::by_rule(&hit, Attempt::Remove, Advice::LeaveInPlace));
        } else if is_recursive && target.is_folder() {
            kept = self
                .kept_below(target.resolved(), &mut throwaways, survives)?
                .map(|hit| Refusal::by_rule(&hit, Attempt::Remove, Advice::LeaveOut));
        }
        trace!("remove {}: keeps {:?}", path.display(), kept.as_ref().and_then(Refusal::path));
        kept.map_or_else(|| self.check_own_removal(&target, is_recursive), Err)
    }

    /// A secret file that is not there yet can only be one that the same command makes.
    fn is_missing_secret(&self, target: &Spellings) -> Judged<bool> {
        let path = target.resolved();
        Ok(target.metadata.is_none()
            && self.policy.protection(path, false)?.is_unreadable()
            && !path.to_string_lossy().contains(['*', '?', '['])
            && !may_exist(path))
    }

    /// Something under `[delete]` below a folder.
    fn kept_below(
        &self,
        root: &Path,
        throwaways: &mut Throwaways,
        survives: Survives,
    ) -> Judged<Option<Hit>> {
        if self.is_in_noise(root, root)? {
            return Ok(None);
        }
        let listing = self.inventory.below(root, &mut |_| {});
        for entry in listing.protected.iter().filter(|entry| entry.protection.has(Section::Delete))
        {
            let is_folder = entry.kind == Kind::Folder && entry.target.is_none();
            let rule = self.policy.rule_for(&entry.path, is_folder, &[Section::Delete])?;
            let Some(hit) = rule.map(|rule| Hit { path: entry.path.clone(), rule }) else {
                continue;
            };
            let goes = self.policy.is_test_key(&hit.path, &hit.rule)
                || self.is_in_noise(entry.path.parent().unwrap_or(root), root)?
                || survives(entry, &hit)?
                || throwaways.includes(&entry.path)?;
            if !goes {
                return Ok(Some(hit));
            }
        }
        for unjudged in listing.unjudged {
            trace!("cannot tell what {} holds", unjudged.folder.display());
            // The agent's programs cannot empty a folder that is closed to this user.
            if !unjudged.is_denied && !self.is_in_noise(&unjudged.folder, root)? {
                return Err(unjudged.error.into());
            }
        }
        Ok(None)
    }

    /// A `docs/` rule is not meant for the `docs` of a dependency or of build output, so noise
    /// counts only where a rule spells out its path.
    fn is_in_noise(&self, folder: &Path, root: &Path) -> Judged<bool> {
        let policies = self.policy.files_above(root)?;
        for above in folder.ancestors().take_while(|above| !self.policy.cwd().starts_with(above)) {
            let is_noise =
                above.file_name().is_some_and(|name| is_bulk_folder(name.as_encoded_bytes()))
                    || self.policy.protection(above, true)?.has(Section::Hide);
            let innermost = if above.starts_with(root) { above } else { root };
            if is_noise && !policies.iter().any(|file| file.names_something_below(innermost)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// No policy file has this rule, but a narrowing names one.
fn as_own_file(path: &Path) -> Hit {
    let rule = Rule {
        section: Section::Delete,
        text: "self-protection".to_owned(),
        file: path.into(),
        line: 0,
        negated: false,
        glob: "*".to_owned(),
        base: path.into(),
        anchored: true,
        folders_only: false,
        classified: false,
    };
    Hit { path: path.to_owned(), rule }
}
