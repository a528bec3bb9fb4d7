//! Git commands that make or remove a second working tree.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::command::GitCall;
use super::repository::required;
use crate::programs::access::{Access, Effect, Transfer, Way};
use crate::shell::error::Result;

impl GitCall<'_, '_> {
    pub fn clone_repository(&mut self) {
        let [source, rest @ ..] = &self.parsed.operands[..] else { return };
        let address = source.text.trim_end_matches('/').trim_end_matches(".git");
        let name = address.rsplit(['/', ':']).next().unwrap_or(address);
        let from = self.state.locate(source.text.trim_start_matches("file://"));
        let local = from.filter(|from| self.context.is_folder(from));
        self.check_out(local, rest.first().map_or(name, |to| &to.text));
    }

    pub fn add_worktree(&mut self) {
        if let Some(to) = self.parsed.operands.first() {
            self.check_out(
                self.repository.as_ref().map(|repository| repository.root.clone()),
                &to.text,
            );
        }
    }

    fn check_out(&mut self, from: Option<PathBuf>, to: &str) {
        let Some(to) = self.state.locate(to) else { return };
        self.context.make_folder(&to);
        if let Some(from) = from {
            let transfer = Transfer { from, to, way: Way::Checkout, selection: Rc::default() };
            self.context.note(Access::Transfer(transfer));
        }
    }

    /// Git removes a work tree's ignored files without asking, even with no `--force`.
    pub fn remove_worktree(&mut self) -> Result<()> {
        let (Some(repository), Some(name)) = (&self.repository, self.parsed.operands.first())
        else {
            return Ok(());
        };
        // Git first looks for a work tree whose path ends in the name.
        let lines = required(repository.ask("worktree", &["list", "--porcelain"], &[]))?.concat();
        let trees = lines.lines().filter_map(|line| line.strip_prefix("worktree ")).map(Path::new);
        let ending: Vec<_> = trees.skip(1).filter(|tree| tree.ends_with(&name.text)).collect();
        match ending[..] {
            [tree] if !name.text.is_empty() => {
                self.context.touch_path(tree.to_owned(), Effect::RemoveTree)
            }
            _ => self.context.touch(self.state, name, Effect::RemoveTree),
        }
        Ok(())
    }
}
