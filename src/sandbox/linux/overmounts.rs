//! Applies a plan as mounts. What the command already sees decides what is left to do, so applying
//! a plan again is harmless, and no overmount is ever removed.

use std::fs;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use rustix::fs::fstat;
use rustix::mount::MountAttrFlags;

use super::agent_settings::AgentSettings;
use super::appearance::Appearance;
use super::channel::Channel;
use super::locking::Staging;
use super::mount_table::MountTable;
use super::nested::Arrivals;
use super::new_folders::NewFolders;
use super::placeholders::Placeholders;
use super::removals::Disposable;
use super::repositories::Repositories;
use super::twins::Twins;
use super::view::{self, View};
use super::work_trees::History;
use crate::sandbox::error::{Attempt, Error, Result};
use crate::sandbox::plan::{Plan, Restriction, Role, Target};

pub struct Overmounts {
    pub view: View,
    pub placeholders: Placeholders,
    pub repositories: Repositories,
    pub disposable: Disposable,
    pub new_folders: NewFolders,
    pub settings: AgentSettings,
    pub history: History,
    /// Takes orders.
    pub outside: Channel,
    pub twins: Twins,
    /// Those outside the sandbox.
    mounts: MountTable,
    /// Overmounted here, and not yet in nested namespaces.
    arrivals: Vec<Target>,
    staging: Staging,
    pinned: FxHashSet<(u64, u64)>,
    /// Whether the command has started.
    pub is_live: bool,
}

impl Overmounts {
    pub fn create(spare_group: Option<u32>, outside: Channel) -> io::Result<Self> {
        let mounts = MountTable::own()?;
        let view = View::create()?;
        let placeholders = Placeholders::create(&view, spare_group)?;
        let (repositories, disposable, new_folders, arrivals, staging, pinned) = Default::default();
        let (settings, history, twins) = Default::default();
        Ok(Self {
            settings,
            history,
            outside,
            twins,
            view,
            placeholders,
            repositories,
            disposable,
            new_folders,
            mounts,
            arrivals,
            staging,
            pinned,
            is_live: false,
        })
    }

    pub fn apply(&mut self, plan: &Plan) -> Result<()> {
        // A pin copies the mounts below its folder, so it is cheapest before there are any.
        for folder in plan.pinned.iter().collect::<FxHashSet<_>>() {
            self.pin(folder).or_else(unless_removed).map_err(failure_at(folder))?;
        }

        for target in &plan.targets {
            // One mount for a whole folder shows nothing that arrives in it until we say so. It
            // would not reach a process that is already in the folder, though.
            let is_whole = target.role == Role::Closed
                || target.metadata.is_dir()
                    && !self.is_live
                    && !plan.has_exception_in(&target.path);
            self.history.note(target);
            self.settings.note(target);
            for path in [target.path.clone()]
                .into_iter()
                .chain(self.mounts.views_of(&target.path, &self.mounts))
            {
                let outcome = self.overmount(&path, target, is_whole);
                if outcome.or_else(unless_removed).map_err(failure_at(&path))? && self.is_live {
                    self.arrivals.push(target.clone());
                }
            }
        }
        self.staging.finish().to("lock its new overmounts")
    }

    /// Extends the overmounts that are new since the last call to nested namespaces.
    pub fn spread(&mut self) -> Result<()> {
        let targets = &std::mem::take(&mut self.arrivals);
        if targets.is_empty() {
            return Ok(());
        }
        let arrivals = Arrivals {
            view: &self.view,
            placeholders: &self.placeholders,
            mounts: &self.mounts,
            targets,
        };
        arrivals.spread().to("protect files in a nested sandbox")
    }

    /// Says whether it took a new mount.
    fn overmount(&mut self, path: &Path, target: &Target, is_whole: bool) -> io::Result<bool> {
        let seen = self.view.open(path)?;
        let seen = seen.map(|seen| fstat(&seen).map(|stat| (seen, stat))).transpose()?;
        let placeholder = match &seen {
            Some((_, stat)) if (stat.st_dev, stat.st_ino) == target.identity() => None,
            Some((_, stat)) if let Some(name) = self.placeholders.name_of(stat) => {
                Some(name.to_owned())
            }
            _ => match self.name_in_folder_placeholder(path)? {
                // It has been replaced since the survey, and that is reported next.
                None => return Ok(false),
                name => name,
            },
        };
        match (placeholder, seen) {
            (Some(name), _) => self.imitate(&name, target).map(|()| false),
            (None, Some((seen, _))) => self.mount_over(seen, target, is_whole),
            (None, None) => Ok(false),
        }
    }

