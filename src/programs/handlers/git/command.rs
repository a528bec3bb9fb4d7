//! One git command, and what its subcommands share.

use super::repository::{FileNames, Repository};
use crate::host::files::{self, Kind};
use crate::programs::access::{Access, Effect, GitNarrowing, GitSweep, Sweeping};
use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::git_state::RepositoryChange;
use crate::programs::long_lists;
use crate::programs::roles::apply_role;
use crate::programs::spec::handler::GitCommand;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::parse::Parsed;
use crate::programs::spec::role::Role;
use crate::shell::error::Result;
use crate::shell::{Arg, ShellState};

pub struct GitCall<'a, 'p> {
    pub command: GitCommand,
    pub context: &'a mut Context<'p>,
    pub call: &'a Call<'a>,
    pub parsed: &'a Parsed<'a>,
    pub state: &'a ShellState,
    pub repository: Option<Repository>,
}

impl<'a, 'p> GitCall<'a, 'p> {
    pub fn new(command: GitCommand, context: &'a mut Context<'p>, call: &'a Call<'a>) -> Self {
        let (parsed, state) = (&call.parsed, &call.state);
        let named = |option, variable| {
            let given = parsed.value(option).map(|path| path.text.clone());
            state.locate(&given.or_else(|| state.value(variable))?)
        };
        let repository = state.cwd.as_deref().and_then(|cwd| {
            let git_folder = named(Meaning::GitFolder, "GIT_DIR");
            let work_tree = named(Meaning::WorkTree, "GIT_WORK_TREE");
            Repository::find(cwd, git_folder, work_tree, context.git_answers.clone())
        });
        Self { command, context, call, parsed, state, repository }
    }

    /// Whether it runs in a folder that is not there yet, as after `git clone a b && cd b`.
    pub fn is_in_new_folder(&self) -> bool {
        self.repository
            .as_ref()
            .is_some_and(|repository| matches!(files::exists(&repository.cwd), Ok(false)))
    }

