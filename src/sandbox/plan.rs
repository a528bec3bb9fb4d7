//! What a survey found, as data.

use std::fs::Metadata;
use std::path::PathBuf;

use crate::guard::HookFileKind;

/// What the kernel refuses on a file. The stricter is the greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Restriction {
    ReadOnly,
    /// Read-only, with a stand-in for each secret.
    Twin,
    Unreadable,
}

/// Why an overmount departs from the plain one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// It lies in a build or dependency folder, which tools must be able to remove.
    Disposable,
    /// It is the checkout's own agent configuration. Agents give up on one that they cannot read,
    /// so it must seem to say nothing.
    Distrusted,
    /// A twin that not even `set` may change.
    Fixed,
    /// An agent's settings, to which it may save what leaves our hooks alone.
    Settings(HookFileKind),
    /// A large folder, of whose entries only those that git tracks get a placeholder.
    Closed,
}

/// An existing file, folder or link that needs an overmount.
#[derive(Debug, Clone)]
pub struct Target {
    /// With no link in its folders.
    pub path: PathBuf,
    /// The name by which the survey met it.
    pub name: PathBuf,
    pub metadata: Metadata,
    pub restriction: Restriction,
    pub role: Role,
}

#[cfg(target_os = "linux")]
impl Target {
    /// Its device and inode.
    pub fn identity(&self) -> (u64, u64) {
        use std::os::unix::fs::MetadataExt;
        (self.metadata.dev(), self.metadata.ino())
    }
}

#[derive(Debug, Default)]
pub struct Plan {
    /// Each folder comes before its contents.
    pub targets: Vec<Target>,
    /// Folders whose renaming would take a target out of its rule's reach.
    pub pinned: Vec<PathBuf>,
    /// What stays usable although a `[read]` rule matches it.
    pub exceptions: Vec<PathBuf>,
    /// The path that each overmounted symbolic link leads to, and the link.
    pub links: Vec<(PathBuf, PathBuf)>,
    /// Certificate bundles that packages use whatever the variables say.
    pub library_bundles: Vec<PathBuf>,
}

impl Plan {
    pub fn append(&mut self, other: Self) {
        self.targets.extend(other.targets);
        self.pinned.extend(other.pinned);
        self.exceptions.extend(other.exceptions);
        self.links.extend(other.links);
        self.library_bundles.extend(other.library_bundles);
    }

    #[cfg(target_os = "linux")]
    pub fn has_exception_in(&self, folder: &std::path::Path) -> bool {
        self.exceptions.iter().any(|path| path.starts_with(folder))
    }
}
