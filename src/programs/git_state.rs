//! What is remembered about repositories from one git command to the next.

use std::cell::RefCell;
use std::ffi::OsString;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::shell::arguments::is_listed;

/// Subcommands after which git would print what it printed before.
pub const READ_ONLY: &str = "status log show diff grep blame annotate ls-files ls-tree cat-file rev-parse rev-list check-ignore check-attr \
    describe merge-base name-rev show-ref for-each-ref shortlog whatchanged reflog remote config version help count-objects \
    diff-tree diff-index diff-files ls-remote push archive format-patch var fsck verify-pack verify-commit show-branch cherry";
/// What git has said so far, by folder and arguments. A loop asks the same at every turn.
pub type Answers = Rc<RefCell<FxHashMap<Vec<OsString>, Option<Vec<String>>>>>;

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
    pub fn of(verb: &str) -> Self {
        match verb {
            _ if is_listed(READ_ONLY, verb) => Self::None,
            "add" | "stage" | "commit" | "stash" | "rm" | "mv" | "apply" | "clean" | "init"
            | "update-index" => Self::Staged,
            "fetch" | "pull" => Self::Fetched,
            _ => Self::Moved,
        }
    }
}
