//! Tells from times alone whether a folder must be listed again.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::tree::{Record, Stamp, Tag};
use crate::host::files;
use crate::host::paths::{from_bytes, identity};

/// A second change within one tick of a file system's clock leaves the time as it is.
const FINE_TICK: Duration = Duration::from_millis(20);
const COARSE_TICK: Duration = Duration::from_millis(2100);

/// A stamp, and whether any later change is sure to alter it.
pub struct Reading {
    pub stamp: Stamp,
    pub is_settled: bool,
}

/// `rules` is the fingerprint of rules that no `records` stand for. `since` is from before
/// the folder and its dependencies were read.
pub fn read<'a>(
    folder: &Metadata,
    records: impl Iterator<Item = Record<'a>>,
    rules: u64,
    since: SystemTime,
) -> Reading {
    let (mut hasher, mut is_settled) = (DefaultHasher::new(), true);
    rules.hash(&mut hasher);
    let mut add = |metadata: Option<&Metadata>| {
        let changed = metadata.and_then(changed_at);
        let modified = metadata.and_then(|metadata| metadata.modified().ok());
        (changed, modified, metadata.map(Metadata::len)).hash(&mut hasher);
        is_settled &= metadata.is_none() || changed.is_some_and(|time| is_past_tick(time, since));
    };
    add(Some(folder));
    let mut is_known = true;
    for record in records {
        match record.tag {
            Tag::Dependency => match files::metadata(&from_bytes(record.name)) {
                Ok(metadata) => add(metadata.as_ref()),
                Err(_) => is_known = false,
            },
            // Its cause is not stored, and may pass.
            Tag::Fault => is_known = false,
            _ => break,
        }
    }
    let inode = identity(folder).map_or(0, |(_, inode)| inode as u32);
    Reading { stamp: Stamp { inode, times: hasher.finish() }, is_settled: is_settled && is_known }
}

/// Programs such as tar and rsync set a folder's modification time back, but cannot set this.
#[cfg(unix)]
fn changed_at(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let (seconds, nanoseconds) = (metadata.ctime().try_into(), metadata.ctime_nsec().try_into());
    UNIX_EPOCH.checked_add(Duration::new(seconds.ok()?, nanoseconds.ok()?))
}

#[cfg(not(unix))]
fn changed_at(metadata: &Metadata) -> Option<SystemTime> {
    // FAT and exFAT leave a folder's time as it is, and are known by their steps of 10 ms or more.
    let is_fine = |since: Duration| !since.subsec_nanos().is_multiple_of(10_000_000);
    metadata.modified().ok().filter(|time| time.duration_since(UNIX_EPOCH).is_ok_and(is_fine))
}

fn is_past_tick(time: SystemTime, since: SystemTime) -> bool {
    // Some file systems, such as those of object stores, keep no times for folders.
    let Some(since_epoch) = time.duration_since(UNIX_EPOCH).ok().filter(|it| it.as_secs() > 0)
    else {
        return false;
    };
    let tick = if since_epoch.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
    // A file server's clock may be ahead of ours.
    time + tick < since || time > SystemTime::now() + tick
}
