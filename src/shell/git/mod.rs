//! What a git command would print, stage, overwrite or remove, learnt by asking git for names.

mod contents;
mod output;
mod own_policy;
mod repository;
mod working_tree;

pub use self::repository::Answers;
use self::repository::{Listing, Repository};
use super::access::{Access, GitNarrowing, GitSweep};
use super::arguments::{Arg, Form, Grammar, Parsed, is_listed};
use super::error::Result;
use super::evaluate::{Evaluator, World};
use super::join;
use super::programs::{Call, Role, apply_role};

/// Makes a diff print names, and run no driver.
const NAMES_ONLY: &[&str] = &[
    "--name-only",
    "-z",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--ignore-submodules=dirty",
];

/// Subcommands after which git would print what it printed before.
const READ_ONLY: &str = "status log show diff grep blame annotate ls-files ls-tree cat-file rev-parse rev-list check-ignore check-attr \
    describe merge-base name-rev show-ref for-each-ref shortlog whatchanged reflog remote config version help count-objects \
    diff-tree diff-index diff-files ls-remote push archive format-patch var fsck verify-pack verify-commit show-branch cherry";
/// Subcommands whose operands are revisions, names and messages.
const TEXT_ONLY: &str = "init fetch pull rebase cherry-pick revert branch gc prune maintenance symbolic-ref update-ref \
    update-index submodule bisect sparse-checkout read-tree write-tree lfs";

/// How far earlier parts of a command may have changed what git would print.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RepositoryChange {
    None,
    /// Files of the working tree were staged, committed or stashed.
    Staged,
    /// Other commits are now at hand.
    Moved,
    /// Commits arrived that cannot be looked at yet.
    Fetched,
}

impl RepositoryChange {
    fn of(verb: &str) -> Self {
        match verb {
            _ if is_listed(READ_ONLY, verb) => Self::None,
            "add" | "stage" | "commit" | "stash" | "rm" | "mv" | "apply" | "clean" | "init"
            | "update-index" => Self::Staged,
            "fetch" | "pull" => Self::Fetched,
            _ => Self::Moved,
        }
    }
}

/// One git command.
struct Git<'a, 'b> {
    evaluator: &'a mut Evaluator<'b>,
    world: &'a World,
    repository: Option<Repository>,
    verb: &'a Arg,
    args: &'a [Arg],
}

pub(super) fn run(evaluator: &mut Evaluator, call: &Call) -> Result<()> {
    let Some((verb, args)) = call.parsed.rest.split_first() else { return Ok(()) };
    let world = &call.world;
    let named = |option, variable| {
        call.parsed
            .value(option)
            .map(|path| path.text.clone())
            .or_else(|| world.value(variable))
            .and_then(|path| world.locate(&path))
    };
    let repository = world.cwd.as_deref().and_then(|cwd| {
        Repository::find(
            cwd,
            named("--git-dir", "GIT_DIR"),
            named("--work-tree", "GIT_WORK_TREE"),
            evaluator.git_answers.clone(),
        )
    });
    let mut git = Git { evaluator, world, repository, verb, args };
    git.print_names();
    git.guard_trusted_refs();
    git.guard_policy_files()?;
    match verb.text.as_str() {
        "diff" | "difftool" | "diff-files" | "diff-index" | "diff-tree" | "show" | "log"
        | "whatchanged" | "reflog" | "format-patch" | "range-diff" => git.diff()?,
        "grep" => git.grep()?,
        "cat-file" | "unpack-file" => git.cat_file()?,
        "blame" | "annotate" => git.blame()?,
        "archive" | "bundle" | "fast-export" => git.export()?,
        "status" | "commit" | "tag" | "merge" | "notes" => git.message()?,
        "add" | "stage" => git.add()?,
        "rm" => git.remove()?,
        "mv" => git.rename(),
        "clean" => git.clean()?,
        "checkout" | "switch" | "restore" | "reset" | "checkout-index" => git.restore()?,
        "stash" => git.stash()?,
        "apply" | "am" => git.apply()?,
        "clone" | "worktree" => git.second_checkout(),
        "config" => git.apply_to(
            Grammar::valued(&["-f --file"]).parse(args).values("-f --file"),
            Role::Read,
        )?,
        "update-index" if args.iter().any(|arg| arg.text == "--add") => {
            git.apply_to(args, Role::Named)?
        }
        "hash-object" | "merge-file" | "stripspace" | "interpret-trailers" => {
            git.apply_to(args, Role::Named)?
        }
        verb if is_listed(READ_ONLY, verb) || is_listed(TEXT_ONLY, verb) => {}
        _ => return git.alias(call),
    }
    evaluator.repository_change = evaluator.repository_change.max(RepositoryChange::of(&verb.text));
    Ok(())
}

