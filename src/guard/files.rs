//! Judges one effect on one path.

use std::path::Path;

use super::{Change, Guard, Judged, check_no_marker};
use crate::policy::{Hit, Kind, Operation, Section, Spellings, Step, Verdict, is_bulk_folder};
use crate::shell::{Effect, Selection, quote};

const ASK_USER: &str = "If that is needed, ask the user to do it.";

impl Guard<'_> {
    pub(super) fn check(&self, path: &Path, effect: &Effect) -> Judged {
        match effect {
            Effect::Show | Effect::Read | Effect::Named | Effect::Source(_) => {
                self.check_read(path, effect)
            }
            Effect::Write(content) => self.check_write(
                path,
                content.as_deref().map(|text| Change::Content(text.to_owned())).as_ref(),
            ),
            Effect::Remove | Effect::RemoveTree => {
                self.check_removal(path, *effect == Effect::RemoveTree)
            }
            Effect::Disturb => self.check_own_removal(&self.policy.spellings(path, true), false),
        }
    }

    fn check_read(&self, path: &Path, effect: &Effect) -> Judged {
        if *effect == Effect::Named && path.symlink_metadata().is_err() {
            return Ok(());
        }
        let spellings = self.policy.spellings(path, true);
        // Reading a folder lists names, which stay visible. An unknown program may do more.
        if spellings.is_folder() && *effect != Effect::Named {
            return Ok(());
        }
        match (
            self.policy.judge_spellings(&spellings, spellings.is_folder(), Operation::Read)?,
            effect,
        ) {
            (Verdict::Forbidden(hit), Effect::Source(next)) => {
                let command = format!(
                    "readignore exec --env-file {} -- {}",
                    quote(&self.shown(path)),
                    next.as_deref().unwrap_or("COMMAND")
                );
                Err(self.refusal(
                    &hit,
                    "read",
                    &format!("To give a program its values, run: {command}"),
                ))
            }
            (Verdict::Forbidden(hit), _) | (Verdict::Hidden(hit), Effect::Show) => {
                Err(self.read_refusal(&hit))
            }
            _ => Ok(()),
        }
    }

    /// Refuses if a program that cannot be narrowed would read a protected file at or below `root`.
    pub(super) fn check_tree(&self, root: &Path, selection: &Selection) -> Judged {
        if !root.is_dir() {
            return self.check_read(root, &Effect::Read);
        }
        match self.secrets_below(root, selection)?.first() {
            Some(found) => {
                Err(self.refusal(&found.hit, "read", "Leave it out, or name only what you need."))
            }
            None => Ok(()),
        }
    }

    /// `change` is `None` if the call does not show the new text.
    pub(super) fn check_write(&self, path: &Path, change: Option<&Change>) -> Judged {
        let spellings = self.policy.spellings(path, true);
        if let Verdict::Forbidden(hit) =
            self.policy.judge_spellings(&spellings, spellings.is_folder(), Operation::Write)?
        {
            return Err(self.write_refusal(&hit));
        }
        self.check_own_write(&spellings, change)?;
        match change {
            Some(Change::Content(text) | Change::Insert(text)) => check_no_marker(text),
            Some(Change::Replace(pairs)) => pairs
                .iter()
                .filter(|(old, _)| check_no_marker(old).is_ok())
                .try_for_each(|(_, new)| check_no_marker(new)),
            None => Ok(()),
        }
    }

    pub(super) fn write_refusal(&self, hit: &Hit) -> super::Finding {
        self.refusal(hit, "change", ASK_USER)
    }

    fn check_removal(&self, path: &Path, is_recursive: bool) -> Judged {
        // `rm -r link/` empties the folder that the link leads to.
        let spellings =
            self.policy.spellings(path, path.as_os_str().as_encoded_bytes().ends_with(b"/"));
        let hit = match self.policy.judge_spellings(
            &spellings,
            spellings.is_folder(),
            Operation::Delete,
        )? {
            Verdict::Forbidden(hit) => Some(hit),
            _ if is_recursive && spellings.is_folder() => self.kept_below(&spellings)?,
            _ => None,
        };
        match hit {
            Some(hit) => Err(self.refusal(&hit, "remove", ASK_USER)),
            None => self.check_own_removal(&spellings, is_recursive),
        }
    }

    /// Something under `[delete]` below a folder. A `docs/` rule is not meant for the `docs` of a
    /// dependency or of build output, so noise is entered only where a rule spells out its path.
    fn kept_below(&self, folder: &Spellings) -> Judged<Option<Hit>> {
        let root = folder.resolved();
        let files = self.policy.files_above(root)?;
        let is_spelled_out =
            |path: &Path| files.iter().any(|file| file.names_something_below(path));
        let is_noise = self.policy.protection(root, true)?.has(Section::Hide)
            || root
                .ancestors()
                .take_while(|above| !self.policy.cwd().starts_with(above))
                .filter_map(Path::file_name)
                .any(|name| is_bulk_folder(name.as_encoded_bytes()));
        let mut kept = None;
        if !is_noise || is_spelled_out(root) {
            self.policy.walk(root, &mut |entry| {
                if entry.protection.has(Section::Delete) {
                    kept = entry
                        .rule(Section::Delete)
                        .map(|rule| Hit { path: entry.path.to_owned(), rule });
                    return Step::Stop;
                }
                let is_noise = entry.is_noise()
                    || entry.kind == Kind::Folder && entry.protection.has(Section::Hide);
                if is_noise && !is_spelled_out(entry.path) { Step::Skip } else { Step::Enter }
            })?;
        }
        Ok(kept)
    }
}
