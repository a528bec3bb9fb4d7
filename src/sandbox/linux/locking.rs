//! Mounts covers so that namespaces which are nested already get them locked.
//!
//! An unlocked cover could be unmounted there, or left out of a copy of its folder. When a tree of
//! mounts passes to another user namespace, the kernel locks all but its base. So the cover is sent
//! on top of a blank, which is then unmounted from under it.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

use rustix::fs::{FileType, fstat};
use rustix::mount::UnmountFlags;

use super::store::Store;
use super::view;

/// Unmounting makes the kernel wait, so blanks are taken away together. Yet each peer that is kept
/// slows the next mount.
const MOST_PLACES: usize = 64;

/// The mount that holds the work in progress, and how many of its places are taken.
#[derive(Default)]
pub struct Bench(Option<(OwnedFd, usize)>);

impl Bench {
    /// `peer` is a detached copy of the entry, from which mounts pass to every place that is to be
    /// covered. The cover acts at once, and is locked by [`Self::finish`].
    pub fn attach(&mut self, store: &Store, cover: OwnedFd, peer: OwnedFd) -> io::Result<()> {
        if self.0.as_ref().is_some_and(|(_, taken)| *taken >= MOST_PLACES) {
            self.finish()?;
        }
        let (bench, taken) = match &mut self.0 {
            Some(bench) => bench,
            none => none.insert((store.mount_bench()?, 0)),
        };
        let is_folder = FileType::from_raw_mode(fstat(&peer)?.st_mode).is_dir();
        let mut place = || {
            *taken += 1;
            store.place_on_bench(&*bench, *taken, is_folder)
        };
        let (peer_place, stack_place) = (place()?, place()?);
        let blank = view::copy(&stack_place, "")?;
        let sent = view::attach(&peer, peer_place)
            .and_then(|()| view::attach(&blank, &stack_place))
            .and_then(|()| view::attach(&cover, &blank))
            .and_then(|()| view::attach(&blank, &peer));
        // Only the blank's own unmounting may pass to the other places.
        unless_gone(view::make_private(&blank))?;
        if is_folder {
            // The covers in a folder would be unmounted with its copy, so that cannot stay a peer.
            unless_gone(view::attach(&cover, &stack_place).and_then(|()| detach(&blank)))?;
            unless_gone(view::make_private(&peer))?;
        }
        sent
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.0.take().map_or(Ok(()), |(bench, _)| detach(&bench))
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
