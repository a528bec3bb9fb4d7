//! Judges reading and writing one path.

use std::path::Path;

use super::call::Change;
use super::context::Guard;
use super::lookups::may_exist;
use super::markers;
use super::refusal::{Advice, Attempt, Judged, Refusal};
use super::usable::settable_format;
use crate::host::trace;
use crate::policy::{Hit, Operation, Section, Spellings, Verdict};
use crate::programs::{Effect, Selection};
use crate::secrets::formats::Format;

impl Guard<'_> {
    pub(super) fn check(&self, path: &Path, effect: &Effect) -> Judged {
        match effect {
            Effect::Show | Effect::Read | Effect::Named | Effect::Source(_) => {
                self.check_read(path, effect)
            }
            Effect::Write(Some(text)) => {
                self.check_write(path, Some(&Change::Content(text.to_string())))
            }
            Effect::Write(None) => self.check_write(path, None),
            Effect::Append(text) => self.check_write(path, Some(&Change::Append(text.to_string()))),
            Effect::Remove => self.check_removal(path, false),
            Effect::RemoveTree => self.check_removal(path, true),
            Effect::Disturb => self.check_own_removal(&self.policy.spellings(path, true), false),
        }
    }

    fn check_read(&self, path: &Path, effect: &Effect) -> Judged {
        if *effect == Effect::Named && !may_exist(path) {
            return Ok(());
        }
        let file = self.policy.spellings(path, true);
        // Reading a folder lists names, which stay visible. An unknown program may do more.
        if file.is_folder() && *effect != Effect::Named {
            return Ok(());
        }
        let hit = match self.inventory.judge_spellings(&file, file.is_folder(), Operation::Read)? {
            Verdict::Forbidden(hit) => Some(hit),
            Verdict::Hidden(hit) if *effect == Effect::Show => Some(hit),
            Verdict::Hidden(_) | Verdict::Allowed => self.unmaskable(&file)?,
        };
        trace!("read {}: {}", path.display(), traced(hit.as_ref()));
        match (hit, effect) {
            (None, _) => Ok(()),
            (Some(hit), Effect::Source(next)) => self.check_load(&file, &hit, next.as_deref()),
            (Some(hit), _) => Err(self.read_refusal(&hit)),
        }
    }

    /// The rule that keeps this call from showing a file.
    pub(super) fn unreadable(&self, path: &Path) -> Judged<Option<Hit>> {
        let file = self.policy.spellings(path, true);
        match self.inventory.judge_spellings(&file, file.is_folder(), Operation::Read)? {
            Verdict::Forbidden(hit) => Ok(Some(hit)),
            Verdict::Hidden(_) | Verdict::Allowed => self.unmaskable(&file),
        }
    }

    pub(super) fn read_refusal(&self, hit: &Hit) -> Refusal {
        let advice = match (hit.rule.section, settable_format(&hit.path)) {
            (Section::Hide, _) => Advice::IsNoise,
            _ if !may_exist(&hit.path) => Advice::IsMissing,
            _ if hit.path.is_dir() => Advice::ListNames,
            (Section::Read, _) | (_, None) => Advice::Peek,
            (_, Some(Format::Dotenv)) => Advice::PeekOrLoad,
            (_, Some(_)) => Advice::PeekOrSet,
        };
        Refusal::by_rule(hit, Attempt::Read, advice)
    }

    /// Refuses if a program that cannot be narrowed would read a protected file at or below `root`.
    pub(super) fn check_tree(&self, root: &Path, selection: &Selection) -> Judged {
        if !root.is_dir() {
            return self.check_read(root, &Effect::Read);
        }
        let found = self.secrets_below(root, selection)?;
        trace!("read below {}: {} protected files", root.display(), found.len());
        match found.first() {
            Some(found) => Err(Refusal::by_rule(&found.hit, Attempt::Read, Advice::LeaveOut)),
            None => Ok(()),
        }
    }

    /// `change` is `None` if the call does not show the new text.
    pub(super) fn check_write(&self, path: &Path, change: Option<&Change>) -> Judged {
        let file = self.policy.spellings(path, true);
        let hit = self.unwritable(&file)?;
        trace!("write {}: {}", path.display(), traced(hit.as_ref()));
        if let Some(hit) = &hit {
            self.check_usable_write(&file, hit, change)?;
        }
        self.check_own_write(&file, change)?;
        if let Some(change) = change {
            markers::check_change(file.resolved(), change)?;
        }
        match change {
            Some(Change::Content(_)) => self.check_keeps_masked_secrets(&file),
            _ => Ok(()),
        }
    }

    /// The strictest rule that limits writing to a file.
    fn unwritable(&self, file: &Spellings) -> Judged<Option<Hit>> {
        let hit = match self.inventory.judge_spellings(file, file.is_folder(), Operation::Write)? {
            Verdict::Forbidden(hit) => Some(hit),
            Verdict::Hidden(_) | Verdict::Allowed => self.unmaskable(file)?,
        };
        match hit {
            Some(hit) if !matches!(hit.rule.section, Section::Read | Section::Edit) => {
                Ok(self.hit(file, &[Section::Read, Section::Edit])?.or(Some(hit)))
            }
            hit => Ok(hit),
        }
    }

    /// Whether `readignore set` or `unset` may give a file this text. They keep secrets by
    /// themselves, so `[use]` and `[mask]` do not hold them.
    pub fn check_setting(&self, path: &Path, new_text: &str) -> Result<(), Refusal> {
        let file = self.policy.spellings(path, true);
        if let Some(hit) = self.hit(&file, &[Section::Read, Section::Edit])? {
            return Err(Refusal::by_rule(&hit, Attempt::Change, Advice::LeaveAsItIs));
        }
        let change = Change::Content(new_text.to_owned());
        self.check_own_write(&file, Some(&change))?;
        markers::check_change(file.resolved(), &change)
    }
}

fn traced(hit: Option<&Hit>) -> String {
    hit.map_or_else(|| "no rule".to_owned(), |hit| hit.rule.to_string())
}
