//! Keeps a copy of a twin, as from `cp .env ../tree/.env`, from passing for a real file afterwards.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use rustix::fs::{RenameFlags, renameat_with};

use crate::host::files;

const ENDING: &str = ".stand-ins";
const MOST_NAMES: usize = 100;

#[derive(Default)]
pub struct Copies(BTreeMap<PathBuf, Contents>);

enum Contents {
    OnlyStandIns(Vec<u8>),
    /// Under another name, no rule might protect its real secrets.
    Mixed,
}

impl Copies {
    /// `copied` is the file's contents, if a stand-in is among them.
    pub fn note(&mut self, path: &Path, copied: Option<&Vec<u8>>, has_real_secret: bool) {
        match copied {
            Some(_) if is_set_aside(path) => None,
            Some(_) if has_real_secret => self.0.insert(path.to_owned(), Contents::Mixed),
            Some(bytes) => self.0.insert(path.to_owned(), Contents::OnlyStandIns(bytes.clone())),
            None => self.0.remove(path),
        };
    }

    /// Renames the copies, and returns what to tell the user.
    pub fn set_aside(&mut self) -> Vec<String> {
        let copies = std::mem::take(&mut self.0).into_iter().filter(|(path, _)| path.exists());
        let report = |(path, contents): (PathBuf, Contents)| {
            let renamed = match contents {
                Contents::OnlyStandIns(bytes) => rename(&path, &bytes).ok(),
                Contents::Mixed => None,
            };
            let outcome = match renamed {
                Some(name) => format!("It is now named {name}; copy the real file in its place"),
                None => "Put the real values in their place".to_owned(),
            };
            format!("{} was copied from a twin, and holds stand-ins. {outcome}.", path.display())
        };
        copies.map(report).collect()
    }
}

pub fn is_set_aside(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(ENDING))
}

fn rename(path: &Path, contents: &[u8]) -> io::Result<String> {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    // Both steps go through one descriptor, so that a renamed folder cannot swap the file.
    let folder = File::open(folder)?;
    let file = Path::new(&format!("/proc/self/fd/{}", folder.as_raw_fd())).join(name);
    if files::read(&file, contents.len() + 1).map_err(io::Error::other)?.as_deref()
        != Some(contents)
    {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let numbers = [String::new()].into_iter().chain((2..MOST_NAMES).map(|it| format!("-{it}")));
    numbers
        .map(|number| format!("{}{ENDING}{number}", name.display()))
        .find(|new| renameat_with(&folder, name, &folder, new, RenameFlags::NOREPLACE).is_ok())
        .ok_or(io::ErrorKind::AlreadyExists.into())
}
