//! Carries new covers into mount namespaces that were made inside the sandbox and cut off from it.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::fs::{Mode, OFlags, ResolveFlags};
use rustix::io::Errno;

use super::exposure::{self, is_exposed};
use super::freeze::Freeze;
use super::mount_table::MountTable;
use super::processes::Process;
use super::view::{self, View};
use crate::sandbox::plan::Target;

/// The targets that have just been covered in the sandbox's own namespace.
pub struct Arrivals<'a> {
    pub view: &'a View,
    /// The mounts outside the sandbox.
    pub mounts: &'a MountTable,
    pub targets: &'a [Target],
}

impl Arrivals<'_> {
    /// Covers them in every nested namespace, freezes those, and ends each process that holds a
    /// view which no mount can reach.
    pub fn spread(&self, freeze: &mut Freeze) -> io::Result<()> {
        let mut pending = freeze.inodes();
        let mut in_use = FxHashSet::default();
        let own = self.view.namespace().metadata()?.ino();
        let mut meet = |namespace: File, freeze: &mut Freeze, pending: &mut Vec<u64>| -> io::Result<()> {
            let inode = namespace.metadata()?.ino();
            if inode != own && in_use.insert(inode) {
                pending.push(freeze.add(namespace)?);
            }
            Ok(())
        };
        for process in Process::all(self.view)? {
            for namespace in process.own_namespaces().chain(process.held_namespaces()) {
                meet(namespace, freeze, &mut pending)?;
            }
        }

        let mut tables = FxHashMap::default();
        while let Some(inode) = pending.pop() {
            if tables.contains_key(&inode) {
                continue;
            }
            let (root, table) = self.cover_in(freeze.namespace(inode))?;
            for namespace in table.mounted_namespaces().filter_map(|place| reopened(&root, place)) {
                meet(namespace, freeze, &mut pending)?;
            }
            tables.insert(inode, table);
        }

        let held = exposure::end_holders(self.view, self.targets)?;
        for (inode, table) in tables {
            if !in_use.contains(&inode) && !table.ids().any(|id| held.contains(&id)) {
                freeze.release(inode);
            }
        }
        Ok(())
    }

    /// Returns the namespace's root and its mounts.
    fn cover_in(&self, namespace: &File) -> io::Result<(File, MountTable)> {
        let (root, table) = self.view.look_into(namespace)?;
        let cover = |place: &Path, target: &Target| {
            let theirs = view::open_below(&root, place)?.filter(|theirs| is_exposed(theirs, target));
            let Some(theirs) = theirs else { return Ok(()) };
            let Some(ours) = exposure::cover_of(self.view, target) else { return Ok(()) };
            let attached = match view::copy(ours, "") {
                Ok(copy) => self.view.visit(namespace, || view::attach(copy, theirs))?,
                Err(error) => Err(error),
            };
            // The file, or the mount that it was on, has gone meanwhile.
            let has_gone =
                |error: &io::Error| matches!(Errno::from_io_error(error), Some(Errno::NOENT | Errno::INVAL));
            attached.or_else(|error| if has_gone(&error) { Ok(()) } else { Err(error) })
        };
        // Reading the table can take long, and most sandboxes keep every path as it is.
        self.targets.iter().try_for_each(|target| cover(&target.path, target))?;
        let table = MountTable::read(table)?;
        for target in self.targets {
            let places = table.views_of(&target.path, self.mounts).into_iter();
            places.chain(table.overlaid(&target.path)).try_for_each(|place| cover(&place, target))?;
        }
        Ok((root, table))
    }
}

fn reopened(root: &File, path: &Path) -> Option<File> {
    let flags = OFlags::CLOEXEC | OFlags::NONBLOCK;
    rustix::fs::openat2(root, path, flags, Mode::empty(), ResolveFlags::IN_ROOT).ok().map(File::from)
}
