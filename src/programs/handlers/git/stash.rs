//! `git stash`.

use super::command::GitCall;
use super::repository::{or_everything, required};
use super::working_tree::WITHOUT_PATCH;
use crate::programs::access::{Effect, GitNarrowing};
use crate::programs::spec::handler::GitCommand;
use crate::programs::spec::meaning::Meaning;
use crate::shell::error::Result;

impl GitCall<'_, '_> {
    pub fn stash(&mut self) -> Result<()> {
        let Some(repository) = self.repository.clone() else { return Ok(()) };
        // The operands of `save` are its message. Pathspecs that are not known may be any.
        let paths = match self.pathspecs()? {
            Some(paths) if self.command == GitCommand::Stash => paths,
            _ => Vec::new(),
        };
        if self.parsed.has(Meaning::Patch) {
            self.show_uncommitted(&paths, WITHOUT_PATCH);
            return Ok(());
        }
        self.touch_all(self.modified(Some("HEAD"), &paths)?, &Effect::Disturb);
        let options: &[_] = if self.parsed.has(Meaning::Ignored) {
            &["--others"]
        } else if self.parsed.has(Meaning::Untracked) {
            &["--others", "--exclude-standard"]
        } else {
            return Ok(());
        };
        let untracked = required(repository.files(options, &or_everything(&paths)))?;
        self.touch_all(untracked.clone(), &Effect::Remove);
        // Like `add`, it puts them into the repository.
        self.note_sweep(
            Ok(untracked).into(),
            &[],
            GitNarrowing::Impossible("Name the paths to stash."),
        );
        Ok(())
    }

    /// `stash show` and `stash list`.
    pub fn show_stash(&mut self) -> Result<()> {
        let Some(repository) = &self.repository else { return Ok(()) };
        let is_list = self.command == GitCommand::StashList;
        // Any option of `show` that asks for no summary turns the patch on.
        let is_summary = self.parsed.own_flags().all(|flag| flag.means(Meaning::Untracked))
            || self.parsed.has_any(&[Meaning::NamesOnly, Meaning::ChangedNames]);
        if !self.prints_patch() && (is_list || is_summary) {
            return Ok(());
        }
        let entry = match self.parsed.operands.first().map_or("0", |entry| &entry.text) {
            number if number.parse::<usize>().is_ok() => format!("stash@{{{number}}}"),
            entry => entry.to_owned(),
        };
        let selection = if is_list {
            ["-m", "-g", "stash"].map(str::to_owned).to_vec()
        } else {
            let (parents, base) = (format!("{entry}^@"), format!("^{entry}^1"));
            vec!["-m".to_owned(), "--no-walk".to_owned(), entry, parents, base]
        };
        let names = self.foreseen(repository, repository.history(&selection), &[]);
        let advice = "Use `git diff stash^ stash`, which readignore narrows.";
        self.note_sweep(names, &[], GitNarrowing::Impossible(advice));
        Ok(())
    }
}
