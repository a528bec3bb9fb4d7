//! The audit log: one JSON line for each call that was not simply passed.

use std::borrow::Cow;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::host::Places;

const FORMAT_VERSION: u32 = 1;
/// A log of this size replaces the one before it, so the two stay near twice this.
pub const ROTATION_BYTES: u64 = 2 << 20;
/// Reached only while the log cannot be rotated. Records are then dropped.
pub const MOST_BYTES: u64 = ROTATION_BYTES + ROTATION_BYTES / 4;
const LOG: &str = "audit.jsonl";
const OLDER_LOG: &str = "audit.1.jsonl";
const ROTATION_LOCK: &str = "audit.lock";
const FIELD_BYTES: usize = 1024;
const LINE_START: &str = r#"{"version":"#;

/// What became of a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Refused,
    Narrowed,
    Masked,
    Approved,
    /// The user has let a refused call through.
    Granted,
    /// A call has used such a grant.
    Allowed,
    /// The broker has sent a secret to its host.
    Brokered,
}

impl Outcome {
    pub const ALL: [Self; 7] = [
        Self::Refused,
        Self::Narrowed,
        Self::Masked,
        Self::Approved,
        Self::Granted,
        Self::Allowed,
        Self::Brokered,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::Narrowed => "narrowed",
            Self::Masked => "masked",
            Self::Approved => "approved",
            Self::Granted => "granted",
            Self::Allowed => "allowed",
            Self::Brokered => "brokered",
        }
    }
}

/// What to log. No field may hold a file's contents or a command.
#[derive(Debug, Clone, Copy)]
pub struct Record<'a> {
    pub agent: &'a str,
    pub tool: &'a str,
    pub outcome: Outcome,
    pub path: Option<&'a Path>,
    pub rule: Option<&'a str>,
}

/// A record as it is stored.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Line<'a> {
    pub version: u32,
    /// RFC 3339, in UTC.
    pub time: String,
    pub agent: Cow<'a, str>,
    pub tool: Cow<'a, str>,
    pub decision: Cow<'a, str>,
    pub path: Option<Cow<'a, str>>,
    pub rule: Option<Cow<'a, str>>,
}

/// The current log.
pub fn path(places: &Places) -> PathBuf {
    places.state.join(LOG)
}

/// Appends a record. A log that cannot be written must change no decision, so failure is silent.
pub fn record(places: &Places, record: &Record) {
    let _ = append(places, record);
}

fn append(places: &Places, record: &Record) -> io::Result<()> {
    let touched = record.path.map(Path::to_string_lossy);
    let mut line = serde_json::to_vec(&Line {
        version: FORMAT_VERSION,
        time: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
        agent: shortened(record.agent),
        tool: shortened(record.tool),
        decision: record.outcome.name().into(),
        path: touched.as_deref().map(shortened),
        rule: record.rule.map(shortened),
    })?;
    line.push(b'\n');

    let mut log = open(places, LOG)?;
    if log.metadata()?.len() >= ROTATION_BYTES {
        // Waiting for another hook would delay this one, so a failure lets the log grow a little.
        let _ = rotate(places);
        log = open(places, LOG)?;
    }
    let size = log.metadata()?.len() + line.len() as u64;
    if size <= MOST_BYTES && may_grow_to(size) {
        // One write in append mode, so that the lines of concurrent hooks never mix.
        log.write_all(&line)?;
    }
    Ok(())
}

/// The lock is a file of its own: two hooks that each held another generation of the log could
/// both rotate, and the second would replace a full log with a nearly empty one.
fn rotate(places: &Places) -> io::Result<()> {
    let lock = open(places, ROTATION_LOCK)?;
    lock.try_lock()?;
    if fs::metadata(path(places))?.len() >= ROTATION_BYTES {
        fs::rename(path(places), places.state.join(OLDER_LOG))?;
    }
    Ok(())
}

fn shortened(text: &str) -> Cow<'_, str> {
    text[..text.floor_char_boundary(FIELD_BYTES)].into()
}

fn open(places: &Places, name: &str) -> io::Result<File> {
    let (mut options, mut folder) = (OpenOptions::new(), DirBuilder::new());
    options.append(true).create(true).read(cfg!(windows));
    folder.recursive(true);
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        // A pipe in the log's place must not stall the hook, nor a link redirect it.
        options.mode(0o600).custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW);
        folder.mode(0o700);
    }
    let path = places.state.join(name);
    match options.open(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            folder.create(&places.state)?;
            options.open(&path)
        }
        opened => opened,
    }
}

/// Writing past the file size limit would kill the hook with a signal.
#[cfg(unix)]
pub(super) fn may_grow_to(size: u64) -> bool {
    rustix::process::getrlimit(rustix::process::Resource::Fsize)
        .current
        .is_none_or(|limit| size <= limit)
}

#[cfg(not(unix))]
pub(super) fn may_grow_to(_: u64) -> bool {
    true
}

/// Every whole record, oldest first. What a full disk cut short is skipped.
pub fn read(places: &Places) -> io::Result<Vec<Line<'static>>> {
    let mut lines = Vec::new();
    for file in [places.state.join(OLDER_LOG), path(places)] {
        let text = match crate::host::read_text(&file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            text => text?,
        };
        let whole = text.lines().map(|line| &line[line.rfind(LINE_START).unwrap_or(0)..]);
        lines.extend(whole.filter_map(|line| serde_json::from_str(line).ok()));
    }
    Ok(lines)
}
