//! The one process that reads real values. It is in none of the sandbox's namespaces.
//!
//! It makes twins for the watcher, runs the broker, and serves the errands of programs inside. If
//! it dies, new twins are denied and stand-ins go out as they are.

mod connections;
mod copies;
mod name_server;
mod programs;
mod service;
mod ssh_agent;
mod values;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::SystemTime;

use self::connections::Connections;
use self::programs::Programs;
use self::ssh_agent::SshAgent;
use self::values::Values;
use super::calls::Calls;
use super::channel::{Channel, exactly};
use super::messages::{Order, Reply, Routing};
use super::sys;
use crate::broker::Broker;
use crate::host::Places;

/// What the process is to do in this run.
pub struct Duties {
    pub places: Places,
    pub project: PathBuf,
    pub started: SystemTime,
    /// Whether real values may be used at all: on the wire, to sign, or by listed commands.
    pub lends_secrets: bool,
    pub real_variables: Vec<String>,
    pub run_outside: Vec<String>,
}

/// The sandbox's ends of the channels to the process.
pub struct Outside {
    pub orders: Channel,
    /// Errands that the watcher must judge.
    pub file_changes: Channel,
    /// The launcher says here that the command has ended, and gets the lines to print.
    pub ending: Channel,
}

pub fn start(duties: &Duties) -> io::Result<Outside> {
    let (orders, their_orders) = Channel::pair()?;
    let (file_changes, their_changes) = Channel::pair()?;
    let (ending, their_ending) = Channel::pair()?;
    sys::fork(move || {
        sys::close_all_except(&[their_orders.as_fd(), their_changes.as_fd(), their_ending.as_fd()]);
        i32::from(serve(duties, &their_orders, their_changes, &their_ending).is_err())
    })?;
    Ok(Outside { orders, file_changes, ending })
}

/// Ends the process when the watcher has gone.
fn serve(duties: &Duties, orders: &Channel, changes: Channel, ending: &Channel) -> io::Result<()> {
    // The terminal's signals are for the command, and a pipe's reader must not wait for us.
    rustix::process::setsid()?;
    for stream in 0..=libc::STDERR_FILENO {
        let null = File::options().read(true).write(true).open("/dev/null")?;
        if null.as_raw_fd() == stream {
            std::mem::forget(null);
        }
    }
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
    let programs = &Programs::new(&duties.run_outside);
    std::env::set_current_dir("/")?;

    let (broker, failure) = match duties.lends_secrets.then(|| Broker::new(&duties.places)) {
        Some(Ok(broker)) => (Some(broker), None),
        Some(Err(error)) => (None, Some(error.to_string())),
        None => (None, None),
    };
    let ssh_agent = &SshAgent::default();
    let values = &Mutex::new(Values::new(broker.as_ref(), ssh_agent, &duties.real_variables));
    let values = || values.lock().unwrap_or_else(PoisonError::into_inner);
    let connections = &Connections::new(broker.as_ref());
    let set_copies_aside = || values().set_copies_aside(&duties.project, duties.started);
    let changes = &Mutex::new(changes);

    thread::scope(|scope| {
        scope.spawn(move || {
            ending.receive::<()>().and_then(|_| ending.send(&set_copies_aside(), &[]))
        });
        let obey = |order, descriptors| match order {
            Order::Variables => orders.send(&values().variables, &[]),
            Order::Twin { path, is_brokered } => {
                let [file] = exactly(descriptors)?;
                orders.send(&values().twin(Path::new(&path), &file.into(), is_brokered), &[])
            }
            Order::Edit { path, edit } => {
                let [file] = exactly(descriptors)?;
                orders.send(&values().edit(Path::new(&path), &file.into(), &edit), &[])
            }
            Order::Routing => {
                let mut routing = Routing::default();
                values().describe(&mut routing);
                connections.describe(&mut routing);
                let reply: Reply<_> = failure.clone().map_or(Ok(routing), Err);
                orders.send(&reply, &[])
            }
            Order::Listen => {
                let [errands, ssh] = exactly(descriptors)?;
                scope.spawn(move || service::serve(&errands.into(), programs, changes));
                scope.spawn(move || ssh_agent.serve(&ssh.into()));
                Ok(())
            }
            Order::Connect { call, address } => {
                let [socket, calls] = exactly(descriptors)?;
                connections.take(scope, socket, address, Calls(calls), call);
                Ok(())
            }
        };
        while orders.receive().and_then(|(order, descriptors)| obey(order, descriptors)).is_ok() {}
        set_copies_aside();
        ssh_agent.stop();
        // The other threads never return.
        sys::exit(0)
    })
}
