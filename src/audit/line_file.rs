//! A file of JSON lines in the state folder, which many hooks append to at once.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::host::{Places, read_text};

pub struct LineFile {
    pub name: &'static str,
    /// At this size the file replaces the one before it, so the two stay near twice this.
    pub rotation_bytes: u64,
    /// How every record starts, and no text inside one does.
    pub record_start: &'static str,
}

impl LineFile {
    pub fn path(&self, places: &Places) -> PathBuf {
        self.file(places, "jsonl")
    }

    /// Reached only while the file cannot be rotated. Records are then dropped.
    pub const fn most_bytes(&self) -> u64 {
        self.rotation_bytes + self.rotation_bytes / 4
    }

    pub fn append(&self, places: &Places, record: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(record)?;
        line.push(b'\n');
        let mut file = open(&self.path(places))?;
        let mut size = file.metadata()?.len();
        if size >= self.rotation_bytes {
            // Waiting for another hook would delay this one, so a failure lets the file grow.
            let _ = self.rotate(places);
            file = open(&self.path(places))?;
            size = file.metadata()?.len();
        }
        size += line.len() as u64;
        if size > self.most_bytes() || !may_grow_to(size) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        // One write in append mode, so that the lines of concurrent hooks never mix.
        file.write_all(&line)
    }

    /// Every whole record, oldest first. What a full disk cut short is skipped.
    pub fn read<T: DeserializeOwned>(&self, places: &Places) -> io::Result<Vec<T>> {
        let mut records = Vec::new();
        for file in [self.older(places), self.path(places)] {
            let text = match read_text(&file) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                text => text?,
            };
            let whole =
                text.lines().map(|line| &line[line.rfind(self.record_start).unwrap_or(0)..]);
            records.extend(whole.filter_map(|line| serde_json::from_str(line).ok()));
        }
        Ok(records)
    }

    /// The lock is a file of its own: two hooks that each held another generation could both
    /// rotate, and the second would replace a full file with a nearly empty one.
    fn rotate(&self, places: &Places) -> io::Result<()> {
        let lock = open(&self.file(places, "lock"))?;
        lock.try_lock()?;
        if fs::metadata(self.path(places))?.len() >= self.rotation_bytes {
            fs::rename(self.path(places), self.older(places))?;
        }
        Ok(())
    }

    fn older(&self, places: &Places) -> PathBuf {
        self.file(places, "1.jsonl")
    }

    fn file(&self, places: &Places, ending: &str) -> PathBuf {
        places.state.join([self.name, ending].join("."))
    }
}

fn open(path: &Path) -> io::Result<File> {
    open_private(path, OpenOptions::new().append(true).read(cfg!(windows)))
}

/// Opens a file of the state folder, and makes it and its folder where they are missing.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.create(true);
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        // A pipe in the file's place must not stall the hook, nor a link redirect it.
        options.mode(0o600).custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW);
    }
    match (options.open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            make_private_folder(folder)?;
            options.open(path)
        }
        (opened, _) => opened,
    }
}

pub fn make_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Writing past the file size limit would kill the hook with a signal.
#[cfg(unix)]
pub fn may_grow_to(size: u64) -> bool {
    rustix::process::getrlimit(rustix::process::Resource::Fsize)
        .current
        .is_none_or(|limit| size <= limit)
}

#[cfg(not(unix))]
pub fn may_grow_to(_: u64) -> bool {
    true
}
