//! Stands between a program and whoever started us, so that neither notices.

use std::io::{self, PipeReader};
use std::os::fd::IntoRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitCode, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering};

use libc::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH, c_int};
use rustix::process::{Resource, Rlimit, setrlimit, setsid};
use rustix::stdio;

const FORWARDED: [c_int; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM];

static WAKE_WRITER: AtomicI32 = AtomicI32::new(-1);
/// The program's process id, or 0 while there is none.
static PROGRAM: AtomicI32 = AtomicI32::new(0);

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut libc::c_void);

fn handle(signal: c_int, handler: Handler) {
    // SAFETY: an all-zero `sigaction` is valid, and both handlers are async-signal-safe.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handler as *const () as libc::sighandler_t;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        libc::sigaction(signal, &action, std::ptr::null_mut());
    }
}

/// A pipe that can be read once a child has ended, or the terminal has changed its size. An agent's
/// sandbox may forbid the sockets that libraries use for this.
pub fn wake_pipe() -> io::Result<PipeReader> {
    extern "C" fn wake(_: c_int, _: *mut libc::siginfo_t, _: *mut libc::c_void) {
        // SAFETY: the descriptor is never closed, and the byte is static.
        unsafe { libc::write(WAKE_WRITER.load(Ordering::SeqCst), c"".as_ptr().cast(), 1) };
    }

    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&writer, true)?;
    WAKE_WRITER.store(writer.into_raw_fd(), Ordering::SeqCst);
    handle(SIGCHLD, wake);
    handle(SIGWINCH, wake);
    Ok(reader)
}

/// Makes the program die if we are killed, as it would in our place. With `owns_terminal` it leads
/// a session whose terminal is its standard input.
pub fn tie_to_us(command: &mut Command, owns_terminal: bool) {
    let prepare = move || {
        #[cfg(target_os = "linux")]
        rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
        if owns_terminal {
            setsid()?;
            rustix::process::ioctl_tiocsctty(stdio::stdin())?;
        }
        Ok(())
    };
    // SAFETY: between fork and exec this makes system calls and nothing else.
    unsafe { command.pre_exec(prepare) };
}

/// Passes our signals on. Call it after the start, so that the program inherits what we were told
/// to ignore or block.
pub fn forward_signals(program: &Child) {
    extern "C" fn forward(signal: c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
        // SAFETY: the kernel gives a valid `info`, and the calls are async-signal-safe.
        unsafe {
            let program = PROGRAM.load(Ordering::SeqCst);
            if program == 0 {
                libc::_exit(128 + signal);
            }
            // A terminal sends Ctrl-C to the program too, and a second one often means "force".
            if !(matches!(signal, SIGINT | SIGQUIT) && (*info).si_pid() == 0) {
                libc::kill(program, signal);
            }
        }
    }

    PROGRAM.store(program.id().cast_signed(), Ordering::SeqCst);
    FORWARDED.into_iter().for_each(|signal| handle(signal, forward));
    unblock(SIGCHLD);
}

/// From now on those signals end this process.
pub fn stop_forwarding() {
    PROGRAM.store(0, Ordering::SeqCst);
}

fn unblock(signal: c_int) {
    // SAFETY: the set is initialised before it is used.
    unsafe {
        let mut signals: libc::sigset_t = std::mem::zeroed();
        libc::sigaddset(&mut signals, signal);
        libc::sigprocmask(libc::SIG_UNBLOCK, &signals, std::ptr::null_mut());
    }
}

/// Forks, and says whether this is the copy. No other thread may hold a lock.
pub fn fork() -> io::Result<bool> {
    // SAFETY: the copy has one thread, and no lock is held by a thread that it lacks.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        process => Ok(process == 0),
    }
}

/// As [`fork`]. The copy leaves our session and our standard streams, so that nobody waits for it.
pub fn leave_a_copy() -> io::Result<bool> {
    let is_copy = fork()?;
    if is_copy {
        setsid()?;
        close_standard_streams()?;
    }
    Ok(is_copy)
}

/// Points all three at `/dev/null`.
pub fn close_standard_streams() -> io::Result<()> {
    let nothing = std::fs::File::options().read(true).write(true).open("/dev/null")?;
    stdio::dup2_stdin(&nothing)?;
    stdio::dup2_stdout(&nothing)?;
    Ok(stdio::dup2_stderr(&nothing)?)
}

/// Ends as the program did, by the same signal if it died of one.
pub fn exit_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // A core dump of ours would hold the secrets.
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    unblock(signal);
    // SAFETY: neither call touches memory.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    ExitCode::from(128 + signal as u8)
}
