//! The spellings of a path: as written, and as the kernel would resolve it.

use std::borrow::Cow;
use std::fs::{self, Metadata};
use std::path::{Component, Path, PathBuf};

/// As on Linux.
const MOST_LINKS: usize = 40;

/// Folds `.` and `..` without looking at the file system.
pub fn normalize(path: &Path) -> PathBuf {
    let mut folded = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if folded.file_name().is_some() => drop(folded.pop()),
            Component::ParentDir if folded.has_root() => {}
            other => folded.push(other),
        }
    }
    folded
}

/// A path as someone in `folder` would write it: relative, unless that takes many `..`.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let mut above = folder.ancestors().take(3).filter(|above| above.parent().is_some()).enumerate();
    match above.find_map(|(steps, above)| Some((steps, path.strip_prefix(above).ok()?))) {
        Some((0, rest)) if rest.as_os_str().is_empty() => ".".into(),
        Some((steps, rest)) => {
            std::iter::repeat_n(Component::ParentDir, steps).chain(rest.components()).collect()
        }
        None => path.to_owned(),
    }
}

/// A path's bytes with `/` between its parts, as patterns see it.
pub fn slashed(path: &Path) -> Cow<'_, [u8]> {
    let bytes = path.as_os_str().as_encoded_bytes();
    if cfg!(windows) {
        bytes.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect()
    } else {
        bytes.into()
    }
}

/// The part of a slashed path below a slashed folder.
pub(super) fn below<'a>(path: &'a [u8], folder: &[u8], ignore_case: bool) -> Option<&'a [u8]> {
    if folder == b"/" {
        return Some(path.strip_prefix(b"/").unwrap_or(path));
    }
    let folder = folder.strip_suffix(b"/").unwrap_or(folder);
    let (start, rest) = path.split_at_checked(folder.len())?;
    (start == folder || ignore_case && start.eq_ignore_ascii_case(folder)).then(|| rest.strip_prefix(b"/"))?
}

/// Where a path leads.
#[derive(Debug)]
pub struct Resolved {
    /// With every link followed. The part that does not exist yet stays as written.
    pub path: PathBuf,
    /// The path's spelling at each link on the way.
    pub through: Vec<PathBuf>,
    /// `None` if nothing is there.
    pub metadata: Option<Metadata>,
}

/// Resolves an absolute path as a process whose working folder is `cwd` would.
pub fn resolve(path: &Path, cwd: &Path, follow_last: bool) -> Resolved {
    let mut resolved = Resolved { path: PathBuf::new(), through: Vec::new(), metadata: None };
    let mut pending = path.to_owned();
    'links: loop {
        let mut components = pending.components();
        while let Some(component) = components.next() {
            match component {
                Component::CurDir => continue,
                Component::ParentDir => drop(resolved.path.pop()),
                other => resolved.path.push(other),
            }
            let rest = components.as_path();
            let is_last = rest.as_os_str().is_empty();
            if !is_last && !matches!(component, Component::Normal(_)) {
                continue;
            }
            resolved.metadata = fs::symlink_metadata(&resolved.path).ok();
            let is_link = resolved.metadata.as_ref().is_some_and(Metadata::is_symlink);
            if !is_link || is_last && !follow_last || resolved.through.len() >= MOST_LINKS {
                continue;
            }
            let Some(target) = link_target(&resolved.path, cwd) else { continue };
            resolved.through.push(normalize(&resolved.path.join(rest)));
            resolved.path.pop();
            pending = target.join(rest);
            continue 'links;
        }
        break;
    }
    if cfg!(windows) {
        // Short names such as `ENV~1` have no other cure.
        resolved.path = dunce::canonicalize(&resolved.path).unwrap_or(resolved.path);
    }
    resolved
}

/// `/proc/self` means the agent's command, whose working folder and descriptors are not ours.
fn link_target(link: &Path, cwd: &Path) -> Option<PathBuf> {
    if link.starts_with("/proc") && link.starts_with(format!("/proc/{}", std::process::id())) {
        if link.ends_with("cwd") {
            return Some(cwd.to_owned());
        }
        if !link.ends_with("root") {
            return None;
        }
    }
    fs::read_link(link).ok()
}

/// A file's device and inode, if it has more than one name.
pub fn shared_identity(metadata: &Metadata) -> Option<(u64, u64)> {
    #[cfg(unix)]
    let is_shared = std::os::unix::fs::MetadataExt::nlink(metadata) > 1;
    #[cfg(not(unix))]
    let is_shared = false;
    identity(metadata).filter(|_| is_shared && metadata.is_file())
}

/// A file's device and inode, where the system tells them.
#[cfg(unix)]
pub fn identity(metadata: &Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
pub fn identity(_: &Metadata) -> Option<(u64, u64)> {
    None
}

/// Whether the file system finds this existing file under an upper-case name too.
pub(super) fn ignores_case(file: &Path) -> bool {
    let Some(name) = file.file_name() else { return false };
    let inode = |path: &Path| fs::symlink_metadata(path).ok().map(|metadata| identity(&metadata));
    let other_name = file.with_file_name(name.to_ascii_uppercase());
    other_name != file && inode(&other_name).is_some_and(|other| Some(other) == inode(file))
}
