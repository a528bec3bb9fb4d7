//! Protected folders that are still being filled, as by `git worktree add`.
//!
//! Making one read-only at once would break the checkout halfway. Its files are overmounted
//! meanwhile.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use rustc_hash::FxHashSet;

use crate::sandbox::plan::Target;

const QUIET: Duration = Duration::from_millis(200);
const LONGEST: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct NewFolders {
    waiting: FxHashSet<PathBuf>,
    /// Left alone until something arrives in them. An agent's own sandbox makes such folders as
    /// mount points, and must be able to remove them.
    empty: FxHashSet<PathBuf>,
    due: Option<Instant>,
}

impl NewFolders {
    /// Says whether a folder's overmount is put off.
    pub fn put_off(&mut self, target: &Target) -> bool {
        if target.metadata.is_dir()
            && fs::read_dir(&target.path).is_ok_and(|mut entries| entries.next().is_none())
        {
            self.empty.insert(target.name.clone());
            return true;
        }
        let is_put_off = target.metadata.is_dir() && is_being_filled(&target.metadata);
        if is_put_off {
            self.waiting.insert(target.name.clone());
            self.due.get_or_insert_with(|| Instant::now() + QUIET);
        }
        is_put_off
    }

    /// Whether a folder was put off for being empty.
    pub fn take_empty(&mut self, folder: &Path) -> bool {
        self.empty.remove(folder)
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.due.map(|due| due.saturating_duration_since(Instant::now()))
    }

    /// The folders that are to be looked at again now.
    pub fn take_due(&mut self) -> FxHashSet<PathBuf> {
        let is_due = self.due.take_if(|due| *due <= Instant::now()).is_some();
        if is_due { std::mem::take(&mut self.waiting) } else { FxHashSet::default() }
    }
}

fn is_being_filled(folder: &Metadata) -> bool {
    let is_within = |time: Option<SystemTime>, limit| {
        time.and_then(|time| time.elapsed().ok()).is_some_and(|age| age < limit)
    };
    is_within(folder.created().ok(), LONGEST) && is_within(folder.modified().ok(), QUIET)
}
