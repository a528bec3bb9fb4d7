//! What a command would do to files.

use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

use super::name_listing::NameListing;
use super::selection::Selection;
use crate::shell::{SimpleCommand, Sources, Span};

#[derive(Debug, Default)]
pub struct Analysis {
    /// In the order in which they would happen.
    pub accesses: Vec<Access>,
    /// The recursive listings that reach the model.
    pub listings: Vec<NameListing>,
    /// What cannot be told without running the command.
    pub unknowns: Vec<Unknown>,
    /// The programs whose output is a credential and would reach the model.
    pub shown_credentials: Vec<String>,
    pub exposure: Option<Exposure>,
    /// Every simple command, wrapped ones included. Kept only on request.
    pub commands: Vec<SimpleCommand>,
    pub has_redirection: bool,
    pub sources: Sources,
}

/// Secrets that a command would print, and that lie in no file which it names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Exposure {
    /// Of the agent's environment.
    Variable,
    /// This program prints settings, among which secrets usually are.
    Settings(String),
    /// A token in git's configuration.
    GitSetting,
}

/// A part of a command that cannot be judged. It displays as the end of "cannot tell ...".
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unknown {
    FileRead,
    FileWritten,
    FileRemoved,
    /// An argument of a program that we do not know, which may name a file.
    Argument,
    Program,
    /// One that a pattern reaches into, and that cannot be listed.
    Folder(PathBuf),
}

impl Unknown {
    /// A path that has this effect.
    pub fn of(effect: &Effect) -> Self {
        match effect {
            Effect::Show | Effect::Read | Effect::Source(_) => Self::FileRead,
            Effect::Named => Self::Argument,
            Effect::Write(_) | Effect::Append(_) | Effect::Disturb => Self::FileWritten,
            Effect::Remove | Effect::RemoveTree => Self::FileRemoved,
        }
    }

    pub fn is_file_or_program(&self) -> bool {
        matches!(self, Self::FileRead | Self::FileWritten | Self::FileRemoved | Self::Program)
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::FileRead => formatter.write_str("which file it reads"),
            Self::FileWritten => formatter.write_str("which file it changes"),
            Self::FileRemoved => formatter.write_str("which file it removes"),
            Self::Argument => formatter.write_str("whether an argument names a file"),
            Self::Program => formatter.write_str("which program it runs"),
            Self::Folder(folder) => write!(formatter, "what {} holds", folder.display()),
        }
    }
}

/// Paths are absolute, and otherwise as written.
#[derive(Debug, Clone)]
pub enum Access {
    Path(PathBuf, Effect),
    /// Reads the selected files below a folder, with no way to leave some out.
    Tree(PathBuf, Rc<Selection>),
    Transfer(Transfer),
    Search(Search),
    Git(GitSweep),
    Clean(Cleaning),
    Tamper(Tampering),
}

/// A way of switching readignore itself off.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tampering {
    /// One of its commands that are for the user alone.
    UserCommand,
    Uninstall,
    TrustedRef,
    /// Git would go to a commit that lacks this policy file.
    PolicyRemoval(String),
}

impl fmt::Display for Tampering {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UserCommand => formatter.write_str("that readignore command is not for agents"),
            Self::Uninstall => formatter.write_str("it would uninstall readignore"),
            Self::TrustedRef => {
                formatter.write_str("it would move the git ref whose policy is trusted")
            }
            Self::PolicyRemoval(file) => write!(
                formatter,
                "it would remove {file}, and so end the protection of this folder \
                 (`git show` and `git worktree add` reach that commit safely)"
            ),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Effect {
    /// Prints the file, so that `[hide]` applies too.
    Show,
    Read,
    /// Is handed to a program that we do not know. It counts as read if it exists.
    Named,
    /// Is loaded into variables, as by `source` or `export $(cat ...)`, with the text of the
    /// command that comes next.
    Source(Option<String>),
    /// With the file's whole new text, if that is known.
    Write(Option<Rc<str>>),
    /// Adds text, in which a mark stands for each part that is not known.
    Append(Rc<str>),
    Remove,
    RemoveTree,
    /// Changes its mode, or sets it back for a while. Only the guard's own files mind that.
    Disturb,
}

impl Effect {
    pub fn writes(&self) -> bool {
        matches!(self, Self::Write(_) | Self::Append(_))
    }
}

/// Gives a file, or a whole folder, another name.
#[derive(Debug, Clone)]
pub struct Transfer {
    pub from: PathBuf,
    /// The new name itself, not the folder that it goes into.
    pub to: PathBuf,
    pub way: Way,
    pub selection: Rc<Selection>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Copy,
    Link,
    Move,
    /// A second working tree of the repository, which has the committed policy too.
    Checkout,
}

/// A search of contents, which can be narrowed.
#[derive(Debug, Clone)]
pub struct Search {
    pub searcher: Searcher,
    pub cwd: PathBuf,
    pub operands: Vec<Operand>,
    pub is_recursive: bool,
    pub selection: Rc<Selection>,
    /// The word that further options can follow, if the text can be edited.
    pub options_after: Option<Span>,
    /// Whether the same text runs again with other values, so that only exclusions can be added.
    pub is_repeated: bool,
    /// Whether the folder may hold other files by then, so that it cannot be spelled out.
    pub follows_changes: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Searcher {
    /// Leaves out by name: `--exclude` and `--exclude-dir`.
    Grep,
    /// Leaves out by path, with this option.
    Ripgrep(&'static str),
}

#[derive(Debug, Clone)]
pub struct Operand {
    /// As the program gets it. Empty for the working folder that a search falls back on.
    pub text: String,
    /// Whether a glob, a loop or a list of files gave it, rather than the agent's own choice.
    pub is_swept_up: bool,
    /// The word that gave it, if that can be replaced by a list of paths.
    pub word: Option<Span>,
}

/// One file or folder that `git clean` would remove.
#[derive(Debug, Clone)]
pub struct Cleaning {
    pub path: PathBuf,
    /// The option that spares it, quoted for the shell, and the word that the option can follow.
    pub sparing: Option<(String, Span)>,
}

/// The files whose contents a git command would print or stage.
#[derive(Debug, Clone)]
pub struct GitSweep {
    pub root: PathBuf,
    /// Relative to `root`.
    pub files: Vec<String>,
    /// Set if `files` may lack some: the history is too long or yet to be fetched, or git failed.
    pub is_partial: bool,
    /// Those of the command's pathspecs that are plain paths.
    pub named: Vec<PathBuf>,
    /// The globs that the command already leaves out, relative to `root`.
    pub excluded: Vec<String>,
    pub is_search: bool,
    pub sweeping: Sweeping,

    pub narrowing: GitNarrowing,
}

/// What git does to the files of a [`GitSweep`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sweeping {
    Read,
    Stage,
}

#[derive(Debug, Clone)]
pub enum GitNarrowing {
    /// Pathspecs can follow `after`, if the text can be edited. `first` goes in front of them.
    Pathspecs { after: Option<Span>, first: &'static [&'static str] },
    /// What to run instead.
    Impossible(&'static str),
}
