//! The sandbox's mount namespace, as those who build it use it.
//!
//! They are in the namespace, so that they can mount there, but their root folder is the one
//! outside. A path therefore names the real file, and [`View::open`] what the command sees.
//!
//! `unlink` and `rename` give `EBUSY` only for a mount point of the caller's own namespace. So the
//! command's root is a recursive bind mount on top of the first one, and each overmount propagates
//! to both. A nested namespace inherits the lower one and can neither reach nor drop it.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::fs::{AtFlags, Mode, OFlags, ResolveFlags, StatVfsMountFlags, StatxFlags};
use rustix::io::Errno;
use rustix::mount::{
    FsMountFlags, FsOpenFlags, MountAttrFlags, MountPropagationFlags as Propagation,
    MoveMountFlags, OpenTreeFlags,
};
use rustix::thread::UnshareFlags;

use super::sys;

const LOOKUP_ATTEMPTS: usize = 16;

pub struct View {
    inside: File,
    beneath: File,
    outside: File,
    namespace: File,
    /// A namespace that has none of our mounts.
    bare_namespace: File,
    /// Keeps the outside's mounts in being, should we have been its last process.
    outer_namespace: File,
}

impl View {
    pub fn create() -> io::Result<Self> {
        let (outside, outer_namespace) = (File::open("/")?, File::open("/proc/self/ns/mnt")?);
        sys::unshare(UnshareFlags::NEWNS)?;
        let bare_namespace = File::open("/proc/self/ns/mnt")?;
        sys::unshare(UnshareFlags::NEWNS)?;
        // Mounts arrive from outside, never leave, and pass on to sandboxes nested in this one.
        for propagation in [Propagation::DOWNSTREAM, Propagation::SHARED] {
            rustix::mount::mount_change("/", propagation | Propagation::REC)?;
        }
        let (beneath, namespace) = (File::open("/")?, File::open("/proc/self/ns/mnt")?);
        rustix::mount::mount_bind_recursive("/", "/")?;
        // `setns` moves the caller to the namespace's topmost root.
        rustix::thread::move_into_link_name_space(namespace.as_fd(), None)?;
        let inside = File::open("/")?;
        change_root(&outside)?;
        Ok(Self { inside, beneath, outside, namespace, bare_namespace, outer_namespace })
    }

    /// Gives up the real files, for a process that is to start the command.
    pub fn step_inside(&self) -> io::Result<()> {
        change_root(&self.inside)
    }

    /// What the command finds at a real path.
    pub fn open(&self, path: &Path) -> io::Result<Option<OwnedFd>> {
        open_below(&self.inside, path)
    }

    /// A mount point that nothing inside can reach, although nested namespaces inherit it.
    pub fn hidden_mount_point(&self) -> io::Result<OwnedFd> {
        let mount_point = open_below(&self.beneath, Path::new("/proc"))?.ok_or(Errno::NOENT)?;
        make_private(&mount_point)?;
        Ok(mount_point)
    }

    /// The root and the `mountinfo` file of another mount namespace.
    pub fn look_into(&self, namespace: impl AsFd) -> io::Result<(File, File)> {
        self.visit(namespace, || {
            let table = rustix::fs::openat(
                &self.outside,
                "proc/self/mountinfo",
                OFlags::CLOEXEC,
                Mode::empty(),
            )?;
            Ok((File::open("/")?, table.into()))
        })?
    }

    /// Runs `work` as a member of another mount namespace.
    pub fn visit<T>(&self, namespace: impl AsFd, work: impl FnOnce() -> T) -> io::Result<T> {
        // `setns` fails while another thread shares our root folder, as even a joined one may.
        sys::unshare(UnshareFlags::FS)?;
        rustix::thread::move_into_link_name_space(namespace.as_fd(), None)?;
        let outcome = work();
        rustix::thread::move_into_link_name_space(self.namespace.as_fd(), None)?;
        change_root(&self.outside)?;
        Ok(outcome)
    }

