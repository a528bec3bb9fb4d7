//! Makes changes so that each file is whole, old or new, wherever the process stops.
//!
//! Every new file is written in full beside its place before any is renamed into it, so a full
//! disk changes nothing.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Error;
use super::changes::{Change, Changes, New, Phase, read_bytes};
use crate::policy::Places;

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
        let staged = self.list.iter().try_for_each(|change| {
            self.stage(change, &mut created).map_err(Error::io("write", &change.path))
        });
        let outcome = staged.and_then(|()| self.verify()).and_then(|()| {
            self.list
                .iter()
                .try_for_each(|change| self.place(change).map_err(Error::io("replace", &change.path)))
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

    fn stage(&self, change: &Change, created: &mut Vec<PathBuf>) -> io::Result<()> {
        let temporary = temporary(&change.destination, change.phase);
        let (text, original, executable) = match &change.new {
            New::Removed { .. } => return Ok(()),
            New::Moved(source) => {
                return fs::hard_link(source, &temporary).or_else(|_| fs::copy(source, &temporary).map(drop));
            }
            New::Edited(text) => (text, fs::metadata(&change.destination).ok(), false),
            New::Ours { text, executable } => (text, None, *executable),
        };
        let missing: Vec<&Path> =
            temporary.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            created.push(folder.to_owned());
            #[cfg(unix)]
            if self.for_everyone {
                fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
            }
        }
        let mut file = self.create(&temporary, original.as_ref(), executable)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()
    }

    /// Creates a file that at no moment more users can read than can read the original.
    #[cfg(unix)]
    fn create(&self, path: &Path, original: Option<&Metadata>, executable: bool) -> io::Result<File> {
        use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
        let mode = if executable { 0o755 } else { 0o644 };
        let file =
            File::options().write(true).create_new(true).mode(original.map_or(mode, |_| 0o600)).open(path)?;
        if let Some(original) = original {
            // Only root may give a file away; anyone else can still keep its group.
            let _ = fchown(&file, Some(original.uid()), Some(original.gid()))
                .or_else(|_| fchown(&file, None, Some(original.gid())));
            file.set_permissions(original.permissions())?;
        } else if self.for_everyone {
            file.set_permissions(PermissionsExt::from_mode(mode))?;
        }
        Ok(file)
    }

    #[cfg(not(unix))]
    fn create(&self, path: &Path, _: Option<&Metadata>, _: bool) -> io::Result<File> {
        let _ = self.for_everyone;
        File::create_new(path)
    }

    /// A running agent may have saved its settings since we read them.
    fn verify(&self) -> Result<(), Error> {
        self.list.iter().try_for_each(|change| match read_bytes(&change.path)? == change.old {
            true => Ok(()),
            false => Err(Error::ChangedMeanwhile(change.path.clone())),
        })
    }

    fn place(&self, change: &Change) -> io::Result<()> {
        let New::Removed { kept_folder } = change.new else {
            return fs::rename(temporary(&change.destination, change.phase), &change.destination);
        };
        fs::remove_file(&change.destination)?;
        // The path as written stops this at a linked folder, which is the user's.
        for (level, folder) in change.path.ancestors().enumerate().skip(1) {
            let is_kept =
                kept_folder == Some(level) || self.landmarks.contains(&super::changes::real_path(folder));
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
