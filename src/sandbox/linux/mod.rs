//! The Linux sandbox: user, mount and process namespaces, with a mount over each protected file.
//!
//! | Process | Where | Job |
//! |---|---|---|
//! | launcher | outside | builds the sandbox, then stands in for the command towards the shell |
//! | outside | in no namespace of ours | reads real values: makes twins, runs the broker |
//! | watcher | outside, in its own group | overmounts files as they appear |
//! | process 1 | inside | ends when the watcher does, and takes everything inside with it |
//! | command | inside | tests the sandbox, then becomes the user's program |

mod additions;
mod agent_settings;
mod appearance;
mod calls;
mod channel;
mod command;
mod descriptors;
mod diagnosis;
mod drafts;
mod edit_call;
pub mod errands;
mod exposure;
mod filter;
mod git_index;
mod gpg_agent;
mod identity;
mod init;
mod job;
mod locking;
mod messages;
mod mount_table;
mod nested;
mod network;
mod new_folders;
mod outside;
mod overmounts;
mod placeholders;
mod processes;
mod real_files;
mod removals;
mod repositories;
mod run_folder;
mod self_test;
mod shared_folders;
mod shims;
mod side_doors;
mod ssh_config;
mod sys;
mod trust;
mod twins;
mod view;
mod watcher;
mod watches;
mod work_trees;

use std::convert::Infallible;
use std::ffi::OsString;
use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::time::{ClockId, clock_gettime};

use self::additions::{Additions, Sources};
use self::calls::Calls;
use self::channel::Channel;
use self::command::Start;
use self::diagnosis::refused;
use self::gpg_agent::GpgAgent;
use self::identity::Identity;
use self::init::Init;
use self::job::{Job, Terminal};
use self::messages::Order;
use self::outside::Duties;
use self::overmounts::Overmounts;
use self::run_folder::RunFolder;
use self::self_test::SelfTest;
use self::sys::Signals;
use self::watcher::Watcher;
use super::daemons;
use super::error::{Attempt, Error, Result};
use super::request::Request;
use super::rules::Rules;
use crate::audit::consent::grants_folder;
use crate::host::{Places, printable, trace};
use crate::policy::{Policy, Work};

pub fn run(policy: Policy, request: &Request) -> Result<Infallible> {
    let (cwd, home) = (policy.cwd().to_owned(), policy.places().home.clone());
    let started = file_time_now();
    let policy = policy.during(Work { folder: cwd.clone(), started: Some(started) });
    let rules = Rules::new(&policy, request)?;
    sys::restore_default_action(libc::SIGCHLD);

    // Inside another run, the files and variables hold that run's stand-ins, and its broker serves.
    let is_nested = RunFolder::find().to("read the mount table")?.is_some();
    let lends_secrets = !request.untrusted && !is_nested;
    let duties = Duties {
        places: policy.places().clone(),
        project: rules.root.clone(),
        started,
        lends_secrets,
        real_variables: request.real_variables(&policy),
        run_outside: if lends_secrets { policy.settings().run_outside.clone() } else { Vec::new() },
    };
    let outside = outside::start(&duties).to("start its process outside")?;

    let gpg_agent = if is_nested { None } else { GpgAgent::find(&policy, lends_secrets) };

    let identity = Identity::current().to("read the user's ids")?;
    let overmounts = enter_namespaces(&identity, outside.orders, request, policy.places())?;
    if let Some(agent) = gpg_agent {
        agent.restrict(&overmounts.view).to("restrict gpg-agent")?;
    }
    let (mut watcher, plan) = Watcher::start(policy, rules, overmounts, started)?;
    trace!("the sandbox protects {} files and folders", plan.targets.len());
    let self_test =
        SelfTest::prepare(&mut watcher.overmounts, &plan).to("prepare its self-test")?;
    let mut variables = stand_ins(&watcher.overmounts.outside).to("hide the secret variables")?;
    if !is_nested {
        let sources = Sources {
            home: &home,
            library_bundles: &plan.library_bundles,
            run_outside: &duties.run_outside,
            expects_twins: watcher.expects_twins(),
        };
        watcher.additions = Additions::create(&sources, &mut watcher.overmounts, &mut variables)?;
    }

    let signals = Signals::all().block();
    let reported_calls = &watcher.calls_to_report();
    trace!("the watcher is told of these calls: {reported_calls:?}");
    let (lifeline, watcher_line) =
        start_watching(&mut watcher, &outside.file_changes, !reported_calls.is_empty())
            .to("start its watcher")?;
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
        variables,
        watcher: &watcher_line,
        reported_calls,
    };
    let command = sys::fork(|| start.become_command(request)).to("start the command")?;

    // A pipe's reader must see it close when the command closes it.
    let stderr = io::stderr();
    let kept = [stderr.as_fd(), init.as_fd(), watcher_line.as_fd(), outside.ending.as_fd()];
    sys::close_all_except(&kept.into_iter().chain(terminal.descriptor()).collect::<Vec<_>>());
    std::mem::forget((watcher, start, outside.file_changes));
    let status =
        Job { command, init: &init, terminal: &terminal }.wait().to("wait for the command")?;
    if status.terminating_signal() == Some(libc::SIGKILL) && init.has_ended() {
        let killed = || "a process of the sandbox was killed".to_owned();
        return Err(Error::Stopped(watcher_line.waiting().unwrap_or_else(killed)));
    }
    if let Ok(lines) = outside.ending.ask::<Vec<String>>(&(), &[]) {
        lines.iter().for_each(|line| eprintln!("readignore: {}", printable(line)));
    }
    job::end_like(status)
}

