//! Keeps nested mount namespaces from shedding a cover that came after them.
//!
//! The kernel locks the mounts that a namespace is born with, but not those that arrive later.
//! Such a cover could be unmounted, left out of a copy of its folder, or dropped by ending the
//! namespace while a folder in it is held open. So that namespace is kept, and its mounts are frozen.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Answer;
use super::processes::Process;
use super::sys;
use super::view::View;

/// A sandbox has been built once its builder has made no call for this long, and is asleep.
const PAUSE: Duration = Duration::from_millis(100);

/// A program file's device and inode.
type Program = (u64, u64);

#[derive(Default)]
pub struct Freeze {
    /// By inode.
    namespaces: FxHashMap<u64, Frozen>,
    /// The programs that have made calls since the last pause.
    builders: FxHashSet<Program>,
    last_call: Option<Instant>,
    /// Whether a namespace can have been made.
    pub is_needed: bool,
}

struct Frozen {
    namespace: File,
    /// These may finish, or a file that is saved while a sandbox starts would make that fail.
    builders: FxHashSet<Program>,
}

impl Freeze {
    /// Returns the namespace's inode.
    pub fn add(&mut self, namespace: File) -> io::Result<u64> {
        let inode = namespace.metadata()?.ino();
        self.namespaces.entry(inode).or_insert_with(|| Frozen { namespace, builders: self.builders.clone() });
        Ok(inode)
    }

    pub fn namespace(&self, inode: u64) -> &File {
        &self.namespaces[&inode].namespace
    }

    pub fn inodes(&self) -> Vec<u64> {
        self.namespaces.keys().copied().collect()
    }

    /// Lets a namespace end, once no process can reach it.
    pub fn release(&mut self, inode: u64) {
        self.namespaces.remove(&inode);
    }

    pub fn judge_mount(&mut self, thread: u32) -> Answer {
        let (Ok(frozen), Ok(program)) = (self.of(thread), program_of(thread)) else { return Answer::Refused };
        if frozen.is_some_and(|frozen| !frozen.builders.contains(&program)) {
            return Answer::Refused;
        }
        self.admit(program)
    }

    /// A copy for another user namespace has every cover locked, so that one is always safe.
    pub fn judge_copy(&mut self, thread: u32, flags: u64) -> Answer {
        let changes_owner = |frozen: &Frozen| -> io::Result<bool> {
            let owner = sys::owner_of(&frozen.namespace)?.metadata()?.ino();
            Ok(flags & libc::CLONE_NEWUSER as u64 != 0 || namespace_of(thread, "user")? != owner)
        };
        match (self.of(thread).and_then(|frozen| frozen.map_or(Ok(true), changes_owner)), program_of(thread))
        {
            (Ok(true), Ok(program)) => self.admit(program),
            _ => Answer::Refused,
        }
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.last_call.map(|call| PAUSE.saturating_sub(call.elapsed()))
    }

    /// To be told when no call is waiting. Time in which the watcher was busy is then no pause.
    pub fn notice_silence(&mut self, view: &View) -> io::Result<()> {
        if self.last_call.take_if(|call| call.elapsed() >= PAUSE).is_none() {
            return Ok(());
        }
        let is_builder =
            |process: &Process| process.program().is_some_and(|program| self.builders.contains(&program));
        if Process::all(view)?.filter(is_builder).any(|builder| builder.is_busy()) {
            self.last_call = Some(Instant::now());
        } else {
            self.builders.clear();
            self.namespaces.values_mut().for_each(|frozen| frozen.builders.clear());
        }
        Ok(())
    }

    fn of(&self, thread: u32) -> io::Result<Option<&Frozen>> {
        Ok(self.namespaces.get(&namespace_of(thread, "mnt")?))
    }

    fn admit(&mut self, program: Program) -> Answer {
        self.builders.insert(program);
        (self.last_call, self.is_needed) = (Some(Instant::now()), true);
        Answer::Proceed
    }
}

fn namespace_of(thread: u32, kind: &str) -> io::Result<u64> {
    Ok(fs::metadata(format!("/proc/{thread}/ns/{kind}"))?.ino())
}

fn program_of(thread: u32) -> io::Result<Program> {
    fs::metadata(format!("/proc/{thread}/exe")).map(|file| (file.dev(), file.ino()))
}
