//! Creates a file that is to replace another, as safely as each system allows.

use std::fs::{File, Metadata};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

#[cfg(target_os = "linux")]
const OPEN_FILES: &str = "/proc/self/fd";

/// The file, and whether it has its name yet. On Linux it has none until [`give_name`], so that a
/// killed run leaves no copy of the user's settings about.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn create(path: &Path, mode: u32) -> io::Result<(File, bool)> {
    let mut options = File::options();
    options.write(true);
    #[cfg(unix)]
    options.mode(mode);
    #[cfg(target_os = "linux")]
    if let Some(folder) = path.parent().filter(|_| Path::new(OPEN_FILES).exists())
        && let Ok(file) = options.clone().custom_flags(libc::O_TMPFILE).open(folder)
    {
        return Ok((file, false));
    }
    Ok((options.create_new(true).open(path)?, true))
}

#[cfg(target_os = "linux")]
pub fn give_name(file: &File, path: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    let open_file = format!("{OPEN_FILES}/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    Ok(linkat(CWD, open_file, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
pub fn give_name(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Gives a file another's owner and permissions.
pub fn inherit(file: &File, original: &Metadata) -> io::Result<()> {
    // Only root may give a file away; anyone else can still keep its group.
    #[cfg(unix)]
    let _ = fchown(file, Some(original.uid()), Some(original.gid()))
        .or_else(|_| fchown(file, None, Some(original.gid())));
    file.set_permissions(original.permissions())
}

/// Sets Unix permissions, whatever the umask.
#[cfg_attr(not(unix), allow(unused_variables))]
pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    #[cfg(unix)]
    file.set_permissions(PermissionsExt::from_mode(mode))?;
    Ok(())
}