/// Acts as the shim that the kernel names after a `#!` line, or else as process 1.
pub fn helper(arguments: &[OsString]) -> u8 {
    match arguments.split_first() {
        Some((script, arguments)) => shims::run(Path::new(script), arguments),
        None => u8::from(std::process::id() != 1 || init::serve().is_err()),
    }
}

fn enter_namespaces(
    identity: &Identity,
    outside: Channel,
    request: &Request,
    places: &Places,
) -> Result<Overmounts> {
    identity.enter_outer_namespace().map_err(refused("a user namespace"))?;
    let overmounts = Overmounts::create(identity.spare_group(), outside)
        .map_err(refused("a mount namespace"))?;
    side_doors::close_block_devices(&overmounts.view).to("close the block devices")?;
    for folder in daemons::folders(request, places) {
        side_doors::show_as_empty(&folder, &overmounts.view, &overmounts.placeholders)
            .to(format_args!("close {}", folder.display()))?;
    }
    create_own_folders(places);
    Ok(overmounts)
}

fn stand_ins(outside: &Channel) -> io::Result<Vec<(OsString, OsString)>> {
    let variables: Vec<(String, String)> = outside.ask(&Order::Variables, &[])?;
    Ok(variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
}

/// By the clock that stamps files, which lags the usual one by up to a tick.
fn file_time_now() -> SystemTime {
    let now = clock_gettime(ClockId::RealtimeCoarse);
    UNIX_EPOCH + Duration::new(now.tv_sec.unsigned_abs(), now.tv_nsec as u32)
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

/// Returns a channel that closes when the watcher ends, and one for talking to it.
fn start_watching(
    watcher: &mut Watcher,
    errands: &Channel,
    answers_calls: bool,
) -> io::Result<(Channel, Channel)> {
    let ((lifeline, sandbox), (line, launcher)) = (Channel::pair()?, Channel::pair()?);
    let process = sys::fork(|| {
        let channels = [&sandbox, &launcher, errands].map(AsFd::as_fd);
        sys::close_all_except(&watcher.descriptors().chain(channels).collect::<Vec<_>>());
        sys::prefer_quick_wakeups();
        let calls = if answers_calls { Calls::receive(&launcher) } else { None };
        let Err(error) = watcher.serve(sandbox.as_fd(), errands, calls.as_ref()) else { return 0 };
        let _ = launcher.send(&error.to_string(), &[]);
        1
    })?;
    // Done here, so that it has left the command's group before the command can signal that.
    rustix::process::setpgid(Some(process), Some(process))?;
    Ok((lifeline, line))
}
