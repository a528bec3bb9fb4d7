//! The spellings of a path: as written, and as the kernel would resolve it.

use std::borrow::Cow;
use std::fs::{self, Metadata};
use std::path::{Component, Path, PathBuf, Prefix};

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
            Component::Prefix(prefix) => match prefix.kind() {
                // Editors write `c:`, and links hold `\\?\C:`.
                Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => folded.push(drive(letter)),
                _ => folded.push(component),
            },
            other => folded.push(other),
        }
    }
    folded
}

fn drive(letter: u8) -> String {
    format!("{}:", char::from(letter.to_ascii_uppercase()))
}

/// A path as someone in `folder` would write it: relative, unless that takes many `..`. It has
/// forward slashes, which every shell on Windows takes too.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let mut above = folder.ancestors().take(3).filter(|above| above.parent().is_some()).enumerate();
    let path = match above.find_map(|(steps, above)| Some((steps, path.strip_prefix(above).ok()?)))
    {
        Some((0, rest)) if rest.as_os_str().is_empty() => ".".into(),
        Some((steps, rest)) => {
            std::iter::repeat_n(Component::ParentDir, steps).chain(rest.components()).collect()
        }
        None => path.to_owned(),
    };
    from_bytes(&slashed(&path)).into_owned()
}

/// The path in a `file:` URL.
pub fn from_file_url(text: &str) -> Option<String> {
    let rest =
        text.get(..5).filter(|scheme| scheme.eq_ignore_ascii_case("file:")).map(|_| &text[5..])?;
    let rest = rest.strip_prefix("//").unwrap_or(rest);
    let path = rest.strip_prefix("localhost").unwrap_or(rest).split(['?', '#']).next()?;
    Some(percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned())
}

/// A path that a tool or shell was given, as this system's calls take it.
pub fn native(text: &str) -> Cow<'_, Path> {
    if cfg!(windows) {
        PathBuf::from(windows_spelling(text)).into()
    } else {
        Path::new(text).into()
    }
}

/// Undoes the many ways in which Windows lets one file be named.
fn windows_spelling(text: &str) -> String {
    let text = text.replace('\\', "/");
    let text = text.strip_prefix("//?/UNC/").map(|share| format!("//{share}")).unwrap_or(text);
    let text =
        ["//?/", "//./"].iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(&text);
    let mounted =
        text.strip_prefix("/cygdrive").or_else(|| text.strip_prefix("/mnt")).unwrap_or(text);
    let (start, rest) = match (mounted.as_bytes(), text.as_bytes()) {
        // Git Bash's `/c/`, and a URL's `/c:/`.
        ([b'/', letter] | [b'/', letter, b'/', ..], _) if letter.is_ascii_alphabetic() => {
            (drive(*letter) + "/", mounted[2..].trim_start_matches('/'))
        }
        (_, [b'/', letter, b':', ..]) if letter.is_ascii_alphabetic() => {
            (drive(*letter) + "/", text[3..].trim_start_matches('/'))
        }
        (_, [letter, b':', b'/', ..]) if letter.is_ascii_alphabetic() => {
            (drive(*letter), &text[2..])
        }
        // `C:name` starts from the working folder.
        (_, [letter, b':', ..]) if letter.is_ascii_alphabetic() => ("./".to_owned(), &text[2..]),
        _ => (String::new(), text),
    };
    // A data stream such as `::$DATA`, and trailing dots and spaces, are not part of a name.
    let name = |part| match part {
        "." | ".." => part,
        _ => str::split(part, ':').next().unwrap_or(part).trim_end_matches(['.', ' ']),
    };
    start + &rest.split('/').map(name).collect::<Vec<_>>().join("/")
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

/// The path whose encoded bytes these are.
pub fn from_bytes(bytes: &[u8]) -> Cow<'_, Path> {
    #[cfg(unix)]
    return Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes)).into();
    #[cfg(not(unix))]
    PathBuf::from(String::from_utf8_lossy(bytes).into_owned()).into()
}

/// The part of a slashed path below a slashed folder.
pub fn below<'a>(path: &'a [u8], folder: &[u8], ignore_case: bool) -> Option<&'a [u8]> {
    if folder == b"/" {
        return Some(path.strip_prefix(b"/").unwrap_or(path));
    }
    let folder = folder.strip_suffix(b"/").unwrap_or(folder);
    let (start, rest) = path.split_at_checked(folder.len())?;
    (start == folder || ignore_case && start.eq_ignore_ascii_case(folder))
        .then(|| rest.strip_prefix(b"/"))?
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
    // Windows folds `..` before it looks at any link.
    let mut pending = if cfg!(windows) { normalize(path) } else { path.to_owned() };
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
    // Of the paths that lead nowhere, only those with a short name are worth the look-ups.
    if cfg!(any(windows, target_os = "macos"))
        && (resolved.metadata.is_some() || slashed(&resolved.path).contains(&b'~'))
    {
        let is_link = resolved.metadata.as_ref().is_some_and(Metadata::is_symlink);
        resolved.path = as_listed(&resolved.path, is_link).unwrap_or(resolved.path);
    }
    resolved
}

/// A path with the names that its folders list, in place of short names such as `ENV~1`, another
/// letter case or another normal form.
fn as_listed(path: &Path, is_link: bool) -> Option<PathBuf> {
    path.ancestors().skip(usize::from(is_link)).find_map(|existing| {
        let mut listed = dunce::canonicalize(existing).ok()?;
        listed.extend(path.strip_prefix(existing).ok()?);
        Some(normalize(&listed))
    })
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
pub fn ignores_case(file: &Path) -> bool {
    let Some(name) = file.file_name() else { return false };
    let inode = |path: &Path| fs::symlink_metadata(path).ok().map(|metadata| identity(&metadata));
    let other_name = file.with_file_name(name.to_ascii_uppercase());
    other_name != file && inode(&other_name).is_some_and(|other| Some(other) == inode(file))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_spellings_name_one_file() {
        for typed in [
            r"c:\app\.env",
            "/c/app/.env",
            "/c:/app/.env",
            "/cygdrive/c/app/.env",
            r"\\?\C:\app\.env. ",
            "C:/app/.env::$DATA",
        ] {
            assert_eq!(windows_spelling(typed), "C:/app/.env", "{typed}");
        }
        assert_eq!(windows_spelling(r"\\?\UNC\host\share\.env"), "//host/share/.env");
        assert_eq!(windows_spelling("C:.env"), "./.env");
        assert_eq!(windows_spelling("/c"), "C:/");
        assert_eq!(windows_spelling(r"..\config\.\a.b"), "../config/./a.b");
    }

    #[test]
    fn a_drive_and_letter_case_do_not_hide_a_path_from_its_folder() {
        assert_eq!(below(b"c:/APP/keys/a", b"C:/app", true), Some(&b"keys/a"[..]));
        assert_eq!(below(b"C:/a", b"C:/", true), Some(&b"a"[..]));
        assert_eq!(below(b"C:/a", b"/", true), Some(&b"C:/a"[..]));
        assert_eq!(below(b"C:/apple/a", b"C:/app", true), None);
    }

    #[test]
    fn file_urls_are_decoded() {
        assert_eq!(from_file_url("FILE://localhost/a/%2eenv#L1").unwrap(), "/a/.env");
        assert_eq!(from_file_url("https://a/.env"), None);
    }
}
