//! File changes that are worked out in memory, so that they can be shown, or made together.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::error::{Error, Malformation};
use super::lines;
use crate::agents::plan::{Scope, Target};

/// Settings are a few kilobytes; this is room for thousands of times that.
const SIZE_LIMIT: u64 = 16 << 20;

/// When a change is made. Whatever a file needs is there before it, and goes after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Prepare,
    Main,
    Remove,
    Conclude,
}

#[derive(Debug, Clone, PartialEq)]
pub enum New {
    /// The user's file with other text, and the same owner and permissions.
    Edited(String),
    /// A file of our own, in the place of any other file or link.
    Ours { text: String, executable: bool },
    /// The file or link at another path.
    Moved(PathBuf),
    /// Emptied folders go too, but for the one this many levels above.
    Removed { kept_folder: Option<usize> },
}

#[derive(Debug, Clone)]
pub struct FileChange {
    /// As the user knows it.
    pub path: PathBuf,
    /// What is really replaced, which differs behind a link.
    pub(super) destination: PathBuf,
    pub old: Option<Vec<u8>>,
    pub new: New,
    /// One of our install records.
    pub is_record: bool,
    pub(super) phase: Phase,
}

#[derive(Debug, Clone)]
pub struct Changes {
    pub(super) list: Vec<FileChange>,
    /// Text of our own, whose words a diff may show.
    pub(super) public: String,
    /// Folders that stay even when they are empty.
    pub(super) landmarks: Vec<PathBuf>,
    /// Every user must be able to read what is created.
    pub(super) for_everyone: bool,
    pub(super) visited: BTreeSet<PathBuf>,
}

impl FileChange {
    pub fn verb(&self) -> &'static str {
        match (&self.new, &self.old) {
            (New::Removed { .. }, _) => "remove",
            (New::Moved(_), _) => "move",
            (_, None) => "create",
            (_, Some(_)) => "update",
        }
    }
}

impl Changes {
    pub fn new(target: &Target) -> Self {
        let places = &target.places;
        let moved =
            [Some(places.xdg_config.as_path()), places.state.parent()].into_iter().flatten();
        let landmarks = moved
            .filter(|folder| !folder.starts_with(&places.home))
            .chain([&*target.root, &places.home]);
        Self {
            list: Vec::new(),
            public: String::new(),
            landmarks: landmarks.map(real_path).collect(),
            for_everyone: target.scope == Scope::System,
            visited: BTreeSet::new(),
        }
    }

    /// Each file's last change.
    pub fn iter(&self) -> impl Iterator<Item = &FileChange> {
        let is_last = |&(index, change): &(usize, &FileChange)| {
            self.list[index + 1..].iter().all(|later| later.destination != change.destination)
        };
        self.list.iter().enumerate().filter(is_last).map(|(_, change)| change)
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// A file's text as it will be, or `None` if it will not exist.
    pub fn read(&self, path: &Path) -> Result<Option<String>, Error> {
        let destination = real_path(path);
        match self
            .list
            .iter()
            .rfind(|change| change.destination == destination)
            .map(|change| &change.new)
        {
            Some(New::Edited(text) | New::Ours { text, .. }) => Ok(Some(text.clone())),
            Some(New::Removed { .. }) => Ok(None),
            Some(New::Moved(source)) => read_text(source),
            None => read_text(path),
        }
    }

    /// Gives a file new text, through a link if it is one.
    pub fn edit(&mut self, path: &Path, text: String, phase: Phase) -> Result<(), Error> {
        if path.is_symlink() && !path.exists() {
            return Err(Error::DanglingLink(path.to_owned()));
        }
        if self.read(path)?.as_ref() == Some(&text) {
            return Ok(());
        }
        self.list.retain(|change| change.destination != real_path(path));
        self.push(path, real_path(path), New::Edited(text), phase)
    }

    /// Writes a file of our own.
    pub fn write(&mut self, path: &Path, text: &str, executable: bool) -> Result<(), Error> {
        self.disclose(text);
        self.push(
            path,
            entry_path(path),
            New::Ours { text: text.to_owned(), executable },
            Phase::Main,
        )
    }

    pub fn rename(&mut self, from: &Path, to: &Path) -> Result<(), Error> {
        self.push(to, entry_path(to), New::Moved(from.to_owned()), Phase::Prepare)
    }

    pub fn remove(&mut self, path: &Path, kept_folder: Option<usize>) -> Result<(), Error> {
        self.list.retain(|change| change.destination != entry_path(path));
        self.push(path, entry_path(path), New::Removed { kept_folder }, Phase::Remove)
    }

    pub(super) fn write_record(
        &mut self,
        path: &Path,
        text: Option<String>,
        phase: Phase,
    ) -> Result<(), Error> {
        let new = text.map_or(New::Removed { kept_folder: None }, |text| New::Ours {
            text,
            executable: false,
        });
        self.push(path, entry_path(path), new, phase)?;
        self.list
            .iter_mut()
            .filter(|change| change.path == path)
            .for_each(|change| change.is_record = true);
        Ok(())
    }

    /// Names a file beside which a killed run may have left a temporary one.
    pub(super) fn visit(&mut self, path: &Path) {
        self.visited.extend([real_path(path), entry_path(path)]);
    }

    /// Declares that a text holds no secret of the user's.
    pub(super) fn disclose(&mut self, text: &str) {
        self.public.extend([text, "\n"]);
    }

    fn push(
        &mut self,
        path: &Path,
        destination: PathBuf,
        new: New,
        phase: Phase,
    ) -> Result<(), Error> {
        let old = read_bytes(path)?;
        self.visit(path);
        self.list.push(FileChange {
            path: path.to_owned(),
            destination,
            old,
            new,
            is_record: false,
            phase,
        });
        Ok(())
    }
}

/// A path with its links resolved, as far as it exists.
pub(super) fn real_path(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| entry_path(path))
}

/// As [`real_path`], but a link at the end stays.
fn entry_path(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => real_path(folder).join(name),
        _ => path.to_owned(),
    }
}

pub(super) fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    let read = fs::metadata(path).and_then(|metadata| match metadata.len() {
        _ if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        0..=SIZE_LIMIT => fs::read(path),
        _ => Err(io::Error::other(format!("it is larger than {} MiB", SIZE_LIMIT >> 20))),
    });
    match read {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        read => read.map(Some).map_err(Error::io("read", path)),
    }
}

/// Agents read their settings as UTF-8, so any other encoding is the user's to fix.
pub(super) fn read_text(path: &Path) -> Result<Option<String>, Error> {
    let not_utf8 = |error: std::string::FromUtf8Error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        let cause = "not saved as UTF-8, the only encoding that agents read".into();
        Error::malformed(path)(Malformation { line: lines::number(&valid, valid.len()), cause })
    };
    read_bytes(path)?.map(|bytes| String::from_utf8(bytes).map_err(not_utf8)).transpose()
}
