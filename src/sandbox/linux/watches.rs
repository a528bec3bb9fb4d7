//! Reports, by path, what changes in the folders and files that the sandbox depends on.

use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::shared_folders::SharedFolders;
use crate::sandbox::error::{Attempt, Error, Result};

/// No event here concerns a file's contents, which would slow every read and write in the folder.
pub const ARRIVALS: WatchFlags = WatchFlags::CREATE
    .union(WatchFlags::MOVED_TO)
    .union(WatchFlags::MOVE_SELF)
    .union(WatchFlags::ONLYDIR);
pub const DEPARTURES: WatchFlags =
    WatchFlags::DELETE.union(WatchFlags::MOVED_FROM).union(WatchFlags::ONLYDIR);
/// A file's size, time or number of names.
pub const EDITS: WatchFlags = WatchFlags::MODIFY.union(WatchFlags::ATTRIB);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Change {
    Arrived(PathBuf),
    Edited(PathBuf),
    Left(PathBuf),
    /// A watched folder has another name now.
    Moved(PathBuf),
    /// Changes were lost.
    Overflow,
}

pub struct Watches {
    queue: OwnedFd,
    /// Links give one folder several names.
    names: Mutex<FxHashMap<i32, Vec<PathBuf>>>,
    pub shared: SharedFolders,
}

impl Watches {
    pub fn new(shared: SharedFolders) -> Result<Self> {
        match inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK) {
            Ok(queue) => Ok(Self { queue, names: Mutex::default(), shared }),
            Err(error) => Err(Error::Unavailable {
                cause: format!("files cannot be watched: {error}"),
                cure: "Run `sudo sysctl fs.inotify.max_user_instances=1024`.",
            }),
        }
    }

    /// Adds to what is reported for a path. What is gone or closed to us is so to the command too.
    pub fn add(&self, path: &Path, events: WatchFlags) -> Result<()> {
        self.shared.watch(path);
        match inotify::add_watch(&self.queue, path, events | WatchFlags::MASK_ADD) {
            Ok(watch) => {
                let mut names = self.names.lock().unwrap_or_else(PoisonError::into_inner);
                let names = names.entry(watch).or_default();
                if !names.iter().any(|name| name.as_os_str() == path.as_os_str()) {
                    names.retain(|name| name.exists());
                    names.push(path.to_owned());
                }
                Ok(())
            }
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS | Errno::LOOP) => Ok(()),
            Err(Errno::NOSPC) => Err(Error::Unavailable {
                cause: "there are more folders than the system lets it watch".to_owned(),
                cure: "Start in a smaller folder, or run \
                       `sudo sysctl fs.inotify.max_user_watches=1048576`.",
            }),
            Err(error) => Err(error).to(format_args!("watch {}", path.display())),
        }
    }

    /// The next batch of changes, in order and without repeats.
    pub fn changes(&mut self) -> io::Result<Vec<Change>> {
        let mut buffer = [MaybeUninit::uninit(); 32 * 1024];
        let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
        let names = self.names.get_mut().unwrap_or_else(PoisonError::into_inner);
        let mut changes = Vec::new();
        loop {
            let event = match reader.next() {
                Err(Errno::AGAIN | Errno::INTR) => break,
                event => event?,
            };
            let is = |flags: ReadFlags| event.events().intersects(flags);
            if is(ReadFlags::QUEUE_OVERFLOW) {
                changes.push(Change::Overflow);
            } else if is(ReadFlags::IGNORED) {
                names.remove(&event.wd());
            }
            let entry = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()));
            for watched in names.get(&event.wd()).into_iter().flatten() {
                let path = entry.map_or_else(|| watched.clone(), |entry| watched.join(entry));
                changes.push(match () {
                    () if is(ReadFlags::CREATE | ReadFlags::MOVED_TO) => Change::Arrived(path),
                    () if is(ReadFlags::DELETE | ReadFlags::MOVED_FROM) => Change::Left(path),
                    () if is(ReadFlags::MOVE_SELF) => Change::Moved(path),
                    () => Change::Edited(path),
                });
            }
            if reader.is_buffer_empty() {
                break;
            }
        }
        let mut seen = FxHashSet::default();
        changes.retain(|change| seen.insert(change.clone()));
        Ok(changes)
    }
}

impl AsFd for Watches {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.queue.as_fd()
    }
}
