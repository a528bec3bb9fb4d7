//! The self-test: a made-up secret, overmounted like the real ones and tried with the command's
//! powers.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::mount::UnmountFlags;

use super::overmounts::Overmounts;
use super::view;
use crate::sandbox::error::{Error, Result};
use crate::sandbox::plan::{Plan, Restriction, Role, Target};

const FILES: [(&str, Option<Restriction>); 3] = [
    ("secret", Some(Restriction::Unreadable)),
    ("fixed", Some(Restriction::ReadOnly)),
    ("plain", None),
];

pub struct SelfTest {
    folder: File,
    /// One of the user's own unreadable files.
    sample: Option<PathBuf>,
}

impl SelfTest {
    pub fn prepare(overmounts: &mut Overmounts, plan: &Plan) -> io::Result<Self> {
        let folder = overmounts.placeholders.scratch_folder()?;
        for (name, restriction) in FILES {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::CLOEXEC;
            let mut file = File::from(rustix::fs::openat(&folder, name, flags, Mode::empty())?);
            file.write_all(b"made-up")?;
            rustix::fs::fchmod(&file, Mode::RUSR | Mode::WUSR)?;
            let Some(restriction) = restriction else { continue };
            let (path, metadata) = (PathBuf::new(), file.metadata()?);
            let target =
                Target { name: path.clone(), path, metadata, restriction, role: Role::Plain };
            overmounts.mount_over(
                view::open_below(&folder, Path::new(name))?.ok_or(Errno::NOENT)?,
                &target,
                false,
            )?;
        }
        let is_secret = |target: &&Target| {
            target.restriction == Restriction::Unreadable
                && target.role == Role::Plain
                && target.metadata.is_file()
        };
        Ok(Self {
            folder,
            sample: plan.targets.iter().find(is_secret).map(|target| target.path.clone()),
        })
    }

    /// Run by the process that is about to become the command.
    pub fn check(&self) -> Result<()> {
        let path = |name| format!("/proc/self/fd/{}/{name}", self.folder.as_raw_fd());
        let may_read = |name| fs::read(path(name)).is_ok();
        let may_write = |name| File::options().append(true).open(path(name)).is_ok();
        let faults = [
            (
                !may_read("plain") || !may_write("plain") || !may_read("fixed"),
                "an allowed file was refused",
            ),
            (
                rustix::mount::unmount(path("secret"), UnmountFlags::DETACH).is_ok(),
                "an overmount could be removed",
            ),
            (may_read("secret") || may_write("secret"), "a made-up secret could be opened"),
            (may_write("fixed"), "a read-only file could be changed"),
            (
                self.sample.as_ref().is_some_and(|file| File::open(file).is_ok()),
                "a protected file could be opened",
            ),
        ];
        match faults.into_iter().find(|(is_found, _)| *is_found) {
            Some((_, fault)) => Err(Error::SelfTest(fault.to_owned())),
            None => Ok(()),
        }
    }
}
