//! Follows folders that another machine or the host can change without any inotify event.
//!
//! When a lookup finds that the server has replaced a file, the kernel drops the stale dentry and
//! the overmount with it. So the folders are polled, and each `open` waits until the watcher has
//! looked at the protected names in its path.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
/// Polling takes at most this share of the time, as a divisor.
const PAUSE_PER_WORK: u32 = 10;

/// An entry's inode, size and time.
type Stamp = (u64, u64, i64, i64);

pub struct SharedFolders {
    mount_points: Vec<PathBuf>,
    stamps: Mutex<FxHashMap<PathBuf, Stamp>>,
    /// The protected paths there, by their last part.
    protected: FxHashMap<OsString, FxHashSet<PathBuf>>,
    next_poll: Instant,
}

impl SharedFolders {
    pub fn new(mount_points: Vec<PathBuf>) -> Self {
        let (stamps, protected) = Default::default();
        Self { mount_points, stamps, protected, next_poll: Instant::now() + SHORTEST_PAUSE }
    }

    /// Polls a folder or a file from now on, if it is shared.
    pub fn watch(&self, path: &Path) {
        if self.holds(path)
            && let Some(stamp) = stamp_of(path)
        {
            let mut stamps = self.stamps.lock().unwrap_or_else(PoisonError::into_inner);
            stamps.entry(path.to_owned()).or_insert(stamp);
        }
    }

    pub fn note_protected(&mut self, path: &Path) {
        if self.holds(path)
            && let Some(name) = path.file_name()
        {
            self.protected.entry(name.to_owned()).or_default().insert(path.to_owned());
        }
    }

    pub fn has_protected_files(&self) -> bool {
        !self.protected.is_empty()
    }

    /// The protected paths that a program's path may lead to or through.
    pub fn protected_along(&self, path: &Path) -> Vec<PathBuf> {
        path.iter().filter_map(|part| self.protected.get(part)).flatten().cloned().collect()
    }

    pub fn time_left(&mut self) -> Option<Duration> {
        let is_idle = self.stamps.get_mut().unwrap_or_else(PoisonError::into_inner).is_empty();
        (!is_idle).then(|| self.next_poll.saturating_duration_since(Instant::now()))
    }

    /// If a poll is due, the paths that may be new or changed.
    pub fn poll(&mut self) -> Vec<PathBuf> {
        let start = Instant::now();
        if start < self.next_poll {
            return Vec::new();
        }
        let stamps = self.stamps.get_mut().unwrap_or_else(PoisonError::into_inner);
        let (mut changed, mut folders) = (Vec::new(), Vec::new());
        stamps.retain(|path, stamp| match stamp_of(path) {
            Some(now) if now == *stamp => true,
            Some(now) if now.0 == stamp.0 && path.is_dir() => {
                *stamp = now;
                folders.push(path.clone());
                true
            }
            // The survey of what is there now watches it again.
            _ => {
                changed.push(path.clone());
                false
            }
        });
        let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
        changed.extend(entries.map(|entry| entry.path()).filter(|path| !stamps.contains_key(path)));
        self.next_poll = Instant::now() + SHORTEST_PAUSE.max(start.elapsed() * PAUSE_PER_WORK);
        changed
    }

    fn holds(&self, path: &Path) -> bool {
        self.mount_points.iter().any(|mount_point| path.starts_with(mount_point))
    }
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    let entry = fs::metadata(path).ok()?;
    Some((entry.ino(), entry.len(), entry.mtime(), entry.mtime_nsec()))
}
