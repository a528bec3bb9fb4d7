//! Makes an overmount arrive as a locked mount in namespaces that are nested already.
//!
//! There `umount` could remove an unlocked mount, and `mount --bind` of its folder would leave it
//! out. When `move_mount` propagates a tree of mounts to another user namespace, the kernel sets
//! `MNT_LOCKED` on all but the tree's base. So the overmount travels on top of a temporary base
//! mount, and `umount2` then takes that base from under it.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use rustix::fs::{FileType, fstat};
use rustix::mount::UnmountFlags;

use super::placeholders::Placeholders;
use super::view;

/// Each `umount2` waits for an RCU grace period, so the bases are unmounted together. Yet each peer
/// that is kept slows the next `move_mount`.
const MOST_MOUNT_POINTS: usize = 64;

/// The mount that holds the work in progress, and how many of its mount points are taken.
#[derive(Default)]
pub struct Staging(Option<(OwnedFd, usize)>);

impl Staging {
    /// `peer` is a detached copy of the entry, from which mounts propagate to every view of it. The
    /// overmount acts at once, and is locked by [`Self::finish`].
    pub fn attach(
        &mut self,
        placeholders: &Placeholders,
        overmount: OwnedFd,
        peer: OwnedFd,
    ) -> io::Result<()> {
        if self.0.as_ref().is_some_and(|(_, taken)| *taken >= MOST_MOUNT_POINTS) {
            self.finish()?;
        }
        let (staging, taken) = match &mut self.0 {
            Some(staging) => staging,
            none => none.insert((placeholders.mount_staging()?, 0)),
        };
        let is_folder = FileType::from_raw_mode(fstat(&peer)?.st_mode).is_dir();
        let mut mount_point = || {
            *taken += 1;
            placeholders.staging_mount_point(&*staging, *taken, is_folder)
        };
        let (peer_point, stack_point) = (mount_point()?, mount_point()?);
        let base = view::copy(&stack_point, "")?;
        let sent = view::attach(&peer, peer_point)
            .and_then(|()| view::attach(&base, &stack_point))
            .and_then(|()| view::attach(&overmount, &base))
            .and_then(|()| view::attach(&base, &peer));
        // Only the unmounting of the base itself may propagate to the other views.
        unless_gone(view::make_private(&base))?;
        if is_folder {
            // The overmounts in a folder would be unmounted with its copy, so that cannot stay a
            // peer.
            unless_gone(view::attach(&overmount, &stack_point).and_then(|()| detach(&base)))?;
            unless_gone(view::make_private(&peer))?;
        }
        sent
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.0.take().map_or(Ok(()), |(staging, _)| detach(&staging))
    }
}

fn detach(mount: &OwnedFd) -> io::Result<()> {
    Ok(rustix::mount::unmount(
        format!("/proc/self/fd/{}", mount.as_raw_fd()),
        UnmountFlags::DETACH,
    )?)
}

/// If the entry has been replaced again, its mounts have gone with it.
fn unless_gone(outcome: io::Result<()>) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, NotFound};
    outcome.or_else(|error| {
        if matches!(error.kind(), InvalidInput | NotFound) { Ok(()) } else { Err(error) }
    })
}
