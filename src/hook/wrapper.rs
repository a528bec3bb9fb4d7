//! The shell wrapper, which masks a command's output on its way to the agent.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use super::masking::Touched;
use super::relay::{self, Job, Secrets};
use crate::agents::wrapping::Handover;
use crate::agents::{self, Failure};
use crate::guard::Action;
use crate::host::Places;
use crate::policy::{Policy, Work};
use crate::secrets::Collector;
use crate::shell::Dialect;

/// Tells `exec` that whatever reaches the agent is masked further on.
pub const WRAPPED_VARIABLE: &str = "READIGNORE_WRAPPED";

/// Runs a line that an agent gave to its shell prefix.
pub fn take_over(handover: Handover) -> ExitCode {
    match handover {
        Handover::Masked(command) => wrap(command),
        Handover::Unmasked(command) => report(Err(become_program(command))),
        Handover::Duplicate => ExitCode::SUCCESS,
    }
}

/// Runs a program, which is mostly a shell with `-c`, and ends as it does.
pub fn wrap(mut command: Command) -> ExitCode {
    let action = action_of(&command);
    command.env(WRAPPED_VARIABLE, "1");
    let job = Job { command, masks_stdout: true, keeps_terminal: true };
    // The secrets are read while the shell starts.
    report(relay::start(job).and_then(|relay| match open_policy() {
        Ok(policy) => relay::run(relay, secrets_of(&policy, action)),
        Err(failure) => relay::run(relay, Err(failure)),
    }))
}

fn report(ending: Result<ExitCode, relay::Error>) -> ExitCode {
    ending.unwrap_or_else(|error| {
        eprintln!("readignore: {error}");
        error.status().into()
    })
}

fn action_of(command: &Command) -> Action {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    match &words[..] {
        [shell, option, script, arguments @ ..] if matches!(&**option, "-c" | "-lc") => {
            Action::Shell {
                command: agents::typed_command(script, arguments),
                dialect: Dialect::of_shell(shell),
                cwd: None,
            }
        }
        _ => Action::Program(words.into_iter().map(String::from).collect()),
    }
}

fn open_policy() -> Result<Policy, Failure> {
    // A shell may stand in a folder that has been removed.
    let cwd =
        env::current_dir().or_else(|error| env::var_os("PWD").map(PathBuf::from).ok_or(error));
    let cwd = cwd.map_err(Failure::NoFolder)?;
    let folder = agent_folder().unwrap_or_else(|| cwd.clone());
    Ok(Policy::open(&cwd, &Places::from_environment())?.during(Work { folder, started: None }))
}

/// The folder of the process that started us, where the system tells.
fn agent_folder() -> Option<PathBuf> {
    #[cfg(target_os = "linux")]
    let parent = std::os::unix::process::parent_id();
    #[cfg(not(target_os = "linux"))]
    let parent = 0;
    Path::new(&format!("/proc/{parent}/cwd")).read_link().ok()
}

fn secrets_of(policy: &Policy, action: Action) -> Result<Secrets<'_>, crate::secrets::Error> {
    let (mut collector, touched) = (Collector::new(policy), Touched::of(&[action], policy.cwd()));
    collector.add_projects(&touched.paths)?;
    collector.add_environment();
    Ok(Secrets { collector, touched })
}

/// Returns only if the program cannot be run.
fn become_program(mut command: Command) -> relay::Error {
    #[cfg(unix)]
    let cause = match super::server_errors::filter_if_server(&mut command) {
        Ok(()) => std::os::unix::process::CommandExt::exec(&mut command),
        Err(cause) => cause,
    };
    #[cfg(not(unix))]
    let cause = match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(cause) => cause,
    };
    relay::Error::starting(&command, cause)
}
