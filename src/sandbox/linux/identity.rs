//! User namespaces in which everyone keeps their id.
//!
//! There are two. The outer one owns the mounts. The command runs in the inner one, so it has no
//! power over them or over our processes, even as root.

use std::fs::{self, File};
use std::io::{self, Read, Write};

use rustix::fs::{Mode, OFlags, openat};
use rustix::process::{WaitOptions, getegid, geteuid, waitpid};
use rustix::thread::{CapabilitySet, UnshareFlags, capabilities};

use super::sys;

/// The user and group ids that exist in the sandbox.
pub struct Identity {
    users: Vec<IdRange>,
    groups: Vec<IdRange>,
}

#[derive(Clone, Copy)]
struct IdRange {
    first: u32,
    count: u32,
}

impl Identity {
    /// Every id for root, and the user's own for anyone else.
    pub fn current() -> io::Result<Self> {
        let may_map_all = CapabilitySet::SETUID | CapabilitySet::SETGID;
        if capabilities(None)?.effective.contains(may_map_all) {
            return Ok(Self { users: known_ids("uid_map")?, groups: known_ids("gid_map")? });
        }
        let only = |first| vec![IdRange { first, count: 1 }];
        Ok(Self { users: only(geteuid().as_raw()), groups: only(getegid().as_raw()) })
    }

    /// A group that the inner namespace lacks. Root there cannot override the mode of its files.
    pub fn spare_group(&self) -> Option<u32> {
        self.groups
            .last()
            .filter(|range| range.count > 1)
            .map(|range| range.first + (range.count - 1))
    }

    pub fn enter_outer_namespace(&self) -> io::Result<()> {
        enter(&self.users, &self.groups)
    }

    /// Leaves the process with no more power than the command will have.
    pub fn enter_inner_namespace(&self) -> io::Result<()> {
        let mut groups = self.groups.clone();
        if let Some(last) = groups.last_mut().filter(|range| range.count > 1) {
            last.count -= 1;
        }
        enter(&self.users, &groups)?;
        let mut dropped = CapabilitySet::empty();
        if self.spare_group().is_none() {
            for power in [CapabilitySet::DAC_OVERRIDE, CapabilitySet::DAC_READ_SEARCH] {
                rustix::thread::remove_capability_from_bounding_set(power)?;
                dropped |= power;
            }
        }
        let mut sets = capabilities(None)?;
        sets.effective -= dropped;
        sets.permitted -= dropped;
        Ok(rustix::thread::set_capabilities(None, sets)?)
    }
}

fn known_ids(map: &str) -> io::Result<Vec<IdRange>> {
    let text = fs::read_to_string(format!("/proc/self/{map}"))?;
    let numbers: Vec<u32> =
        text.split_whitespace().filter_map(|number| number.parse().ok()).collect();
    Ok(numbers.chunks_exact(3).map(|line| IdRange { first: line[0], count: line[2] }).collect())
}

fn enter(users: &[IdRange], groups: &[IdRange]) -> io::Result<()> {
    let process = File::open("/proc/self")?;
    let write = |name: &str, text: &str| {
        File::from(openat(&process, name, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?)
            .write_all(text.as_bytes())
    };
    let write_maps =
        || write("uid_map", &map_text(users)).and_then(|()| write("gid_map", &map_text(groups)));
    if matches!((users, groups), ([IdRange { count: 1, .. }], [IdRange { count: 1, .. }])) {
        sys::unshare(UnshareFlags::NEWUSER)?;
        write("setgroups", "deny")?;
        return write_maps();
    }

    // Writing several ids to `uid_map` takes `CAP_SETUID` in the parent namespace, so a child that
    // stays there does it.
    let (mut theirs, mut ours) = io::pipe()?;
    let helper = sys::fork(|| {
        let written = theirs.read_exact(&mut [0]).and_then(|()| write_maps());
        written.map_or_else(|error| error.raw_os_error().unwrap_or(libc::EIO), |()| 0)
    })?;
    let entered = sys::unshare(UnshareFlags::NEWUSER);
    ours.write_all(&[0])?;
    let status =
        waitpid(Some(helper), WaitOptions::empty())?.and_then(|(_, status)| status.exit_status());
    entered?;
    match status {
        Some(0) => Ok(()),
        failure => Err(io::Error::from_raw_os_error(failure.unwrap_or(libc::EIO))),
    }
}

fn map_text(ranges: &[IdRange]) -> String {
    ranges.iter().map(|IdRange { first, count }| format!("{first} {first} {count}\n")).collect()
}
