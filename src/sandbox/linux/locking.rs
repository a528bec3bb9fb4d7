//! Mounts a cover so that namespaces which are nested already get it locked.
//!
//! An unlocked cover could be unmounted there, or left out of a copy of its folder. When a tree of
//! mounts passes to another user namespace, the kernel locks all but its base. So the cover is sent
//! on top of a blank, which is then unmounted from under it.

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;

use rustix::fs::{FileType, fstat};
use rustix::io::Errno;
use rustix::mount::{MountAttrFlags, UnmountFlags};

use super::store::Store;
use super::view;

/// The store's folder of places to work on. It has each of [`PLACES`] in each of [`KINDS`].
pub const BENCH: &str = "bench";
pub const KINDS: [&str; 2] = ["file", "folder"];
pub const PLACES: [&str; 3] = ["blank", "peer", "stack"];

/// `peer` is a detached copy of the entry, from which mounts pass to every place that is to be covered.
pub fn attach(store: &Store, cover: OwnedFd, peer: OwnedFd) -> io::Result<()> {
    let is_folder = FileType::from_raw_mode(fstat(&peer)?.st_mode).is_dir();
    let bench = store.mount_in_place(Path::new(BENCH))?;
    let [blank, peer_place, stack_place] = PLACES.map(|place| {
        view::open_below(&bench, &Path::new(KINDS[usize::from(is_folder)]).join(place))?
            .ok_or(io::Error::from(Errno::NOENT))
    });
    let send = || {
        let (blank, stack_place) = (view::copy(blank?, "")?, stack_place?);
        view::attach(&peer, peer_place?)?;
        view::attach(&blank, &stack_place)?;
        view::attach(&cover, &blank)?;
        view::attach(&blank, &peer)?;
        // From here on, only the blank's own unmounting passes to the other places.
        let withdrawn = view::restrict(&blank, MountAttrFlags::empty(), false)
            .and_then(|()| view::attach(&cover, &stack_place))
            .and_then(|()| detach(&blank));
        match withdrawn {
            // The file has been replaced again, and its mounts have gone with it.
            Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(()),
            withdrawn => withdrawn,
        }
    };
    let sent = send();
    view::restrict(&bench, MountAttrFlags::empty(), false)?;
    detach(&bench).and(sent)
}

fn detach(mount: &OwnedFd) -> io::Result<()> {
    Ok(rustix::mount::unmount(format!("/proc/self/fd/{}", mount.as_raw_fd()), UnmountFlags::DETACH)?)
}
