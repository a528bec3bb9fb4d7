//! Looks at files. `None` and an empty list mean that nothing is there; a failure is an error.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

#[cfg(windows)]
const ERROR_INVALID_NAME: i32 = 123;

/// The file system did not say what is at a path.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct LookupError {
    pub path: PathBuf,
    pub cause: io::Error,
}

impl LookupError {
    /// Whether the path is closed to this user, and so to the agent's programs too.
    pub fn is_denied(&self) -> bool {
        self.cause.kind() == ErrorKind::PermissionDenied
    }
}

pub type Lookup<T> = Result<T, LookupError>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A named pipe. Opening one waits for its writer, and may use up what that serves.
    Pipe,
    Other,
}

impl From<fs::FileType> for Kind {
    fn from(kind: fs::FileType) -> Self {
        match kind {
            kind if kind.is_file() => Self::File,
            kind if kind.is_dir() => Self::Folder,
            kind if kind.is_symlink() => Self::Link,
            #[cfg(unix)]
            kind if std::os::unix::fs::FileTypeExt::is_fifo(&kind) => Self::Pipe,
            _ => Self::Other,
        }
    }
}

/// One name in a folder.
#[derive(Debug)]
pub struct Listed {
    pub name: OsString,
    pub kind: Kind,
    /// 0 where the system does not tell it.
    pub inode: u64,
}

fn known<T>(path: &Path, answer: io::Result<T>) -> Lookup<Option<T>> {
    match answer {
        Ok(value) => Ok(Some(value)),
        Err(error) if leads_nowhere(&error) || is_impossible(path) => Ok(None),
        Err(cause) => Err(LookupError { path: path.to_owned(), cause }),
    }
}

/// Whether no file can have this path, as when a sentence is taken for one.
fn is_impossible(path: &Path) -> bool {
    const LONGEST_NAME: usize = 255;
    path.iter().map(|name| name.to_string_lossy()).any(|name| {
        // Some file systems count bytes, and none allows more characters.
        let length = if cfg!(target_os = "linux") { name.len() } else { name.chars().count() };
        length > LONGEST_NAME || name.contains('\0')
    })
}

fn leads_nowhere(error: &io::Error) -> bool {
    #[cfg(unix)]
    if error.raw_os_error() == Some(libc::ELOOP) {
        return true;
    }
    // A name with a character that Windows forbids, such as `?` or a line's end.
    #[cfg(windows)]
    if error.raw_os_error() == Some(ERROR_INVALID_NAME) {
        return true;
    }
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// What a path leads to, with links followed.
pub fn metadata(path: &Path) -> Lookup<Option<Metadata>> {
    known(path, fs::metadata(path))
}

/// What is at a path itself, which may be a link.
pub fn link_metadata(path: &Path) -> Lookup<Option<Metadata>> {
    known(path, fs::symlink_metadata(path))
}

/// A broken link exists.
pub fn exists(path: &Path) -> Lookup<bool> {
    Ok(link_metadata(path)?.is_some())
}

/// The kind of what a path leads to, with links followed.
pub fn kind(path: &Path) -> Lookup<Option<Kind>> {
    Ok(metadata(path)?.map(|metadata| metadata.file_type().into()))
}

pub fn is_folder(path: &Path) -> Lookup<bool> {
    Ok(kind(path)? == Some(Kind::Folder))
}

/// A file that cannot be looked at cannot be run either.
#[cfg(unix)]
pub fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && metadata.mode() & 0o111 != 0)
}

#[cfg(not(unix))]
pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}

/// A regular file's bytes. More than `most_bytes` is an error, as is a pipe, which is not opened.
pub fn read(path: &Path, most_bytes: usize) -> Lookup<Option<Vec<u8>>> {
    let Some(metadata) = metadata(path)? else { return Ok(None) };
    let read = || {
        let file = open_regular(path, &metadata)?;
        let mut bytes = Vec::with_capacity((metadata.len() as usize).min(most_bytes) + 1);
        file.take((most_bytes as u64).saturating_add(1)).read_to_end(&mut bytes)?;
        if bytes.len() > most_bytes {
            let limit = match most_bytes >> 20 {
                0 => format!("{most_bytes} bytes"),
                mebibytes => format!("{mebibytes} MiB"),
            };
            let cause = format!("it is larger than {limit}");
            return Err(io::Error::new(ErrorKind::FileTooLarge, cause));
        }
        Ok(bytes)
    };
    known(path, read())
}

/// As [`read`], but of a longer file it gives the first `most_bytes`.
pub fn read_start(path: &Path, most_bytes: usize) -> Lookup<Option<Vec<u8>>> {
    let Some(metadata) = metadata(path)? else { return Ok(None) };
    let read = || {
        // The kernel's own files give no length.
        let length = if metadata.len() == 0 { u64::MAX } else { metadata.len() };
        let mut bytes = Vec::with_capacity((metadata.len() as usize).min(most_bytes));
        open_regular(path, &metadata)?
            .take(length.min(most_bytes as u64))
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    known(path, read())
}

fn open_regular(path: &Path, metadata: &Metadata) -> io::Result<File> {
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(path)
}

/// Opens a file for reading. If it is a pipe, that does not wait for a writer.
pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    options.read(true).open(path)
}

/// A folder's entries, in no set order. Where there is no folder there are none.
pub fn list(folder: &Path) -> Lookup<Vec<Listed>> {
    Ok(known(folder, read_folder(folder))?.unwrap_or_default())
}

/// Without libc's extra system call and its 32 KiB allocation for each folder.
#[cfg(target_os = "linux")]
fn read_folder(folder: &Path) -> io::Result<Vec<Listed>> {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    use rustix::fs::{FileType, Mode, OFlags, RawDir};

    let flags = OFlags::DIRECTORY | OFlags::CLOEXEC | OFlags::NONBLOCK;
    let descriptor = rustix::fs::open(folder, flags, Mode::empty())?;
    let mut buffer = [std::mem::MaybeUninit::uninit(); 4096];
    let (mut entries, mut listed) = (RawDir::new(descriptor, &mut buffer), Vec::new());
    while let Some(entry) = entries.next().transpose()? {
        let name = OsStr::from_bytes(entry.file_name().to_bytes());
        let kind = match entry.file_type() {
            _ if name == "." || name == ".." => continue,
            FileType::RegularFile => Kind::File,
            FileType::Directory => Kind::Folder,
            FileType::Symlink => Kind::Link,
            FileType::Fifo => Kind::Pipe,
            FileType::Unknown => match fs::symlink_metadata(folder.join(name)) {
                Err(error) if leads_nowhere(&error) => continue,
                metadata => metadata?.file_type().into(),
            },
            _ => Kind::Other,
        };
        listed.push(Listed { name: name.to_owned(), kind, inode: entry.ino() });
    }
    Ok(listed)
}

#[cfg(not(target_os = "linux"))]
fn read_folder(folder: &Path) -> io::Result<Vec<Listed>> {
    let mut listed = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::DirEntryExt::ino(&entry);
        #[cfg(not(unix))]
        let inode = 0;
        let kind = match entry.file_type() {
            Err(error) if leads_nowhere(&error) => continue,
            kind => kind?.into(),
        };
        listed.push(Listed { name: entry.file_name(), kind, inode });
    }
    Ok(listed)
}
