//! What a git command would print, stage, overwrite or remove, learnt by asking git for names.

mod command;
mod contents;
mod output;
mod own_policy;
mod repository;
mod working_tree;

use self::command::Git;
use self::repository::Repository;
use super::call::Call;
use super::context::Context;
use super::git_state::{READ_ONLY, RepositoryChange};
use super::roles::Role;
use crate::shell::arguments::{Arg, Form, Grammar, is_listed};
use crate::shell::error::Result;
use crate::shell::join;

/// Subcommands whose operands are revisions, names and messages.
const TEXT_ONLY: &str = "init fetch pull rebase cherry-pick revert branch gc prune maintenance symbolic-ref update-ref \
    update-index submodule bisect sparse-checkout read-tree write-tree lfs";

pub(super) fn run(context: &mut Context, call: &Call) -> Result<()> {
    let Some((verb, args)) = call.parsed.rest.split_first() else { return Ok(()) };
    let state = &call.state;
    let named = |option, variable| {
        call.parsed
            .value(option)
            .map(|path| path.text.clone())
            .or_else(|| state.value(variable))
            .and_then(|path| state.locate(&path))
    };
    let repository = state.cwd.as_deref().and_then(|cwd| {
        Repository::find(
            cwd,
            named("--git-dir", "GIT_DIR"),
            named("--work-tree", "GIT_WORK_TREE"),
            context.git_answers.clone(),
        )
    });
    let mut git = Git { context, state, repository, verb, args };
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
    context.repository_change = context.repository_change.max(RepositoryChange::of(&verb.text));
    Ok(())
}

impl Git<'_, '_> {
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
            self.context.repository_change =
                self.context.repository_change.max(RepositoryChange::Moved);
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
            return self.context.run_in_new_shell(
                &Arg::new(line, Form::Expanded),
                &self.state.in_folder(&root),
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
        self.context.become_command(self.state, command)
    }
}
