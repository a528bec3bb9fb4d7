//! Why a file was left as it was.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error(
        "{}:{}: {}. The file is untouched; fix that line and try again",
        path.display(), fault.line, fault.cause
    )]
    Malformed { path: PathBuf, fault: Malformation },
    #[error(
        "{} was not written by readignore. Move it away, or replace it with --force", .0.display()
    )]
    Taken(PathBuf),
    #[error(
        "cannot move your {} to {}, which exists. Remove one of them", from.display(), to.display()
    )]
    NoRoomAside { from: PathBuf, to: PathBuf },
    #[error("{} is a link to a file that does not exist. Fix the link or remove it", .0.display())]
    DanglingLink(PathBuf),
    #[error("{} was written by a later readignore. Upgrade to it", .0.display())]
    LaterFormat(PathBuf),
    #[error("{} was changed by another program meanwhile. Try again", .0.display())]
    ChangedMeanwhile(PathBuf),
    #[error(transparent)]
    Policy(#[from] crate::policy::Error),
}

/// What is wrong with a settings file. It never quotes a value, which might be a secret.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Malformation {
    pub line: usize,
    pub cause: String,
}

impl Error {
    pub(super) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    pub(super) fn malformed(path: &Path) -> impl FnOnce(Malformation) -> Self {
        move |fault| Self::Malformed { path: path.to_owned(), fault }
    }
}
