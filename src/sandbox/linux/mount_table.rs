//! The mounts of a namespace, and the paths at which they show a file. Bind mounts give it several,
//! as on WSL and ostree systems and in other sandboxes.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

pub struct MountTable(Vec<Mount>);

struct Mount {
    id: u64,
    device: Vec<u8>,
    /// The folder of its file system that it shows.
    source: PathBuf,
    mount_point: PathBuf,
    is_shared: bool,
    kind: Vec<u8>,
    /// What was mounted, such as a disk. A file system in memory has any name.
    label: Vec<u8>,
}

/// File systems whose files can change without any inotify event. FUSE's start with `fuse`.
#[rustfmt::skip]
const SHARED_KINDS: [&str; 13] = [
    "9p", "afs", "ceph", "cifs", "drvfs", "fakeowner", "fuse", "lustre", "nfs", "prl_fs", "smb3",
    "vboxsf", "virtiofs",
];

impl MountTable {
    pub fn own() -> io::Result<Self> {
        Self::read(File::open("/proc/self/mountinfo")?)
    }

    /// Where anything of the file systems with this label is mounted.
    pub fn mounts_of(&self, label: &str) -> impl Iterator<Item = &Path> {
        let mounts = self.0.iter().filter(move |mount| mount.label == label.as_bytes());
        mounts.map(|mount| mount.mount_point.as_path())
    }

    /// Where such a file system is mounted from its root.
    pub fn whole_mounts_of(&self, label: &str) -> impl Iterator<Item = &Path> {
        let mounts = self.0.iter().filter(move |mount| mount.label == label.as_bytes());
        mounts.filter(|mount| mount.source == Path::new("/")).map(|mount| &*mount.mount_point)
    }

    pub fn has_mount_in(&self, folder: &Path) -> bool {
        self.0.iter().any(|mount| mount.mount_point.starts_with(folder))
    }

    pub fn shared_folders(&self) -> Vec<PathBuf> {
        let is_shared = |mount: &&Mount| {
            mount.kind != b"fusectl"
                && SHARED_KINDS.iter().any(|kind| mount.kind.starts_with(kind.as_bytes()))
        };
        self.0.iter().filter(is_shared).map(|mount| mount.mount_point.clone()).collect()
    }

    /// Reads a `mountinfo` file.
    pub fn read(mut file: File) -> io::Result<Self> {
        let mut table = Vec::new();
        file.read_to_end(&mut table)?;
        let mounts = table.split(|&byte| byte == b'\n').filter_map(|line| {
            let mut fields = line.split(|&byte| byte == b' ');
            let id = str::from_utf8(fields.next()?).ok()?.parse().ok()?;
            let (device, source, mount_point) =
                (fields.nth(1)?.to_owned(), fields.next()?, fields.next()?);
            let tags = fields.by_ref().take_while(|field| *field != b"-");
            let is_shared = tags.filter(|tag| tag.starts_with(b"shared:")).count() > 0;
            let (kind, label) = (fields.next()?.to_owned(), fields.next()?.to_owned());
            Some(Mount {
                id,
                device,
                source: unescape(source),
                mount_point: unescape(mount_point),
                is_shared,
                kind,
                label,
            })
        });
        Ok(Self(mounts.collect()))
    }

    /// Where else a path of the `real` table may be seen in this one. Another mount may be in the
    /// way.
    pub fn views_of(&self, path: &Path, real: &Self) -> Vec<PathBuf> {
        let holders =
            real.0.iter().filter_map(|mount| Some((mount, below(path, &mount.mount_point)?)));
        let Some((own, rest)) =
            holders.max_by_key(|(mount, _)| mount.mount_point.as_os_str().len())
        else {
            return Vec::new();
        };
        let source = own.source.join(rest);
        let seen_through = |other: &Mount| {
            Some(other.mount_point.join(below(&source, &other.source)?).components().collect())
        };
        let others = self.0.iter().filter(|mount| mount.device == own.device);
        others.filter_map(seen_through).filter(|seen: &PathBuf| seen != path).collect()
    }

    /// Where an overlay would show a path if one of the folders above it were a layer.
    pub fn overlaid(&self, path: &Path) -> impl Iterator<Item = PathBuf> {
        self.0.iter().filter(|mount| mount.kind == b"overlay").flat_map(move |overlay| {
            path.ancestors()
                .skip(1)
                .filter_map(move |layer| Some(overlay.mount_point.join(below(path, layer)?)))
        })
    }

    /// The files on which a mount namespace is mounted, to keep it in being.
    pub fn mounted_namespaces(&self) -> impl Iterator<Item = &Path> {
        let is_namespace =
            |mount: &&Mount| mount.source.as_os_str().as_encoded_bytes().starts_with(b"mnt:[");
        self.0.iter().filter(is_namespace).map(|mount| mount.mount_point.as_path())
    }

    /// Where a mount is, unless it is shared.
    pub fn unshared_mount_point(&self, id: u64) -> Option<&Path> {
        self.0
            .iter()
            .find(|mount| mount.id == id && !mount.is_shared)
            .map(|mount| mount.mount_point.as_path())
    }
}

fn below<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    // Comparing bytes first spares nearly every mount the slower comparison of components.
    let may_hold =
        path.as_os_str().as_encoded_bytes().starts_with(folder.as_os_str().as_encoded_bytes());
    may_hold.then(|| path.strip_prefix(folder).ok())?
}

/// The kernel writes a space or a backslash as three octal digits after a backslash.
fn unescape(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|&byte| byte == b'\\');
    let mut bytes = pieces.next().unwrap_or_default().to_owned();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(3)) {
        bytes.push(digits.iter().fold(0, |value, digit| value << 3 | digit & 7));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}
