//! What a git command would print, stage, overwrite or remove, learnt by asking git for names.

mod aliases;
mod checkouts;
mod command;
mod contents;
mod diffs;
mod output;
mod own_policy;
mod repository;
mod settings;
mod stash;
mod working_tree;

use self::command::GitCall;
use crate::programs::access::Unknown;
use crate::programs::call::Call;
use crate::programs::context::Context;
use crate::programs::git_state::RepositoryChange;
use crate::programs::spec::handler::GitCommand::{self, *};
use crate::shell::error::Result;

fn only_prints(command: GitCommand) -> bool {
    RepositoryChange::of(command) == RepositoryChange::None
}

pub fn run(command: GitCommand, context: &mut Context, call: &Call) -> Result<()> {
    let mut git = GitCall::new(command, context, call);
    if git.is_in_new_folder() && !only_prints(command) {
        // What git does there depends on what the earlier commands put there.
        git.repository = None;
        git.context.note_unknown(Unknown::FileWritten);
    }
    if command == Unlisted {
        return git.alias();
    }
    git.print_names();
    git.guard_trusted_refs();
    git.guard_policy_files()?;
    match command {
        Diff | DiffIndex | DiffTree | Show | Log | Reflog | FormatPatch | RangeDiff => {
            git.diff()?
        }
        Grep => git.grep()?,
        CatFile => git.cat_file()?,
        Blame => git.blame()?,
        Archive => git.archive()?,
        Export => git.export()?,
        Status | Commit => git.verbose()?,
        Add => git.add()?,
        Remove => git.remove()?,
        Move => git.rename(),
        Clean => git.clean()?,
        Checkout | CheckoutIndex | Switch | Restore | Reset => git.restore()?,
        Stash | StashSave => git.stash()?,
        StashShow | StashList => git.show_stash()?,
        Apply | Am => git.apply()?,
        Clone => git.clone_repository(),
        WorktreeAdd => git.add_worktree(),
        WorktreeRemove => git.remove_worktree()?,
        OtherLook => git.expose_settings()?,
        Revert | LsFiles | LsTree | CheckIgnore | RevParse | NameRevision | Branch | UpdateRef
        | Fetch | Push | OtherStaging | OtherMove | Unlisted => {}
    }
    context.repository_change = context.repository_change.max(RepositoryChange::of(command));
    Ok(())
}
