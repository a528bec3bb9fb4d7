//! The Linux sandbox: user, mount and process namespaces, with a mount over each protected file.
//!
//! | Process | Where | Job |
//! |---|---|---|
//! | launcher | outside | builds the sandbox, then stands in for the command towards the shell |
//! | watcher | outside, in its own group | covers files as they appear |
//! | process 1 | inside | ends when the watcher does, and takes everything inside with it |
//! | command | inside | tests the sandbox, then becomes the user's program |

mod aliases;
mod covers;
mod descriptors;
mod diagnosis;
mod git_index;
mod identity;
mod init;
mod job;
mod nested;
mod proof;
mod repositories;
mod store;
mod sys;
mod view;
mod watcher;
mod watches;

use std::convert::Infallible;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;

use rustix::process::Signal;

use self::covers::Covers;
use self::diagnosis::refused;
use self::identity::Identity;
use self::init::Init;
use self::job::{Job, Terminal};
use self::proof::Proof;
use self::sys::Signals;
use self::watcher::Watcher;
use super::error::{Attempt, Error, Result};
use super::rules::Rules;
use super::{Request, environment};
use crate::policy::{Policy, printable};

pub fn run(policy: Policy, request: &Request) -> Result<Infallible> {
    let rules = Rules::new(&policy, request)?;
    let cwd = policy.cwd().to_owned();
    let mut command = Command::new(&request.program);
    command.args(&request.arguments).envs([repositories::git_settings()]);
    environment::prepare(&mut command, &policy.places().home);

    sys::restore_default_action(libc::SIGCHLD);
    let identity = Identity::current().to("read the user's ids")?;
    identity.enter_outer_namespace().map_err(refused("a user namespace"))?;
    let covers = Covers::create(identity.spare_group()).map_err(refused("a mount namespace"))?;
    covers.close_block_devices().to("close the block devices")?;
    environment::create_config_folders(policy.places());
    let (mut watcher, plan) = Watcher::start(policy, rules, covers)?;
    let proof = Proof::prepare(&mut watcher.covers, &plan).to("prepare its self-test")?;

    let signals = Signals::all().block();
    let (lifeline, last_words) = start_watching(&mut watcher).to("start its watcher")?;
    watcher.covers.view.step_inside().to("enter its mounts")?;
    let init = Init::start(lifeline).map_err(refused("a process namespace with its own /proc"))?;
    let terminal = Terminal::open();
    let takes_terminal = terminal.is_ours_alone();
    let command = sys::fork(|| {
        if let Err(error) = enter(&identity, &cwd, &proof, Some(&terminal).filter(|_| takes_terminal)) {
            eprintln!("readignore: {}", printable(&error.to_string()));
            return 1;
        }
        signals.block();
        environment::execute(command, request)
    });
    let command = command.to("start the command")?;

    // A pipe's reader must see it close when the command closes it.
    let stderr = io::stderr();
    let kept = [stderr.as_fd(), init.as_fd(), last_words.as_fd()].into_iter().chain(terminal.descriptor());
    sys::close_all_except(&kept.collect::<Vec<_>>());
    std::mem::forget((watcher, proof));
    let status = Job { command, init: &init, terminal: &terminal }.wait().to("wait for the command")?;
    if status.terminating_signal() == Some(libc::SIGKILL) && init.has_ended() {
        return Err(Error::Stopped(reason_in(last_words)));
    }
    job::end_like(status)
}

/// Returns a socket that closes when the watcher ends, and one on which it says why.
fn start_watching(watcher: &mut Watcher) -> io::Result<(UnixStream, UnixStream)> {
    let ((lifeline, sandbox), (last_words, mut launcher)) = (UnixStream::pair()?, UnixStream::pair()?);
    let process = sys::fork(|| {
        sys::close_all_except(
            &watcher.descriptors().chain([sandbox.as_fd(), launcher.as_fd()]).collect::<Vec<_>>(),
        );
        let Err(error) = watcher.serve(sandbox.as_fd()) else { return 0 };
        let _ = write!(launcher, "{error}");
        1
    })?;
    // Done here, so that it has left the command's group before the command can signal that.
    rustix::process::setpgid(Some(process), Some(process))?;
    Ok((lifeline, last_words))
}

fn reason_in(mut last_words: UnixStream) -> String {
    let mut reason = String::new();
    let _ = last_words.read_to_string(&mut reason);
    if reason.is_empty() { "a process of the sandbox was killed".to_owned() } else { reason }
}

/// Takes the command's place and powers, and proves that the covers hold against them.
fn enter(identity: &Identity, cwd: &Path, proof: &Proof, terminal: Option<&Terminal>) -> Result<()> {
    identity.enter_inner_namespace().map_err(refused("a nested user namespace"))?;
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))
        .to("tie the command to its launcher")?;
    std::env::set_current_dir(cwd).to("enter the working folder")?;
    descriptors::confine()?;
    proof.check()?;
    terminal.map_or(Ok(()), Terminal::take).to("take the terminal")
}
