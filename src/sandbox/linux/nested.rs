//! Carries new overmounts into mount namespaces that were made inside the sandbox and cut off from
//! it.

use std::collections::hash_map::Entry;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::fs::{Mode, OFlags, ResolveFlags};
use rustix::mount::MountPropagationFlags as Propagation;

use super::exposure::{self, is_exposed};
use super::locking::Staging;
use super::mount_table::MountTable;
use super::placeholders::Placeholders;
use super::processes::Process;
use super::sys;
use super::view::{self, View};
use crate::sandbox::plan::Target;

/// The targets that have just been overmounted in the sandbox's own namespace.
pub struct Arrivals<'a> {
    pub view: &'a View,
    pub placeholders: &'a Placeholders,
    /// The mounts outside the sandbox.
    pub mounts: &'a MountTable,
    pub targets: &'a [Target],
}

impl<'a> Arrivals<'a> {
    /// Overmounts them in every nested namespace, and ends each process that holds a view which no
    /// mount can reach.
    pub fn spread(&self) -> io::Result<()> {
        let mut known = FxHashSet::from_iter([self.view.namespace().metadata()?.ino()]);
        let mut leaving = FxHashSet::default();
        for process in Process::all(self.view)? {
            let mut pending: Vec<_> = process.namespaces(&known).collect();
            while let Some(namespace) = pending.pop() {
                if known.insert(namespace.metadata()?.ino()) {
                    pending.extend(self.overmount_in(&namespace, &mut leaving)?);
                }
            }
        }
        let staying = self.targets.iter().filter(|target| !leaving.contains(target.path.as_path()));
        exposure::end_holders(self.view, &staying.cloned().collect::<Vec<_>>())
    }

    /// Returns the namespaces that are mounted in this one.
    fn overmount_in(
        &self,
        namespace: &File,
        leaving: &mut FxHashSet<&'a Path>,
    ) -> io::Result<Vec<File>> {
        let (root, table) = self.view.look_into(namespace)?;
        let (table, (staging, shared)) = (MountTable::read(table)?, Default::default());
        let mut nested = Nested { namespace, root, staging, shared };
        for target in self.targets {
            let mount_points =
                [target.path.clone()].into_iter().chain(table.views_of(&target.path, self.mounts));
            for mount_point in mount_points.chain(table.overlaid(&target.path)) {
                match self.overmount_at(&mut nested, &table, &mount_point, target) {
                    // It is being replaced, although its overmount here may show for a moment
                    // longer.
                    Err(error) if error.kind() == ErrorKind::NotFound => {
                        leaving.insert(&target.path);
                    }
                    // The mount that it was on has gone meanwhile, as when a sandbox changes its
                    // root.
                    Err(error)
                        if matches!(
                            error.kind(),
                            ErrorKind::InvalidInput | ErrorKind::CrossesDevices
                        ) => {}
                    protected => protected?,
                }
            }
        }
        nested.staging.finish()?;
        for mount in nested.shared.values() {
            // It fails only if the mount has gone meanwhile.
            let _ = self
                .view
                .visit(namespace, || sys::set_propagation(mount, Propagation::DOWNSTREAM))?;
        }
        Ok(table
            .mounted_namespaces()
            .filter_map(|mount_point| reopened(&nested.root, mount_point))
            .collect())
    }

    fn overmount_at(
        &self,
        nested: &mut Nested,
        table: &MountTable,
        mount_point: &Path,
        target: &Target,
    ) -> io::Result<()> {
        let theirs = view::open_below(&nested.root, mount_point)?
            .filter(|theirs| is_exposed(theirs, target));
        let Some(theirs) = theirs else { return Ok(()) };
        let Some(ours) = exposure::overmount_of(self.view, target) else { return Ok(()) };
        let (overmount, id) = (view::copy(ours, "")?, view::mount_id(&theirs)?);
        // As a peer of ours, it would carry their mounts and unmounts back to us.
        sys::set_mount_attributes(&overmount, 0, Propagation::DOWNSTREAM.bits().into())?;
        if let Entry::Vacant(unshared) = nested.shared.entry(id)
            && let Some(top) = table.unshared_mount_point(id)
            && let Some(mount) = view::open_below(&nested.root, top)?
        {
            self.view.visit(nested.namespace, || {
                sys::set_propagation(unshared.insert(mount), Propagation::SHARED)
            })??;
        }
        let peer = self.view.visit(nested.namespace, || view::copy(&theirs, ""))??;
        nested.staging.attach(self.placeholders, overmount, peer)
    }
}

struct Nested<'a> {
    namespace: &'a File,
    root: File,
    staging: Staging,
    /// Its mounts that are shared for the moment, so that they have peers through which to reach
    /// them.
    shared: FxHashMap<u64, OwnedFd>,
}

fn reopened(root: &File, path: &Path) -> Option<File> {
    let flags = OFlags::CLOEXEC | OFlags::NONBLOCK;
    rustix::fs::openat2(root, path, flags, Mode::empty(), ResolveFlags::IN_ROOT)
        .ok()
        .map(File::from)
}
