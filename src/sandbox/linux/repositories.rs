//! Keeps git from wanting to open an unreadable file that it tracks.
//!
//! Git trusts a file whose size and time match its index, and a placeholder is given those. But it
//! distrusts an entry that is as new as the index, to the second, which in a fresh clone is every
//! entry. Once that second is over, the index's own time is moved on, as `git status` would do.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps, UTIME_NOW, UTIME_OMIT};

use super::git_index::{Index, Recorded};

/// A placeholder's inode, owner and change time differ from the file's. An untracked file that
/// cannot be read must not keep `git add` from adding the others.
const GIT_SETTINGS: &str =
    "'core.checkStat=minimal' 'core.trustctime=false' 'add.ignoreErrors=true'";
/// Not `GIT_CONFIG_KEY_0` and its kin: agents drop variables with `KEY` in their names.
const GIT_SETTINGS_VARIABLE: &str = "GIT_CONFIG_PARAMETERS";
/// File times come from a clock that lags by up to a tick.
const CLOCK_TICK: Duration = Duration::from_millis(15);
/// An entry further in the future than this is not worth waiting for.
const LONGEST_WAIT: Duration = Duration::from_millis(1100);

/// The variable that gives git its settings, added to any that it holds already.
pub fn git_settings() -> (&'static str, OsString) {
    let settings = match std::env::var_os(GIT_SETTINGS_VARIABLE).filter(|it| !it.is_empty()) {
        Some(inherited) if inherited.to_string_lossy().contains(GIT_SETTINGS) => inherited,
        Some(inherited) => [GIT_SETTINGS.as_ref(), inherited.as_os_str()].join(OsStr::new(" ")),
        None => GIT_SETTINGS.into(),
    };
    (GIT_SETTINGS_VARIABLE, settings)
}

/// The repositories that hold unreadable files.
#[derive(Default)]
pub struct Repositories {
    by_work_tree: FxHashMap<PathBuf, Repository>,
    /// Whether each folder asked about since the last change is a work tree's root.
    is_work_tree: FxHashMap<OsString, bool>,
    /// Index files that nothing watches yet.
    pub unwatched: Vec<PathBuf>,
}

struct Repository {
    index_path: PathBuf,
    index: Index,
    /// The index's own time, in seconds.
    written: i64,
    is_settled: bool,
    /// Relative to the work tree.
    unreadable: FxHashSet<Vec<u8>>,
}

impl Repositories {
    /// Notes an unreadable file, and returns what git has recorded about it.
    pub fn recorded(&mut self, path: &Path) -> Option<Recorded> {
        let (work_tree, repository) = self.around(path)?;
        let name = path.strip_prefix(work_tree).ok()?.as_os_str().as_bytes();
        repository.is_settled &= !repository.unreadable.insert(name.to_owned());
        // Git zeroes the size of an entry that it wants compared again, and no placeholder would
        // satisfy it.
        repository.index.get(name).filter(|recorded| recorded.size != 0)
    }

    /// The files below a folder that git tracks.
    pub fn tracked_in(&mut self, folder: &Path) -> Vec<PathBuf> {
        let Some((work_tree, repository)) = self.around(folder) else { return Vec::new() };
        let Ok(prefix) = folder.strip_prefix(work_tree) else { return Vec::new() };
        let prefix = [prefix.as_os_str().as_bytes(), b"/"].concat();
        let names = repository.index.iter().filter(|(name, _)| name.starts_with(&prefix));
        names.map(|(name, _)| work_tree.join(OsStr::from_bytes(name))).collect()
    }

