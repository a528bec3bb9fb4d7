//! Signs with the SSH keys under `[use]`, which no process inside can read.
//!
//! OpenSSH's own agent holds them, and starts at the first use. We stand in front of it, add the
//! keys of the user's agent, and pass on nothing but listing and signing: other requests can make
//! an agent load a library.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, PidfdFlags};

use crate::sandbox::linux::sys;

const FAILURE: u8 = 5;
const LIST: u8 = 11;
const LISTING: u8 = 12;
const SIGN: u8 = 13;
const LONGEST_MESSAGE: usize = 256 << 10;
const PATIENCE: Duration = Duration::from_secs(10);
const LARGEST_KEY: usize = 64 << 10;
/// Not `PATH`, to which a program inside could add an `ssh-add` of its own.
const PROGRAM_FOLDERS: [&str; 3] = ["/usr/bin", "/bin", "/run/current-system/sw/bin"];

#[derive(Default)]
pub struct SshAgent(Mutex<State>);

#[derive(Default)]
struct State {
    /// The keys that OpenSSH's agent has yet to be given.
    waiting: BTreeMap<PathBuf, Vec<u8>>,
    has_keys: bool,
    running: Option<Running>,
}

struct Running {
    process: Child,
    /// The only way to the agent: its socket file is removed before it holds a key.
    socket: UnixStream,
}

impl SshAgent {
    /// Takes a `[use]` file, if it is an SSH key.
    pub fn offer(&self, path: &Path, bytes: &[u8]) {
        let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or(bytes).trim_ascii();
        let is_key = first_line.starts_with(b"-----BEGIN ") && first_line.ends_with(b"KEY-----");
        let is_for_ssh =
            first_line.starts_with(b"-----BEGIN OPENSSH") || path.iter().any(|part| part == ".ssh");
        if is_key && is_for_ssh && bytes.len() <= LARGEST_KEY {
            let mut state = self.state();
            state.waiting.insert(path.to_owned(), bytes.to_owned());
            state.has_keys = true;
        }
    }

    pub fn has_keys(&self) -> bool {
        self.state().has_keys && program("ssh-agent").is_ok()
    }

    pub fn serve(&self, listener: &UnixListener) {
        thread::scope(|scope| {
            for client in listener.incoming().flatten() {
                // `ssh` goes on without an agent that hangs up.
                let _ = thread::Builder::new().spawn_scoped(scope, move || self.serve_one(&client));
            }
        });
    }

    pub fn stop(&self) {
        if let Some(mut running) = self.state().running.take() {
            let _ = running.process.kill().and_then(|()| running.process.wait());
        }
    }

    fn serve_one(&self, client: &UnixStream) -> io::Result<()> {
        let users = std::env::var_os("SSH_AUTH_SOCK").and_then(|it| UnixStream::connect(it).ok());
        loop {
            let request = receive(client)?;
            let ask_users = || users.as_ref().and_then(|agent| exchange(agent, &request).ok());
            let ask_ours = || self.ask(&request).ok();
            let reply = match request[0] {
                LIST => Some(joined_listings([ask_users(), ask_ours()])),
                SIGN => ask_ours().filter(|reply| reply[0] != FAILURE).or_else(ask_users),
                _ => ask_users(),
            };
            send(client, &reply.unwrap_or_else(|| vec![FAILURE]))?;
        }
    }