    /// The subcommand's own arguments.
    pub fn args(&self) -> &'a [Arg] {
        &self.call.args[self.parsed.after_subcommand..]
    }

    pub fn apply_to<'c>(
        &mut self,
        args: impl IntoIterator<Item = &'c Arg>,
        role: Role,
    ) -> Result<()> {
        args.into_iter().try_for_each(|arg| apply_role(self.context, self.state, arg, role))
    }

    /// `files` are relative to the root.
    pub fn touch_all(&mut self, mut files: Vec<String>, effect: &Effect) {
        let Some(Repository { root, .. }) = &self.repository else { return };
        let state = self.state.in_folder(&root.to_string_lossy());
        // A file that is only in a commit is in no inventory.
        if !effect.writes() {
            long_lists::shorten(self.context, &state, &mut files, |file| Some(file));
        }
        for file in files {
            self.context.touch_path(root.join(file), effect.clone());
        }
    }

    pub fn has_changed(&self) -> bool {
        self.context.repository_change > RepositoryChange::None
    }

    /// Completes what git `listed` just now with what it may list by the time the command runs.
    pub fn foreseen(
        &self,
        repository: &Repository,
        listed: Option<FileNames>,
        paths: &[String],
    ) -> FileNames {
        let change = self.context.repository_change;
        let mut names = match listed {
            Some(names) if change <= RepositoryChange::Staged => names,
            _ => repository.everything(paths),
        };
        if change == RepositoryChange::Staged {
            names.add(repository.stageable(paths));
        }
        names.is_partial |= change == RepositoryChange::Fetched;
        names
    }

    /// Narrowing by pathspecs at the end of the command, after `first`.
    pub fn by_pathspecs(&self, first: &'static [&'static str]) -> GitNarrowing {
        GitNarrowing::Pathspecs { after: self.call.args.last().and_then(|last| last.word), first }
    }

    pub fn note_sweep(&mut self, names: FileNames, pathspecs: &[String], narrowing: GitNarrowing) {
        let Some(repository) = &self.repository else { return };
        let stages =
            matches!(self.command, GitCommand::Add | GitCommand::Stash | GitCommand::StashSave)
                && !self.parsed.has(Meaning::Patch);
        let excluded =
            self.args().iter().filter_map(|arg| arg.text.strip_prefix(":(top,exclude,glob)"));
        let sweep = GitSweep {
            root: repository.root.clone(),
            files: names.files,
            is_partial: names.is_partial,
            named: pathspecs.iter().map(|pathspec| repository.cwd.join(pathspec)).collect(),
            excluded: excluded.map(str::to_owned).collect(),
            is_search: self.command == GitCommand::Grep,

            sweeping: if stages { Sweeping::Stage } else { Sweeping::Read },
            narrowing,
        };
        self.context.note(Access::Git(sweep));
    }

    /// The command prints uncommitted changes, and takes no pathspecs that would leave some out.
    pub fn show_uncommitted(&mut self, paths: &[String], advice: &'static str) {
        let Some(repository) = &self.repository else { return };
        let listed =
            repository.differing(&["HEAD", "--"], paths).ok().map(|files| Ok(files).into());
        let names = self.foreseen(repository, listed, paths);
        self.note_sweep(names, paths, GitNarrowing::Impossible(advice));
    }

    /// Whether every pathspec is one plain file, so that git need not be asked what they match.
    pub fn are_plain_files(&self, pathspecs: &[String]) -> bool {
        let is_file = |pathspec: &String| {
            self.state
                .locate(pathspec)
                .is_some_and(|path| matches!(files::kind(&path), Ok(Some(Kind::File))))
        };
        !pathspecs.is_empty() && pathspecs.iter().all(is_file)
    }

    /// Reads the last operands, which are plain files.
    pub fn read_last(&mut self, count: usize) -> Result<()> {
        self.apply_to(self.parsed.operands.iter().rev().take(count).copied(), Role::Read)
    }

    /// Splits the operands after the first `skipped` into revisions and pathspecs, as git does: at
    /// `--`, or at the first that is a path.
    pub fn revisions_and_paths(&self, skipped: usize) -> (Vec<String>, Vec<String>) {
        let is_path = |operand: &&Arg| {
            let text = &operand.text;
            text.starts_with(":(")
                || text.starts_with(":!")
                || text.contains('*')
                || self
                    .state
                    .locate(text)
                    .is_some_and(|path| matches!(files::exists(&path), Ok(true)))
        };
        let operands = &self.parsed.operands[skipped.min(self.parsed.operands.len())..];
        let count = match self.parsed.before_separator {
            Some(count) => count.saturating_sub(skipped),
            None => operands.iter().position(is_path).unwrap_or(operands.len()),
        };
        let (revisions, paths) = operands.split_at(count);
        // A pathspec that is not known could be any, so none narrows the question.
        let are_known = paths.iter().all(|path| path.is_known());
        let revisions = revisions.iter().map(|revision| revision.text.clone()).collect();
        (revisions, if are_known { known_texts(paths) } else { Vec::new() })
    }

    /// All operands as pathspecs. `None` if there are some and none of them is known.
    pub fn pathspecs(&self) -> Result<Option<Vec<String>>> {
        let mut pathspecs = known_texts(&self.parsed.operands);
        pathspecs.extend(self.listed_pathspecs()?);
        let is_lost = pathspecs.is_empty() && !self.parsed.operands.is_empty();
        Ok(if is_lost { None } else { Some(pathspecs) })
    }

    /// Those of `--pathspec-from-file`.
    pub fn listed_pathspecs(&self) -> Result<Vec<String>> {
        let Some(list) = self.parsed.value(Meaning::FileList) else { return Ok(Vec::new()) };
        let text = self.context.file_stream(self.state, &list.text).text(self.context)?;
        Ok(text.split_terminator(['\n', '\0']).map(str::to_owned).collect())
    }
}

/// The texts that are safe to hand to git as operands.
pub fn known_texts(args: &[&Arg]) -> Vec<String> {
    let known = args.iter().filter(|arg| arg.is_known() && !arg.text.starts_with('-'));
    known.map(|arg| arg.text.clone()).collect()
}
