//! Folders that wait to be walked, shared by the threads of a survey.

use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// A walk starts by judging each folder above its own, so deeper ones stay with their thread.
const LONGEST_SHARED_PATH: usize = 256;

pub struct Backlog {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    folders: Vec<PathBuf>,
    /// How many threads are walking, and so may add more.
    busy: usize,
}

impl Backlog {
    pub fn new(folders: Vec<PathBuf>) -> Self {
        Self { state: Mutex::new(State { folders, busy: 0 }), changed: Condvar::new() }
    }

    /// Takes a folder over if none is waiting, so that no thread runs out of work.
    pub fn accepts(&self, folder: &Path) -> bool {
        if folder.as_os_str().len() > LONGEST_SHARED_PATH {
            return false;
        }
        let mut state = self.lock();
        let is_wanted = state.folders.is_empty();
        if is_wanted {
            state.folders.push(folder.to_owned());
            self.changed.notify_one();
        }
        is_wanted
    }

    /// Calls `walk` on folders until all are done, or it fails.
    pub fn work<E>(&self, mut walk: impl FnMut(PathBuf) -> Result<(), E>) -> Result<(), E> {
        loop {
            let must_wait = |state: &mut State| state.folders.is_empty() && state.busy > 0;
            let mut state = self
                .changed
                .wait_while(self.lock(), must_wait)
                .unwrap_or_else(PoisonError::into_inner);
            let Some(folder) = state.folders.pop() else { return Ok(()) };
            state.busy += 1;
            drop(state);
            let outcome = walk(folder);
            self.lock().busy -= 1;
            self.changed.notify_all();
            outcome?;
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
