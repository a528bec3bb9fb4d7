//! Lets `gpg` sign with keys that no process inside can read.
//!
//! An agent that `gpg` started inside could not read them either, so one is started outside.

use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use super::view::{self, View};
use crate::policy::Policy;

/// Not `PATH`, to which a program of an earlier run could have added its own.
const GPGCONF: [&str; 2] = ["/usr/bin/gpgconf", "/run/current-system/sw/bin/gpgconf"];
/// How a key with no passphrase starts, in GnuPG's two formats.
const OPEN_KEY_MARKS: [&[u8]; 2] = [b"(private-key", b"(11:private-key"];

pub struct GpgAgent {
    socket: PathBuf,
    /// The agent would export such a key to anyone who asks.
    has_open_key: bool,
}

impl GpgAgent {
    /// None if the policy protects no key. Call it before entering any namespace.
    pub fn find(policy: &Policy, may_start: bool) -> Option<Self> {
        let usual = || policy.places().home.join(".gnupg");
        let folder = env::var_os("GNUPGHOME").map_or_else(usual, PathBuf::from);
        let keys = fs::read_dir(folder.join("private-keys-v1.d")).ok()?.flatten();
        let is_protected =
            |key: &PathBuf| policy.protection(key, false).is_ok_and(|it| it.is_unreadable());
        let keys: Vec<_> = keys.map(|entry| entry.path()).filter(is_protected).collect();
        if keys.is_empty() {
            return None;
        }
        let socket = PathBuf::from(gpgconf(["--list-dirs", "agent-socket"])?.trim_end());
        if may_start && UnixStream::connect(&socket).is_err() {
            gpgconf(["--launch", "gpg-agent"])?;
        }
        let has_open_key = keys.iter().flat_map(fs::read).any(|key| is_open(&key));
        Some(Self { socket: fs::canonicalize(socket).ok()?, has_open_key })
    }

    /// Puts the agent's restricted socket, which signs but exports nothing, over its usual one.
    /// That is spared where every key has a passphrase, since it shares no cached one.
    pub fn restrict(&self, view: &View) -> io::Result<()> {
        if !self.has_open_key {
            return Ok(());
        }
        let Some(usual) = view.open(&self.socket)? else { return Ok(()) };
        let restricted = match view.open(&self.socket.with_added_extension("extra"))? {
            Some(restricted) => restricted,
            None => view.open(Path::new("/dev/null"))?.ok_or(io::ErrorKind::NotFound)?,
        };
        view::attach(view::copy(restricted, "")?, usual)
    }
}

fn is_open(key: &[u8]) -> bool {
    OPEN_KEY_MARKS.iter().any(|mark| memchr::memmem::find(key, mark).is_some())
}

fn gpgconf(arguments: [&str; 2]) -> Option<String> {
    let program = GPGCONF.iter().find(|path| Path::new(path).exists())?;
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output().ok()?;
    String::from_utf8(output.stdout).ok()
}