    fn around<'a>(&mut self, path: &'a Path) -> Option<(&'a Path, &mut Repository)> {
        let work_tree = path.ancestors().skip(1).find(|folder| {
            *self.is_work_tree.entry(folder.into()).or_insert_with(|| folder.join(".git").exists())
        })?;
        let repository = self.by_work_tree.entry(work_tree.to_owned()).or_insert_with(|| {
            let mut repository = Repository::at(work_tree);
            repository.reload();
            self.unwatched.push(repository.index_path.clone());
            repository
        });
        Some((work_tree, repository))
    }

    /// If a path is an index, reads it again and returns the unreadable files whose entry changed.
    pub fn changed_by(&mut self, path: &Path) -> Vec<PathBuf> {
        self.is_work_tree.clear();
        let mut changed = Vec::new();
        for (work_tree, repository) in
            self.by_work_tree.iter_mut().filter(|(_, found)| found.index_path == path)
        {
            let before = std::mem::take(&mut repository.index);
            repository.reload();
            let names = repository
                .unreadable
                .iter()
                .filter(|name| before.get(name) != repository.index.get(name));
            changed.extend(names.map(|name| work_tree.join(OsStr::from_bytes(name))));
        }
        changed
    }

    pub fn index_paths(&self) -> Vec<PathBuf> {
        self.by_work_tree.values().map(|repository| repository.index_path.clone()).collect()
    }

    /// Makes git trust each entry whose second is over. Returns how long until the next one's is.
    pub fn settle(&mut self) -> Option<Duration> {
        let mut shortest_wait = None;
        for (work_tree, repository) in &mut self.by_work_tree {
            match repository.wait() {
                Some(wait) if !wait.is_zero() => {
                    shortest_wait = Some(shortest_wait.map_or(wait, |other| wait.min(other)));
                    continue;
                }
                // If it cannot be done, git reports the file as modified and still records nothing.
                Some(_) => drop(repository.settle(work_tree)),
                None => {}
            }
            repository.is_settled = true;
        }
        shortest_wait
    }
}

impl Repository {
    fn at(work_tree: &Path) -> Self {
        let git_folder = crate::host::git_folder(work_tree);
        let index_path = fs::canonicalize(&git_folder).unwrap_or(git_folder).join("index");
        Self {
            index_path,
            index: Index::default(),
            written: 0,
            is_settled: false,
            unreadable: FxHashSet::default(),
        }
    }

    /// Returns the file that was read.
    fn reload(&mut self) -> Option<File> {
        let flags = OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let mut file = File::from(rustix::fs::open(&self.index_path, flags, Mode::empty()).ok()?);
        let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        (self.index, self.written, self.is_settled) =
            (Index::parse(&bytes)?, metadata.mtime(), false);
        Some(file)
    }

    fn distrusts(&self, recorded: &Recorded) -> bool {
        i64::from(recorded.seconds) >= self.written
    }

    /// How long until the distrusted entries of unreadable files are in the past, if there are any.
    fn wait(&self) -> Option<Duration> {
        if self.is_settled {
            return None;
        }
        let entries = self.unreadable.iter().filter_map(|name| self.index.get(name));
        let newest = entries
            .filter(|recorded| self.distrusts(recorded))
            .map(|recorded| recorded.seconds)
            .max()?;
        let over = UNIX_EPOCH + Duration::from_secs(u64::from(newest) + 1) + CLOCK_TICK;
        Some(over.duration_since(SystemTime::now()).unwrap_or_default())
            .filter(|wait| *wait <= LONGEST_WAIT)
    }

    fn settle(&mut self, work_tree: &Path) -> io::Result<()> {
        let Some(file) = self.reload() else { return Ok(()) };
        let unchanged = Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT };
        let now = Timestamps {
            last_access: unchanged,
            last_modification: Timespec { tv_sec: 0, tv_nsec: UTIME_NOW },
        };
        // The distrust is there for a file that changed within that second and kept its size. Its
        // nanoseconds give it away, and a later time keeps git noticing it.
        for (name, recorded) in self.index.iter().filter(|(_, recorded)| self.distrusts(recorded)) {
            let path = work_tree.join(OsStr::from_bytes(name));
            let hides_a_change = |real: fs::Metadata| {
                (real.mtime(), real.len() as u32) == (recorded.seconds.into(), recorded.size)
                    && real.mtime_nsec() != i64::from(recorded.nanoseconds)
            };
            if fs::symlink_metadata(&path).is_ok_and(hides_a_change) {
                rustix::fs::utimensat(CWD, &path, &now, AtFlags::SYMLINK_NOFOLLOW)?;
            }
        }
        Ok(rustix::fs::futimens(file, &now)?)
    }
}
