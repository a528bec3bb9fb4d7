//! Finds the views in which a newly overmounted file still shows.
//!
//! A folder that is held open keeps its mounts after they have been unmounted, hidden under others
//! or left by an ended namespace. No overmount can be added there, so its holder is ended.

use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{fs, io};

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::fs::{FsWord, fstat, fstatfs};

use super::processes::{Folder, Process};
use super::view::{self, View};
use crate::sandbox::plan::{Restriction, Target};

/// Whether an entry is the real file, with less than the overmount that it needs.
pub fn is_exposed(seen: impl AsFd, target: &Target) -> bool {
    let real = &target.metadata;
    // An overlay shows a file on a device of its own.
    let is_on_overlay = || {
        fstatfs(&seen).is_ok_and(|system| system.f_type == libc::OVERLAYFS_SUPER_MAGIC as FsWord)
    };
    let is_real = fstat(&seen).is_ok_and(|stat| {
        stat.st_ino == real.ino()
            && (stat.st_dev == real.dev() || stat.st_mode == real.mode() && is_on_overlay())
    });
    is_real && (needs_placeholder(target) || !view::is_read_only(seen).unwrap_or(false))
}

/// A target's overmount, unless the file has been replaced again. Its successor may have the same
/// inode.
pub fn overmount_of(view: &View, target: &Target) -> Option<OwnedFd> {
    let seen = view.open(&target.path).ok()??;
    let is_enough =
        !needs_placeholder(target) || fstat(&seen).ok()?.st_dev != target.metadata.dev();
    (is_enough && view::is_read_only(&seen).ok()?).then_some(seen)
}

fn needs_placeholder(target: &Target) -> bool {
    target.restriction > Restriction::ReadOnly && target.metadata.is_file()
}

/// Ends each process that can reach an exposed target.
pub fn end_holders(view: &View, targets: &[Target]) -> io::Result<()> {
    let ways = ways_to(targets);
    let mut harmless = FxHashSet::default();
    for process in Process::all(view)? {
        if process
            .folders()
            .any(|folder| leads_to_exposed(folder, view, targets, &ways, &mut harmless))
        {
            process.end();
        }
    }
    Ok(())
}

/// A file's device and inode.
type Identity = (u64, u64);
/// The paths to the targets, from each folder above one.
type Ways<'a> = FxHashMap<Identity, Vec<(&'a Path, &'a Target)>>;

fn ways_to(targets: &[Target]) -> Ways<'_> {
    let (mut ways, mut identities) = (Ways::default(), FxHashMap::default());
    for target in targets {
        for folder in target.path.ancestors().skip(1) {
            let identify = || fs::metadata(folder).ok().map(|real| (real.dev(), real.ino()));
            if let Some(identity) = *identities.entry(folder).or_insert_with(identify)
                && let Ok(rest) = target.path.strip_prefix(folder)
            {
                ways.entry(identity).or_default().push((rest, target));
            }
        }
    }
    ways
}

/// Tries the ways from a folder and from each above it. `harmless` has those that were tried
/// before.
fn leads_to_exposed(
    held: Folder,
    view: &View,
    targets: &[Target],
    ways: &Ways,
    harmless: &mut FxHashSet<(u64, Identity)>,
) -> bool {
    let (mut next, mut tried) = (Some(held), Vec::new());
    while let Some(folder) = next.filter(|folder| !harmless.contains(&folder.place)) {
        let exposes = |path, target| {
            view::open_below(&folder, path)
                .ok()
                .flatten()
                .is_some_and(|seen| is_exposed(seen, target))
                && overmount_of(view, target).is_some()
        };
        next = folder.parent();
        let mut ways = ways.get(&folder.place.1).into_iter().flatten();
        // The topmost may be the root of a sandbox that kept the project's path.
        if ways.any(|(rest, target)| exposes(rest, target))
            || next.is_none() && targets.iter().any(|target| exposes(&target.path, target))
        {
            return true;
        }
        tried.push(folder.place);
    }
    harmless.extend(tried);
    false
}
