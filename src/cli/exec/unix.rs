//! Pipes, signals and exit statuses on Unix.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, PipeWriter};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitCode, ExitStatus};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, setrlimit};
use signal_hook::consts::{SIGALRM, SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::{SignalsInfo, exfiltrator::WithRawSiginfo};

use super::relay::Wake;

pub fn program(name: &OsStr) -> &OsStr {
    name
}

pub fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    // Fewer switches between the program and us. A refusal only costs speed.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&reader, 256 * 1024);
    Ok((reader, writer))
}

pub fn duplicate(stream: &impl AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

/// Whether standard output and standard error are one terminal, pipe or file.
pub fn streams_are_joined() -> bool {
    let identity =
        |stream: &dyn AsFd| rustix::fs::fstat(stream).ok().map(|file| (file.st_dev, file.st_ino));
    identity(&io::stdout()).is_some_and(|output| Some(output) == identity(&io::stderr()))
}

/// Waits until `pipe` can be read, `running` closes or the time is up.
pub fn wait(
    pipe: &PipeReader,
    running: Option<&PipeReader>,
    timeout: Option<Duration>,
) -> io::Result<Wake> {
    let mut watched = [pipe, running.unwrap_or(pipe)].map(|pipe| PollFd::new(pipe, PollFlags::IN));
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    let ready = rustix::io::retry_on_intr(|| poll(&mut watched, timeout.as_ref()))?;
    Ok(match ready {
        0 => Wake::Timeout,
        _ if watched[0].revents().is_empty() => Wake::ProgramEnded,
        _ => Wake::Input,
    })
}

/// The signals that are meant for the program.
pub struct Signals(SignalsInfo<WithRawSiginfo>);

impl Signals {
    /// Call this after starting the program, so that it inherits what `nohup` ignores.
    pub fn catch() -> io::Result<Self> {
        SignalsInfo::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM])
            .map(Self)
    }

    pub fn forward_until_exit(mut self, child: &mut Child) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            for caught in self.0.wait().filter(|caught| caught.si_signo != SIGCHLD) {
                // A terminal sends Ctrl-C to the program too, and a second one often means "force".
                let is_from_terminal = matches!(caught.si_signo, SIGINT | SIGQUIT)
                    && if cfg!(target_os = "linux") {
                        caught.si_code > 0
                    } else {
                        io::stdin().is_terminal()
                    };
                if let Some(signal) =
                    Signal::from_named_raw(caught.si_signo).filter(|_| !is_from_terminal)
                {
                    // It fails only if the program has just ended.
                    let _ = kill_process(Pid::from_child(child), signal);
                }
            }
        }
    }
}

/// Ends as the program did, by the same signal if it died of one.
pub fn exit_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // A core dump of ours would hold the secrets.
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    ExitCode::from(128 + signal as u8)
}
