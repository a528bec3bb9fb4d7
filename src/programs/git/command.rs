//! One git command, and what its subcommands share.

use super::repository::{Listing, Repository};
use crate::programs::access::{Access, GitNarrowing, GitSweep};
use crate::programs::context::Context;
use crate::programs::git_state::RepositoryChange;
use crate::programs::roles::{Role, apply_role};
use crate::shell::arguments::{Arg, Parsed, is_listed};
use crate::shell::error::Result;
use crate::shell::state::ShellState;

/// One git command.
pub struct Git<'a, 'b> {
    pub context: &'a mut Context<'b>,
    pub state: &'a ShellState,
    pub repository: Option<Repository>,
    pub verb: &'a Arg,
    pub args: &'a [Arg],
}

impl Git<'_, '_> {
    pub fn apply_to<'c>(
        &mut self,
        args: impl IntoIterator<Item = &'c Arg>,
        role: Role,
    ) -> Result<()> {
        args.into_iter().try_for_each(|arg| apply_role(self.context, self.state, arg, role))
    }

    pub fn has_changed(&self) -> bool {
        self.context.repository_change > RepositoryChange::None
    }

    /// Completes what git `listed` just now with what it may list by the time the command runs.
    pub fn foreseen(
        &self,
        repository: &Repository,
        listed: Option<Listing>,
        paths: &[String],
    ) -> Result<Listing> {
        let change = self.context.repository_change;
        let mut listing = match listed {
            Some(listing) if change <= RepositoryChange::Staged => listing,
            _ => repository.everything(paths)?,
        };
        if change == RepositoryChange::Staged {
            listing.files.extend(repository.stageable(paths)?);
        }
        listing.is_partial |= change == RepositoryChange::Fetched;
        Ok(listing)
    }

    /// Narrowing by pathspecs at the end of the command, after `first`.
    pub fn by_pathspecs(&self, first: &'static [&'static str]) -> GitNarrowing {
        GitNarrowing::Pathspecs { after: self.args.last().unwrap_or(self.verb).word, first }
    }

    pub fn note_sweep(&mut self, listing: Listing, pathspecs: &[String], narrowing: GitNarrowing) {
        let Some(repository) = &self.repository else { return };
        self.context.note(Access::Git(GitSweep {
            root: repository.root.clone(),
            files: listing.files,
            is_partial: listing.is_partial,
            named: pathspecs.iter().map(|pathspec| repository.cwd.join(pathspec)).collect(),
            excluded: self
                .args
                .iter()
                .filter_map(|arg| arg.text.strip_prefix(":(top,exclude,glob)"))
                .map(str::to_owned)
                .collect(),
            is_search: self.verb.text == "grep",
            verb: if is_listed("add stage stash", &self.verb.text)
                && !self.args.iter().any(|arg| is_listed("show list -p", &arg.text))
            {
                "stage"
            } else {
                "read"
            },
            narrowing,
        }));
    }

    /// Whether every pathspec is one plain file, so that git need not be asked what they match.
    pub fn are_plain_files(&self, pathspecs: &[String]) -> bool {
        !pathspecs.is_empty()
            && pathspecs
                .iter()
                .all(|pathspec| self.state.locate(pathspec).is_some_and(|path| path.is_file()))
    }

    /// Splits operands into revisions and pathspecs as git does: at `--`, or at the first that is a path.
    pub fn revisions_and_paths(
        &self,
        parsed: &Parsed,
        skipped: usize,
    ) -> (Vec<String>, Vec<String>) {
        let is_path = |operand: &&Arg| {
            operand.text.starts_with(":(")
                || operand.text.starts_with(":!")
                || operand.text.contains('*')
                || self
                    .state
                    .locate(&operand.text)
                    .is_some_and(|path| path.symlink_metadata().is_ok())
        };
        let operands = parsed.operands.get(skipped..).unwrap_or_default();
        let count = parsed
            .before_separator
            .map(|count| count.saturating_sub(skipped))
            .or_else(|| operands.iter().position(is_path));
        let (revisions, paths) = operands.split_at(count.unwrap_or(operands.len()));
        // A pathspec that is not known could be any, so none narrows the question.
        let are_known = paths.iter().all(|path| path.is_known());
        (
            revisions.iter().map(|revision| revision.text.clone()).collect(),
            if are_known { known_texts(paths) } else { Vec::new() },
        )
    }
}

pub fn known_texts(args: &[&Arg]) -> Vec<String> {
    args.iter()
        .filter(|arg| arg.is_known() && !arg.text.starts_with('-'))
        .map(|arg| arg.text.clone())
        .collect()
}
