//! What commands inside the sandbox ask of the process outside.

use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;

use rustix::fs::{Mode, OFlags, StatVfsMountFlags};
use serde::de::DeserializeOwned;

use super::channel::Channel;
use super::messages::{Errand, FileChange, Reply};
use super::mount_table::MountTable;
use super::run_folder::{RunFolder, SERVICE_SOCKET};
use super::{edit_call, placeholders};
use crate::host::paths::resolve;
use crate::secrets::edit::{Author, Edit};

/// Changes the real file beneath a twin, and says whether it has changed. None if it is no twin.
pub fn set(file: &Path, edit: &Edit) -> io::Result<Option<bool>> {
    if !is_placeholder(file)? {
        return Ok(None);
    }
    if edit.author == Author::User {
        return Err(io::Error::other("a real value must be typed outside the sandbox"));
    }
    let twin = rustix::fs::open(file, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
    let reply = exchange(&Errand::Change(FileChange::Edit(edit.clone())), &[twin.as_fd()]);
    let reply = reply.or_else(|error| {
        edit_call::make(&file.canonicalize()?, edit).map_err(|_| unreachable(&error))
    })?;
    reply.map(Some).map_err(io::Error::other)
}

/// Has `peek` run outside, and returns its status. None if this process is to read the file itself.
pub fn peek(file: &Path, json: bool) -> io::Result<Option<u8>> {
    if !is_placeholder(file)? {
        return Ok(None);
    }
    let folder = std::env::current_dir()?.into();
    match with_streams(&Errand::Peek { folder, file: file.into(), json }) {
        // An agent's own sandbox may refuse the socket, and a twin has the same outline.
        Err(_) if std::fs::File::open(file).is_ok() => Ok(None),
        status => status.map(Some),
    }
}

pub fn with_streams(errand: &Errand) -> io::Result<u8> {
    use rustix::stdio::{stderr, stdin, stdout};
    ask(errand, &[stdin(), stdout(), stderr()])
}

pub fn ask<T: DeserializeOwned>(errand: &Errand, descriptors: &[BorrowedFd]) -> io::Result<T> {
    let reply: Reply<T> = exchange(errand, descriptors).map_err(|error| unreachable(&error))?;
    reply.map_err(io::Error::other)
}

fn exchange<T: DeserializeOwned>(errand: &Errand, descriptors: &[BorrowedFd]) -> io::Result<T> {
    let folder = RunFolder::find()?.ok_or(ErrorKind::NotFound)?;
    Channel::from(UnixStream::connect(folder.join(SERVICE_SOCKET))?).ask(errand, descriptors)
}

fn unreachable(cause: &io::Error) -> io::Error {
    io::Error::other(format!(
        "readignore's process outside the sandbox cannot be reached ({cause}). If the agent has a \
         sandbox of its own, run this command outside that one"
    ))
}

fn is_placeholder(file: &Path) -> io::Result<bool> {
    // An ordinary file is told at once, and the caller reports one that is missing.
    let mount = file.ancestors().find_map(|path| rustix::fs::statvfs(path).ok());
    if !mount.is_some_and(|mount| mount.f_flag.contains(StatVfsMountFlags::RDONLY)) {
        return Ok(false);
    }
    let cwd = std::env::current_dir()?;
    let file = resolve(&cwd.join(file), &cwd, true).path;
    let table = MountTable::own()?;
    Ok(table.mounts_of(placeholders::SOURCE).any(|mount_point| file.starts_with(mount_point)))
}