impl Git<'_, '_> {
    fn apply_to<'c>(&mut self, args: impl IntoIterator<Item = &'c Arg>, role: Role) -> Result<()> {
        args.into_iter().try_for_each(|arg| apply_role(self.evaluator, self.world, arg, role))
    }

    fn has_changed(&self) -> bool {
        self.evaluator.repository_change > RepositoryChange::None
    }

    /// Completes what git `listed` just now with what it may list by the time the command runs.
    fn foreseen(
        &self,
        repository: &Repository,
        listed: Option<Listing>,
        paths: &[String],
    ) -> Result<Listing> {
        let change = self.evaluator.repository_change;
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

    /// A subcommand that git does not have is an alias or a program of its own.
    fn alias(&mut self, call: &Call) -> Result<()> {
        let key = format!("alias.{}", self.verb.text);
        let given = call.parsed.values("-c").find_map(|setting| {
            Some(setting.text.strip_prefix(&key)?.strip_prefix('=')?.to_owned())
        });
        let stored = self
            .repository
            .as_ref()
            .map(|repository| repository.ask(&["config", "-z", "--get", &key], &[]))
            .transpose()?
            .flatten();
        let Some(alias) = given.or(stored.map(|value| value.concat())) else {
            self.evaluator.repository_change =
                self.evaluator.repository_change.max(RepositoryChange::Moved);
            return self.apply_to(self.args, Role::Word);
        };
        if let Some(line) = alias.strip_prefix('!') {
            let line = format!(
                "{line} {}",
                join(&self.args.iter().map(|arg| arg.text.clone()).collect::<Vec<_>>())
            );
            let root = self
                .repository
                .as_ref()
                .map(|repository| repository.root.to_string_lossy())
                .unwrap_or_default();
            return self.evaluator.run_in_new_shell(
                &Arg::new(line, Form::Expanded),
                &self.world.in_folder(&root),
                Vec::new(),
            );
        }
        // The alias's words stand where its name does, so that pathspecs can follow them.
        let words = shlex::split(&alias)
            .unwrap_or_default()
            .into_iter()
            .map(|text| Arg { text, ..self.verb.clone() });
        let command: Vec<_> = [call.program.clone()]
            .into_iter()
            .chain(words)
            .chain(self.args.iter().cloned())
            .collect();
        self.evaluator.nested(|evaluator| super::programs::run(evaluator, self.world, &command))
    }

    /// Narrowing by pathspecs at the end of the command, after `first`.
    fn by_pathspecs(&self, first: &'static [&'static str]) -> GitNarrowing {
        GitNarrowing::Pathspecs { after: self.args.last().unwrap_or(self.verb).word, first }
    }

    fn note_sweep(&mut self, listing: Listing, pathspecs: &[String], narrowing: GitNarrowing) {
        let Some(repository) = &self.repository else { return };
        self.evaluator.note(Access::Git(GitSweep {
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
    fn are_plain_files(&self, pathspecs: &[String]) -> bool {
        !pathspecs.is_empty()
            && pathspecs
                .iter()
                .all(|pathspec| self.world.locate(pathspec).is_some_and(|path| path.is_file()))
    }

    /// Splits operands into revisions and pathspecs as git does: at `--`, or at the first that is a path.
    fn revisions_and_paths(&self, parsed: &Parsed, skipped: usize) -> (Vec<String>, Vec<String>) {
        let is_path = |operand: &&Arg| {
            operand.text.starts_with(":(")
                || operand.text.starts_with(":!")
                || operand.text.contains('*')
                || self
                    .world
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

fn known_texts(args: &[&Arg]) -> Vec<String> {
    args.iter()
        .filter(|arg| arg.is_known() && !arg.text.starts_with('-'))
        .map(|arg| arg.text.clone())
        .collect()
}
