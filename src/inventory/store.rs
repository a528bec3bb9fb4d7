//! The files of one index, in the user's cache folder.
//!
//! Readers take no lock: a file is replaced whole, and its checksum tells a damaged one. Whatever
//! fails here costs time and nothing else, so errors end in the trace.

use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustc_hash::FxBuildHasher;

use super::area::Area;
use super::format::{Part, decode, encode};
use super::tree::Tree;
use crate::host::{files, trace};
use crate::policy::Policy;

const LARGEST_PART: u64 = 1 << 30;
const UNUSED_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const SHORTEST_REST: Duration = Duration::from_secs(5);
const LONGEST_REST: Duration = Duration::from_secs(10 * 60);
/// A background pass rests this many times as long as it took.
const REST_PER_WORK: u32 = 20;

pub struct Store {
    /// Each file is this path with an ending.
    stem: PathBuf,
    /// The part that was read, and when it had been written.
    read: Option<(Part, Option<SystemTime>)>,
}

/// Held while an index is written. The system lets go of it if the process is killed.
pub struct Lock(File);

impl Store {
    /// Calls that see different policy files have different indexes, lest they undo each other.
    pub fn of(area: &Area, policy: &Policy) -> Self {
        let scope = policy.scope_in(&area.root);
        let files: Vec<_> = scope.files().map(|file| file.path.as_os_str()).collect();
        let key = FxBuildHasher.hash_one((area, files));
        Self { stem: policy.places().cache.join(format!("index/{key:016x}")), read: None }
    }

    fn path(&self, part: Part) -> PathBuf {
        self.stem.with_extension(match part {
            Part::Links => "links",
            Part::Near => "near",
            Part::All => "all",
        })
    }

    pub fn load(&mut self, part: Part) -> Option<Tree> {
        let tree = self.read_part(part);
        tree.inspect_err(|error| trace!("no index in {}: {error}", self.path(part).display())).ok()
    }

    fn read_part(&mut self, part: Part) -> io::Result<Tree> {
        let mut file = files::open_without_waiting(&self.path(part))?;
        let metadata = file.metadata()?;
        let mut bytes = vec![0; metadata.len().min(LARGEST_PART) as usize];
        file.read_exact(&mut bytes)?;
        let tree = decode(bytes).ok_or_else(|| io::Error::other("it is damaged or old"))?;
        self.read = Some((part, metadata.modified().ok()));
        Ok(tree)
    }

    /// Whether another process has written a newer index since this one was read.
    pub fn is_overtaken(&self) -> bool {
        self.read.is_some_and(|(part, written)| {
            fs::metadata(self.path(part)).and_then(|file| file.modified()).ok() != written
        })
    }

    /// `None` if another process has it, or if nothing can be written here.
    pub fn lock(&self) -> Option<Lock> {
        // The sandbox hides files that callers outside it must know of.
        if std::env::var_os("READIGNORE_SANDBOX").is_some() {
            return None;
        }
        let path = self.stem.with_extension("lock");
        // Windows cannot lock a file that is open only for appending.
        let open = || File::options().write(true).create(true).truncate(false).open(&path);
        let locked = open().or_else(|_| self.make_folder().and_then(|()| open()));
        let locked = locked.and_then(|file| Ok(file.try_lock().map(|()| Lock(file))?));
        locked.inspect_err(|error| trace!("cannot lock {}: {error}", path.display())).ok()
    }

    fn folder(&self) -> &Path {
        self.stem.parent().unwrap_or(&self.stem)
    }

    fn make_folder(&self) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(self.folder())
    }

    /// Writes `largest` and each smaller part.
    pub fn save_up_to(&self, largest: Part, tree: &Tree, lock: &Lock) {
        for part in [Part::All, Part::Near, Part::Links].into_iter().filter(|&it| it <= largest) {
            self.save(part, tree, lock);
        }
    }

    pub fn save(&self, part: Part, tree: &Tree, _: &Lock) {
        // One name for all drafts, so that a killed writer leaves no litter.
        let (encoded, draft) = (encode(tree, part), self.stem.with_extension("draft"));
        let path = self.path(part);
        match fs::write(&draft, encoded).and_then(|()| fs::rename(draft, &path)) {
            Ok(()) => trace!("wrote {}", path.display()),
            Err(error) => trace!("cannot write {}: {error}", path.display()),
        }
    }

    /// The lock file's time says when the next background pass may start.
    pub fn is_resting(&self, grace: Duration) -> bool {
        let until = fs::metadata(self.stem.with_extension("lock")).and_then(|it| it.modified());
        // A time far ahead comes from a wrong clock.
        let left =
            until.ok().and_then(|until| (until + grace).duration_since(SystemTime::now()).ok());
        left.is_some_and(|left| left <= LONGEST_REST + grace)
    }

    /// Now and then, removes the indexes of projects that nobody has worked in for a month.
    pub fn remove_unused(&self) {
        if !self.stem.as_os_str().as_encoded_bytes().ends_with(b"0") {
            return;
        }
        for entry in fs::read_dir(self.folder()).into_iter().flatten().flatten() {
            let written = entry.metadata().and_then(|file| file.modified());
            if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > UNUSED_LIFE)) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl Lock {
    /// Puts off the next background pass, after one that `took` this long.
    pub fn rest(&self, took: Duration) {
        let rest = (took * REST_PER_WORK).clamp(SHORTEST_REST, LONGEST_REST);
        let _ = self.0.set_modified(SystemTime::now() + rest);
    }
}