    pub fn mount_over(
        &mut self,
        seen: OwnedFd,
        target: &Target,
        is_whole: bool,
    ) -> io::Result<bool> {
        let kind = target.metadata.file_type();
        if kind.is_symlink() && target.role == Role::Disposable {
            return Ok(false);
        }
        let mount = if target.restriction > Restriction::ReadOnly
            && !kind.is_symlink()
            && (is_whole || !kind.is_dir())
        {
            let name = self.placeholders.new_name();
            self.imitate(&name, target)?;
            let mount = self.placeholders.mount_of(&name)?;
            if target.role == Role::Disposable {
                self.disposable.add(&target.path, &fstat(&mount)?);
            }
            mount
        } else if view::is_read_only(&seen)? || self.is_live && self.new_folders.put_off(target) {
            return Ok(false);
        } else {
            let copy = view::copy(&seen, "")?;
            view::restrict(&copy, MountAttrFlags::MOUNT_ATTR_RDONLY, kind.is_dir())?;
            copy
        };
        if self.is_live {
            self.staging.attach(&self.placeholders, mount, view::copy(seen, "")?)?;
        } else {
            view::attach(mount, seen)?;
        }
        Ok(true)
    }

    fn imitate(&mut self, name: &Path, target: &Target) -> io::Result<()> {
        let (mut recorded, mut twin) = (None, None);
        if target.metadata.is_file() {
            recorded = self.repositories.recorded(&target.path);
            twin = self.twins.make(name, target, &self.outside);
            let may_be_secret = twin.as_ref().is_none_or(|twin| twin.hides_a_secret);
            self.history.note_contents(target, may_be_secret, recorded);
        }
        let appearance = Appearance::of(target, recorded, twin.map(|twin| twin.text));
        self.placeholders.imitate(name, target, &appearance)?;
        if target.role == Role::Closed { self.imitate_tracked(name, target) } else { Ok(()) }
    }

    /// Git would record a file as removed if it had no placeholder.
    fn imitate_tracked(&mut self, name: &Path, folder: &Target) -> io::Result<()> {
        let mut opened = PathBuf::new();
        for path in self.repositories.tracked_in(&folder.path) {
            let (Ok(metadata), Ok(below)) =
                (fs::symlink_metadata(&path), path.strip_prefix(&folder.path))
            else {
                continue;
            };
            let inner = name.join(below);
            if inner.parent() != Some(&opened) {
                self.placeholders.open_way_to(&inner, name)?;
                opened = inner.with_file_name("");
            }
            let target =
                Target { name: path.clone(), path, metadata, role: Role::Plain, ..*folder };
            self.imitate(&inner, &target)?;
        }
        Ok(())
    }

    /// Whether the command does not get the real entry at a path that has no links.
    pub fn hides(&self, path: &Path) -> bool {
        match self.view.open(path).map(|seen| seen.map(fstat)) {
            Ok(Some(Ok(seen))) => self.placeholders.name_of(&seen).is_some(),
            _ => true,
        }
    }

    /// Whether the command finds something at a path that it could change.
    pub fn shows_unprotected(&self, path: &Path) -> bool {
        match self.view.open(path) {
            Ok(Some(seen)) => !view::is_read_only(seen).unwrap_or(false),
            Ok(None) => false,
            Err(_) => true,
        }
    }

    pub fn shared_folders(&self) -> Vec<PathBuf> {
        self.mounts.shared_folders()
    }

    /// The name among the placeholders for an entry of a folder that is overmounted as a whole.
    fn name_in_folder_placeholder(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(None) };
        let Some(folder) = self.view.open(folder)? else { return Ok(None) };
        Ok(self.placeholders.name_of(&fstat(folder)?).map(|folder| folder.join(name)))
    }

    /// Takes an entry that is gone out of its folder's placeholder.
    pub fn forget(&self, name: &Path) -> io::Result<()> {
        let folder = name.parent().and_then(|folder| fs::canonicalize(folder).ok());
        let (Some(folder), Some(name)) = (folder, name.file_name()) else { return Ok(()) };
        match self.name_in_folder_placeholder(&folder.join(name))? {
            Some(placeholder) => self.placeholders.remove(&placeholder),
            None => Ok(()),
        }
    }

    fn pin(&mut self, folder: &Path) -> io::Result<()> {
        let Some(seen) = self.view.open(folder)? else { return Ok(()) };
        let stat = fstat(&seen)?;
        if view::is_read_only(&seen)? || !self.pinned.insert((stat.st_dev, stat.st_ino)) {
            return Ok(());
        }
        if folder.is_symlink() {
            view::attach(view::copy(&seen, "")?, seen)
        } else {
            self.placeholders.pin(seen)
        }
    }

    pub fn descriptors(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.view
            .descriptors()
            .into_iter()
            .chain(self.placeholders.descriptors())
            .chain([self.outside.as_fd()])
    }
}

/// What has been removed needs no overmount.
fn unless_removed<T: Default>(error: io::Error) -> io::Result<T> {
    if error.kind() == io::ErrorKind::NotFound { Ok(T::default()) } else { Err(error) }
}

fn failure_at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| match cause.kind() {
        io::ErrorKind::StorageFull => Error::Unavailable {
            cause: "there are more protected files than the system allows mounts".to_owned(),
            cure: "Protect their folder in place of each file, or raise the sysctl fs.mount-max.",
        },
        _ => Error::System { action: format!("protect {}", path.display()), cause },
    }
}
