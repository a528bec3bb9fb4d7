//! Creates a file that is to replace another, as safely as each system allows.

use std::fs::{File, Metadata};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use crate::host::files;
use crate::host::paths::shared_identity;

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
    if Path::new(OPEN_FILES).exists()
        && let Some(folder) = path.parent()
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

/// Gives a file new contents at one stroke, with its owner and mode. A new file is the user's
/// alone. One with several hard links is written in place, so that every name shows the change.
pub fn replace_contents(real_path: &Path, bytes: &[u8]) -> io::Result<()> {
    let original = files::metadata(real_path).map_err(|error| error.cause)?;
    if original.as_ref().and_then(shared_identity).is_some() {
        let mut file = File::options().write(true).open(real_path)?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        return file.sync_all();
    }
    // The name starts as the file's does, so that a rule such as `.env.*` protects it too.
    let temporary = real_path.with_added_extension(format!("readignore-{}", std::process::id()));
    let (mut file, is_named) = create(&temporary, 0o600)?;
    let mut fill_and_place = || {
        original.iter().try_for_each(|original| inherit(&file, original))?;
        file.write_all(bytes)?;
        file.sync_all()?;
        if !is_named {
            give_name(&file, &temporary)?;
        }
        std::fs::rename(&temporary, real_path)
    };
    fill_and_place().inspect_err(|_| drop(std::fs::remove_file(&temporary)))
}
