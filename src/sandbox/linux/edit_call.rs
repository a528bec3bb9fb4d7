//! `set` from inside an agent's own sandbox, which refuses sockets.
//!
//! The request travels as a `rename` onto the twin, which the seccomp filter reports. Its source is
//! no file, but the number of a memfd that holds the edit and takes the reply.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::path::Path;

use rustix::fs::MemfdFlags;

use super::calls::Call;
use super::messages::Reply;
use super::view;
use crate::secrets::edit::Edit;

const PREFIX: &str = "/dev/null/readignore-edit-";
const LONGEST_EDIT: u64 = 8 << 20;

pub fn make(twin: &Path, edit: &Edit) -> io::Result<Reply<bool>> {
    let mut message = File::from(rustix::fs::memfd_create("edit", MemfdFlags::CLOEXEC)?);
    message.write_all(&serde_json::to_vec(edit)?)?;
    rustix::fs::rename(format!("{PREFIX}{}", message.as_raw_fd()), twin)?;
    message.rewind()?;
    Ok(serde_json::from_str(&io::read_to_string(message)?)?)
}

/// Such a call, as the watcher gets it.
pub struct EditCall {
    pub twin: OwnedFd,
    pub edit: Edit,
    message: File,
}

impl EditCall {
    /// None for any other `rename`, and where the caller's sandbox has made the folder read-only.
    pub fn of(rename: &Call) -> Option<Self> {
        let number = rename.path(0)?.to_str()?.strip_prefix(PREFIX)?.parse().ok()?;
        let mut message = File::from(rename.descriptor(number)?);
        // Only a file in memory has seals, and reading any other could block.
        rustix::fs::fcntl_get_seals(&message).ok()?;
        let path = rename.path(1)?;
        let folder = rename.folder_of(1, &path)?;
        if view::is_read_only(&folder).ok()? {
            return None;
        }
        let twin = view::open_below(&folder, Path::new(path.file_name()?)).ok()??;
        message.rewind().ok()?;
        let text = io::read_to_string((&message).take(LONGEST_EDIT)).ok()?;
        Some(Self { twin, edit: serde_json::from_str(&text).ok()?, message })
    }

    pub fn reply(&self, reply: &Reply<bool>) -> io::Result<()> {
        self.message.set_len(0)?;
        self.message.write_all_at(&serde_json::to_vec(reply)?, 0)
    }
}
