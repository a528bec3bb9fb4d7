//! Runs this program again, for work that nobody waits for.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

static IS_ALLOWED: AtomicBool = AtomicBool::new(false);

/// Says that this process is readignore itself, and not a test that links the library.
pub fn allow() {
    IS_ALLOWED.store(true, Ordering::Relaxed);
}

/// The work must be of a kind that can be lost.
pub fn start(arguments: &[OsString]) {
    if !IS_ALLOWED.load(Ordering::Relaxed) {
        return;
    }
    let started = std::env::current_exe().and_then(|program| {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(std::path::MAIN_SEPARATOR_STR);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        detach(&mut command);
        command.spawn()
    });
    match started {
        Ok(child) => crate::trace!("started process {} in the background", child.id()),
        Err(error) => crate::trace!("cannot start a background process: {error}"),
    }
}

/// Lets a command outlive this process. Agents end a call's whole process group.
pub fn detach(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    super::windows::detach(command);
}

/// For the started process, before it opens any file: lets go of the descriptors that it has
/// inherited, whose other ends may wait for it, and yields the processor to the agent's work.
pub fn step_aside() {
    #[cfg(unix)]
    {
        let listed = super::files::list("/dev/fd".as_ref()).into_iter().flatten();
        let numbers = listed.filter_map(|entry| entry.name.to_str()?.parse::<libc::c_int>().ok());
        for descriptor in numbers.filter(|&number| number > 2) {
            // SAFETY: nothing in this process owns a descriptor yet.
            unsafe { libc::close(descriptor) };
        }
        let _ = rustix::process::nice(10);
    }
}
