//! Makes changes so that each file is whole, old or new, wherever the process stops.
//!
//! Every new file is written in full beside its place before any is renamed into it, so a full
//! disk changes nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::changes::{Changes, FileChange, New, Phase, read_bytes, real_path};
use super::error::Error;
use super::new_file::{create, give_name, inherit, set_mode};
use crate::host::Places;

/// Makes other installs of this user wait until the result is dropped.
pub fn lock(places: &Places) -> Option<File> {
    // Locking the folder itself leaves no file behind.
    File::open(&places.home).ok().filter(|home| home.lock().is_ok())
}

impl Changes {
    pub fn commit(mut self) -> Result<(), Error> {
        self.list.sort_by_key(|change| change.phase);
        self.sweep();
        let mut created = Vec::new();
        let stage =
            |change| self.stage(change, &mut created).map_err(Error::io("write", &change.path));
        let outcome =
            self.list.iter().map(stage).collect::<Result<Vec<_>, _>>().and_then(|staged| {
                self.verify()?;
                self.list.iter().zip(staged).try_for_each(|(change, unnamed)| {
                    self.place(change, unnamed).map_err(Error::io("replace", &change.path))
                })
            });
        if outcome.is_err() {
            self.sweep();
            created.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
        }
        outcome
    }

    /// Removes temporary files, this run's or a killed one's.
    fn sweep(&self) {
        for file in &self.visited {
            for phase in [Phase::Prepare, Phase::Main, Phase::Conclude] {
                let _ = fs::remove_file(temporary(file, phase));
            }
        }
    }

    /// Writes the new file under its temporary name, or else returns it with no name at all.
    fn stage(&self, change: &FileChange, created: &mut Vec<PathBuf>) -> io::Result<Option<File>> {
        let temporary = temporary(&change.destination, change.phase);
        let (text, original, executable) = match &change.new {
            New::Removed { .. } => return Ok(None),
            New::Moved(source) => {
                fs::hard_link(source, &temporary)
                    .or_else(|_| fs::copy(source, &temporary).map(drop))?;
                return Ok(None);
            }
            New::Edited(text) => (text, fs::metadata(&change.destination).ok(), false),
            New::Ours { text, executable } => (text, None, *executable),
        };
        let missing: Vec<&Path> =
            temporary.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            created.push(folder.to_owned());
            if self.for_everyone && cfg!(unix) {
                set_mode(&File::open(folder)?, 0o755)?;
            }
        }
        let mode = if executable { 0o755 } else { 0o644 };
        // At no moment may more users read the new file than could read the old.
        let (mut file, is_named) =
            create(&temporary, if original.is_some() { 0o600 } else { mode })?;
        match original {
            Some(original) => inherit(&file, &original)?,
            None if self.for_everyone => set_mode(&file, mode)?,
            None => {}
        }
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        Ok((!is_named).then_some(file))
    }

    /// A running agent may have saved its settings since we read them.
    fn verify(&self) -> Result<(), Error> {
        self.list.iter().try_for_each(|change| match read_bytes(&change.path)? == change.old {
            true => Ok(()),
            false => Err(Error::ChangedMeanwhile(change.path.clone())),
        })
    }

    fn place(&self, change: &FileChange, unnamed: Option<File>) -> io::Result<()> {
        let New::Removed { kept_folder } = change.new else {
            let temporary = temporary(&change.destination, change.phase);
            unnamed.map_or(Ok(()), |file| give_name(&file, &temporary))?;
            return fs::rename(temporary, &change.destination);
        };
        fs::remove_file(&change.destination)?;
        // The path as written stops this at a linked folder, which is the user's.
        for (level, folder) in change.path.ancestors().enumerate().skip(1) {
            let is_kept = kept_folder == Some(level) || self.landmarks.contains(&real_path(folder));
            if is_kept || folder.is_symlink() || fs::remove_dir(folder).is_err() {
                break;
            }
        }
        Ok(())
    }
}

/// A name that no agent loads, and that the next run can find.
fn temporary(file: &Path, phase: Phase) -> PathBuf {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    file.with_file_name(format!(".{name}.readignore-{}.tmp", phase as u8))
}
