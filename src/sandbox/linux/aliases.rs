//! The other paths at which bind mounts show the same files, as WSL and ostree systems have.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The mounts outside the sandbox.
pub struct Aliases(Vec<Mount>);

struct Mount {
    device: Vec<u8>,
    /// The folder of its file system that it shows.
    source: PathBuf,
    place: PathBuf,
}

impl Aliases {
    pub fn read() -> io::Result<Self> {
        let table = fs::read("/proc/self/mountinfo")?;
        let mounts = table.split(|&byte| byte == b'\n').filter_map(|line| {
            let mut fields = line.split(|&byte| byte == b' ').skip(2);
            let (device, source, place) = (fields.next()?, fields.next()?, fields.next()?);
            Some(Mount { device: device.to_owned(), source: unescape(source), place: unescape(place) })
        });
        Ok(Self(mounts.collect()))
    }

    /// Where else a real path may be seen. Another mount may be in the way there.
    pub fn of(&self, path: &Path) -> Vec<PathBuf> {
        let holders = self.0.iter().filter_map(|mount| Some((mount, below(path, &mount.place)?)));
        let Some((own, rest)) = holders.max_by_key(|(mount, _)| mount.place.as_os_str().len()) else {
            return Vec::new();
        };
        let others = self.0.iter().filter(|mount| mount.device == own.device && mount.place != own.place);
        let seen_through = |other: &Mount| {
            let source = own.source.join(rest);
            Some(other.place.join(below(&source, &other.source)?).components().collect())
        };
        others.filter_map(seen_through).collect()
    }
}

fn below<'a>(path: &'a Path, folder: &Path) -> Option<&'a Path> {
    // Comparing bytes first spares nearly every mount the slower comparison of components.
    let may_hold = path.as_os_str().as_encoded_bytes().starts_with(folder.as_os_str().as_encoded_bytes());
    may_hold.then(|| path.strip_prefix(folder).ok())?
}

/// The kernel writes a blank or a backslash as three octal digits after a backslash.
fn unescape(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|&byte| byte == b'\\');
    let mut bytes = pieces.next().unwrap_or_default().to_owned();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(3)) {
        bytes.push(digits.iter().fold(0, |value, digit| value << 3 | digit & 7));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}