    /// Runs `work` where no overmounted file is a mount point.
    pub fn without_overmounts<T>(&self, work: impl FnOnce() -> T) -> io::Result<T> {
        self.visit(&self.bare_namespace, work)
    }

    pub fn namespace(&self) -> &File {
        &self.namespace
    }

    pub fn descriptors(&self) -> [BorrowedFd<'_>; 5] {
        [&self.inside, &self.outside, &self.namespace, &self.bare_namespace, &self.outer_namespace]
            .map(AsFd::as_fd)
    }
}

fn change_root(root: &File) -> io::Result<()> {
    rustix::process::fchdir(root)?;
    Ok(rustix::process::chroot(".")?)
}

/// A handle on the entry itself, or `None` if it is gone. No link is followed, so the command
/// cannot steer a mount elsewhere.
pub fn open_below(root: impl AsFd, path: &Path) -> io::Result<Option<OwnedFd>> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let resolve = ResolveFlags::IN_ROOT | ResolveFlags::NO_SYMLINKS;
    let attempts =
        std::iter::repeat_with(|| rustix::fs::openat2(&root, path, flags, Mode::empty(), resolve));
    // `openat2` gives `EXDEV` if a mount on the way goes during the lookup, as on a save by rename.
    match attempts
        .take(LOOKUP_ATTEMPTS)
        .find(|opened| !matches!(opened, Err(Errno::XDEV)))
        .unwrap_or(Err(Errno::XDEV))
    {
        Ok(entry) => Ok(Some(entry)),
        Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP | Errno::ACCESS) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// A detached copy of the mounts at `path` in `folder`, or at `folder` itself if `path` is empty.
pub fn copy(folder: impl AsFd, path: impl AsRef<Path>) -> io::Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_EMPTY_PATH
        | OpenTreeFlags::AT_RECURSIVE
        | OpenTreeFlags::AT_SYMLINK_NOFOLLOW;
    Ok(rustix::mount::open_tree(folder, path.as_ref(), flags)?)
}

/// Restricts a mount. Unless it `stays_shared`, later mounts pass neither to it nor from it.
pub fn restrict(mount: impl AsFd, limits: MountAttrFlags, stays_shared: bool) -> io::Result<()> {
    let propagation = if stays_shared { 0 } else { Propagation::PRIVATE.bits() };
    sys::set_mount_attributes(mount, limits.bits().into(), propagation.into())
}

/// From now on no mount passes to or from this one, or those below it.
pub fn make_private(mount: impl AsFd) -> io::Result<()> {
    restrict(mount, MountAttrFlags::empty(), false)
}

pub fn attach(mount: impl AsFd, mount_point: impl AsFd) -> io::Result<()> {
    let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_EMPTY_PATH;
    Ok(rustix::mount::move_mount(mount, "", mount_point, "", flags)?)
}

pub fn is_read_only(entry: impl AsFd) -> io::Result<bool> {
    Ok(rustix::fs::fstatvfs(entry)?.f_flag.contains(StatVfsMountFlags::RDONLY))
}

pub fn mount_id(entry: impl AsFd) -> io::Result<u64> {
    Ok(rustix::fs::statx(entry, "", AtFlags::EMPTY_PATH, StatxFlags::MNT_ID)?.stx_mnt_id)
}

/// A detached file system in memory, with `label` as its source in the mount table.
pub fn new_tmpfs(label: &str, limits: MountAttrFlags) -> io::Result<OwnedFd> {
    let context = rustix::mount::fsopen("tmpfs", FsOpenFlags::FSOPEN_CLOEXEC)?;
    rustix::mount::fsconfig_set_string(&context, "source", label)?;
    rustix::mount::fsconfig_set_string(&context, "mode", "755")?;
    rustix::mount::fsconfig_create(&context)?;
    let limits = limits | MountAttrFlags::MOUNT_ATTR_NOSUID | MountAttrFlags::MOUNT_ATTR_NODEV;
    Ok(rustix::mount::fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, limits)?)
}
