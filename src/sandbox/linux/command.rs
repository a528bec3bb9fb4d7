//! The last steps, taken by the process that becomes the user's command.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use rustix::process::{Signal, set_parent_process_death_signal};

use super::calls::{self, CallKind};
use super::channel::Channel;
use super::diagnosis::refused;
use super::identity::Identity;
use super::job::Terminal;
use super::self_test::SelfTest;
use super::sys::Signals;
use super::{descriptors, filter, repositories};
use crate::host::printable;
use crate::sandbox::environment;
use crate::sandbox::error::{Attempt, Result};
use crate::sandbox::request::Request;

pub struct Start<'a> {
    pub identity: Identity,
    pub cwd: PathBuf,
    pub home: PathBuf,
    pub self_test: SelfTest,
    /// Those that were blocked when the launcher started.
    pub signals: Signals,
    /// The terminal, if the command is to take it.
    pub terminal: Option<&'a Terminal>,
    /// Stand-ins, and what leads programs to the broker.
    pub variables: Vec<(OsString, OsString)>,
    pub watcher: &'a Channel,
    pub reported_calls: &'a [CallKind],
}

impl Start<'_> {
    /// Returns only on failure, with the status to exit with.
    pub fn become_command(&self, request: &Request) -> i32 {
        if let Err(error) = self.enter() {
            eprintln!("readignore: {}", printable(&error.to_string()));
            return 1;
        }
        let mut command = Command::new(&request.program);
        command.envs([repositories::git_settings()]).envs(self.variables.iter().cloned());
        self.signals.block();
        environment::execute(command, request, &self.home)
    }

    /// Takes the command's place and powers, and proves that the overmounts hold against them.
    fn enter(&self) -> Result<()> {
        self.identity.enter_inner_namespace().map_err(refused("a nested user namespace"))?;
        set_parent_process_death_signal(Some(Signal::KILL))
            .to("tie the command to its launcher")?;
        std::env::set_current_dir(&self.cwd).to("enter the working folder")?;
        descriptors::confine()?;
        self.self_test.check()?;
        filter::withhold_bare_namespaces().to("filter its system calls")?;
        if !self.reported_calls.is_empty()
            && !calls::report(self.reported_calls, self.watcher).to("reach its watcher")?
            && self.reported_calls.contains(&CallKind::Connect)
        {
            eprintln!(
                "readignore: another sandbox holds the seccomp listener, so nothing is brokered."
            );
        }
        self.terminal.map_or(Ok(()), Terminal::take).to("take the terminal")
    }
}
