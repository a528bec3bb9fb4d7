//! What is remembered about repositories from one git command to the next.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::spec::handler::GitCommand;
use crate::host::{Git, GitError};

/// What git has said so far. A loop asks the same at every turn.
pub type GitAnswers = Rc<RefCell<FxHashMap<Git, Result<Vec<String>, GitError>>>>;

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
    pub fn of(command: GitCommand) -> Self {
        use GitCommand::*;
        match command {
            Diff | DiffIndex | DiffTree | Show | Log | Reflog | FormatPatch | RangeDiff | Grep
            | CatFile | Blame | Archive | Export | Status | StashShow | StashList | LsFiles
            | LsTree | CheckIgnore | RevParse | NameRevision | Push | OtherLook => Self::None,
            Add | Commit | Stash | StashSave | Remove | Move | Apply | Clean | OtherStaging => {
                Self::Staged
            }
            Checkout | CheckoutIndex | Switch | Restore | Reset | Revert | Am | Clone
            | WorktreeAdd | WorktreeRemove | Branch | UpdateRef | OtherMove | Unlisted => {
                Self::Moved
            }
            Fetch => Self::Fetched,
        }
    }
}