    fn ask(&self, request: &[u8]) -> io::Result<Vec<u8>> {
        let state = &mut *self.state();
        let running = match &mut state.running {
            Some(running) => running,
            none => none.insert(start()?),
        };
        for key in std::mem::take(&mut state.waiting).into_values() {
            add(&key, &running.socket)?;
        }
        exchange(&running.socket, request)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn program(name: &str) -> io::Result<Command> {
    let mut paths = PROGRAM_FOLDERS.iter().map(|folder| Path::new(folder).join(name));
    let mut command = Command::new(paths.find(|path| path.exists()).ok_or(ErrorKind::NotFound)?);
    command.env_clear().stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    Ok(command)
}

fn start() -> io::Result<Running> {
    let folder = tempfile::tempdir_in("/tmp")?;
    let path = folder.path().join("agent");
    let mut command = program("ssh-agent")?;
    // With no provider allowed, it loads no library for whoever may have connected before us.
    command.args(["-D", "-P", "", "-a"]).arg(&path).stdout(Stdio::piped()).process_group(0);
    let mut process = command.spawn()?;
    // It names its socket once it listens.
    if let Some(output) = &mut process.stdout {
        BufReader::new(output).read_line(&mut String::new())?;
    }
    match UnixStream::connect(&path) {
        Ok(socket) if peer_of(&socket)? == Pid::from_child(&process) => {
            Ok(Running { process, socket })
        }
        _ => process.kill().and_then(|()| process.wait()).and(Err(ErrorKind::NotFound.into())),
    }
}

/// Lets `ssh-add` parse a key, and relays its messages. One with a passphrase is left out.
fn add(key: &[u8], agent: &UnixStream) -> io::Result<()> {
    // `ssh-add` sends the key to its socket, so that must be where no program inside can replace
    // it: an unlinked one, which is reached through a descriptor.
    let (listener, handle) = unlinked_listener()?;
    let mut command = program("ssh-add")?;
    command.args(["-q", "-"]).env("SSH_AUTH_SOCK", "/proc/self/fd/1");
    let mut process = command.stdin(Stdio::piped()).stdout(handle).spawn()?;
    let relay = |process: &mut Child| {
        let client = accept_from(&listener, process)?;
        process.stdin.take().ok_or(ErrorKind::BrokenPipe)?.write_all(key)?;
        while let Ok(request) = receive(&client) {
            send(&client, &exchange(agent, &request)?)?;
        }
        io::Result::Ok(())
    };
    let relayed = relay(&mut process);
    process.kill().and_then(|()| process.wait()).and(relayed)
}

fn unlinked_listener() -> io::Result<(UnixListener, OwnedFd)> {
    let folder = tempfile::tempdir_in("/tmp")?;
    let path = folder.path().join("add");
    let listener = UnixListener::bind(&path)?;
    Ok((listener, rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?))
}

/// Fails unless it is this process that connects, before it has been given any key.
fn accept_from(listener: &UnixListener, process: &Child) -> io::Result<UnixStream> {
    let id = Pid::from_child(process);
    let handle = rustix::process::pidfd_open(id, PidfdFlags::empty())?;
    let sources = [listener.as_fd(), handle.as_fd()].into_iter();
    let [has_connected, _] = sys::wait_for(sources, Some(PATIENCE))?;
    if has_connected.is_empty() {
        return Err(ErrorKind::TimedOut.into());
    }
    let (client, _) = listener.accept()?;
    if peer_of(&client)? == id { Ok(client) } else { Err(ErrorKind::PermissionDenied.into()) }
}

fn peer_of(socket: &UnixStream) -> io::Result<Pid> {
    Ok(rustix::net::sockopt::socket_peercred(socket)?.pid)
}

fn joined_listings(listings: [Option<Vec<u8>>; 2]) -> Vec<u8> {
    let (mut count, mut keys) = (0_u32, Vec::new());
    for listing in listings.iter().flatten() {
        if let Some((number, rest)) =
            listing.strip_prefix(&[LISTING]).and_then(<[u8]>::split_first_chunk)
        {
            count = count.saturating_add(u32::from_be_bytes(*number));
            keys.extend(rest);
        }
    }
    [&[LISTING], count.to_be_bytes().as_slice(), &keys].concat()
}

fn exchange(agent: &UnixStream, request: &[u8]) -> io::Result<Vec<u8>> {
    send(agent, request).and_then(|()| receive(agent))
}

fn send(mut socket: &UnixStream, message: &[u8]) -> io::Result<()> {
    socket.write_all(&[&(message.len() as u32).to_be_bytes(), message].concat())
}

/// Never an empty message.
fn receive(mut socket: &UnixStream) -> io::Result<Vec<u8>> {
    let mut length = [0; 4];
    socket.read_exact(&mut length)?;
    let length = u32::from_be_bytes(length) as usize;
    if !(1..=LONGEST_MESSAGE).contains(&length) {
        return Err(ErrorKind::InvalidData.into());
    }
    let mut message = vec![0; length];
    socket.read_exact(&mut message)?;
    Ok(message)
}
