//! The Linux sandbox: user, mount and process namespaces, with a mount over each protected file.
//!
//! | Process | Where | Job |
//! |---|---|---|
//! | launcher | outside | builds the sandbox, then stands in for the command towards the shell |
//! | watcher | outside, in its own group | overmounts files as they appear |
//! | process 1 | inside | ends when the watcher does, and takes everything inside with it |
//! | command | inside | tests the sandbox, then becomes the user's program |

mod appearance;
mod command;
mod descriptors;
mod diagnosis;
mod drafts;
mod exposure;
mod filter;
mod git_index;
mod identity;
mod init;
mod job;
mod locking;
mod mount_table;
mod nested;
mod new_folders;
mod overmounts;
mod placeholders;
mod processes;
mod removals;
mod repositories;
mod self_test;
mod sys;
mod view;
mod watcher;
mod watches;

use std::convert::Infallible;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use self::command::Start;
use self::diagnosis::refused;
use self::identity::Identity;
use self::init::Init;
use self::job::{Job, Terminal};
use self::overmounts::Overmounts;
use self::removals::Removals;
use self::self_test::SelfTest;
use self::sys::Signals;
use self::watcher::Watcher;
use super::daemons;
use super::error::{Attempt, Error, Result};
use super::request::Request;
use super::rules::Rules;
use crate::audit::consent::grants_folder;
use crate::host::Places;
use crate::policy::Policy;

pub fn run(policy: Policy, request: &Request) -> Result<Infallible> {
    let rules = Rules::new(&policy, request)?;
    let (cwd, home) = (policy.cwd().to_owned(), policy.places().home.clone());
    sys::restore_default_action(libc::SIGCHLD);
    let identity = Identity::current().to("read the user's ids")?;
    identity.enter_outer_namespace().map_err(refused("a user namespace"))?;
    let overmounts =
        Overmounts::create(identity.spare_group()).map_err(refused("a mount namespace"))?;
    overmounts.close_block_devices().to("close the block devices")?;
    for folder in daemons::folders(request, policy.places()) {
        overmounts.show_as_empty(&folder).to(format_args!("close {}", folder.display()))?;
    }
    create_own_folders(policy.places());
    let (mut watcher, plan) = Watcher::start(policy, rules, overmounts)?;
    let self_test =
        SelfTest::prepare(&mut watcher.overmounts, &plan).to("prepare its self-test")?;

    let signals = Signals::all().block();
    // Reporting doubles the cost of a removal, so it is done only where it is likely to be needed.
    let reports_removals =
        !watcher.overmounts.disposable.is_empty() || removals::awaits_packages(&cwd);
    let (lifeline, watcher_line) =
        start_watching(&mut watcher, reports_removals).to("start its watcher")?;
    watcher.overmounts.view.step_inside().to("enter its mounts")?;
    let init = Init::start(lifeline).map_err(refused("a process namespace with its own /proc"))?;
    let terminal = Terminal::open();
    let start = Start {
        identity,
        cwd,
        home,
        self_test,
        signals,
        terminal: terminal.is_ours_alone().then_some(&terminal),
        removals: reports_removals.then_some(&watcher_line),
    };
    let command = sys::fork(|| start.become_command(request)).to("start the command")?;

    // A pipe's reader must see it close when the command closes it.
    let stderr = io::stderr();
    let kept = [stderr.as_fd(), init.as_fd(), watcher_line.as_fd()]
        .into_iter()
        .chain(terminal.descriptor());
    sys::close_all_except(&kept.collect::<Vec<_>>());
    std::mem::forget((watcher, start));
    let status =
        Job { command, init: &init, terminal: &terminal }.wait().to("wait for the command")?;
    if status.terminating_signal() == Some(libc::SIGKILL) && init.has_ended() {
        return Err(Error::Stopped(last_words(&watcher_line)));
    }
    job::end_like(status)
}

/// Only what exists can be made read-only, and a `config.toml` or a grant planted here would loosen
/// the guard or the next run.
fn create_own_folders(places: &Places) {
    let folders = places.config_folders().into_iter().chain([grants_folder(places)]);
    for folder in folders.filter(|folder| *folder != places.system_config) {
        // Where we may not create it, neither may the command.
        let _ = std::fs::create_dir_all(folder);
    }
}

/// Returns a socket that closes when the watcher ends, and one for talking to it.
fn start_watching(
    watcher: &mut Watcher,
    answers_removals: bool,
) -> io::Result<(UnixStream, UnixStream)> {
    let ((lifeline, sandbox), (line, mut launcher)) = (UnixStream::pair()?, UnixStream::pair()?);
    let process = sys::fork(|| {
        let kept: Vec<_> =
            watcher.descriptors().chain([sandbox.as_fd(), launcher.as_fd()]).collect();
        sys::close_all_except(&kept);
        sys::prefer_quick_wakeups();
        let removals = answers_removals.then(|| Removals::receive(&launcher)).flatten();
        let Err(error) = watcher.serve(sandbox.as_fd(), removals) else { return 0 };
        let _ = write!(launcher, "{error}");
        1
    })?;
    // Done here, so that it has left the command's group before the command can signal that.
    rustix::process::setpgid(Some(process), Some(process))?;
    Ok((lifeline, line))
}

fn last_words(mut watcher: &UnixStream) -> String {
    let mut reason = String::new();
    let _ = watcher.shutdown(Shutdown::Write).and_then(|()| watcher.read_to_string(&mut reason));
    if reason.is_empty() { "a process of the sandbox was killed".to_owned() } else { reason }
}
