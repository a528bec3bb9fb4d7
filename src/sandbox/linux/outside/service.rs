//! Serves the errands of programs inside.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixListener;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::thread;

use rustix::process::{Pid, PidfdFlags, Signal};

use super::programs::Programs;
use crate::sandbox::linux::channel::{Channel, exactly};
use crate::sandbox::linux::messages::{Errand, Reply};
use crate::sandbox::linux::sys;

const LONGEST_ERRAND: usize = 8 << 20;
/// The program that is running, even if its file has been replaced since.
const OWN_PROGRAM: &str = "/proc/self/exe";

pub fn serve(listener: &UnixListener, programs: &Programs, watcher: &Mutex<Channel>) {
    thread::scope(|scope| {
        for client in listener.incoming().flatten() {
            // A client that gets no thread or no answer reports that itself.
            let work = move || serve_one(&client.into(), programs, watcher);
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
    });
}

fn serve_one(client: &Channel, programs: &Programs, watcher: &Mutex<Channel>) -> io::Result<()> {
    let (errand, descriptors) = client.receive_at_most(LONGEST_ERRAND)?;
    let mut command = Command::new(OWN_PROGRAM);
    command.arg0("readignore");
    match errand {
        Errand::Change(change) => {
            let descriptors: Vec<_> = descriptors.iter().map(AsFd::as_fd).collect();
            let watcher = watcher.lock().unwrap_or_else(PoisonError::into_inner);
            let reply: Reply<bool> = watcher.ask(&change, &descriptors)?;
            drop(watcher);
            return client.send(&reply, &[]);
        }
        Errand::Peek { folder, file, json } => {
            command.current_dir(folder).arg("peek");
            if json {
                command.arg("--json");
            }
            command.arg("--").arg(file);
        }
        Errand::Run { folder, words } => {
            let Some(program) = programs.for_command(&words) else {
                return client
                    .send(&Reply::<u8>::Err("it is not listed in run_outside".into()), &[]);
            };
            command.current_dir(folder).args(["exec", "--env-file", "/dev/null", "--"]);
            command.arg(program).args(&words[1..]);
        }
    }
    let status = run_for(client, command, exactly(descriptors)?);
    client.send(&status.map_err(|error| error.to_string()), &[])
}

/// Runs a command on the client's streams, for as long as the client waits.
fn run_for(client: &Channel, mut command: Command, streams: [OwnedFd; 3]) -> io::Result<u8> {
    let [input, output, errors] = streams;
    let mut child = command.stdin(input).stdout(output).stderr(errors).process_group(0).spawn()?;
    drop(command);
    let id = Pid::from_child(&child);
    let process = rustix::process::pidfd_open(id, PidfdFlags::empty())?;
    let [has_ended, _] = sys::wait_for([process.as_fd(), client.as_fd()].into_iter(), None)?;
    if has_ended.is_empty() {
        rustix::process::kill_process_group(id, Signal::TERM)?;
    }
    let status = child.wait()?;
    Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}
