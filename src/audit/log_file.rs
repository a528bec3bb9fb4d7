//! The audit log: one JSON line for each call that was not simply passed.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::line_file::LineFile;
use crate::host::Places;

const FORMAT_VERSION: u32 = 1;
pub const ROTATION_BYTES: u64 = 2 << 20;
pub const MOST_BYTES: u64 = LOG.most_bytes();
const LOG: LineFile =
    LineFile { name: "audit", rotation_bytes: ROTATION_BYTES, record_start: r#"{"version":"# };
const FIELD_BYTES: usize = 1024;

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
    LOG.path(places)
}

/// Appends a record. A log that cannot be written must change no decision, so failure is silent.
pub fn record(places: &Places, record: &Record) {
    let touched = record.path.map(Path::to_string_lossy);
    let line = Line {
        version: FORMAT_VERSION,
        time: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
        agent: shortened(record.agent),
        tool: shortened(record.tool),
        decision: record.outcome.name().into(),
        path: touched.as_deref().map(shortened),
        rule: record.rule.map(shortened),
    };
    let _ = LOG.append(places, &line);
}

fn shortened(text: &str) -> Cow<'_, str> {
    text[..text.floor_char_boundary(FIELD_BYTES)].into()
}

/// Every whole record, oldest first.
pub fn read(places: &Places) -> io::Result<Vec<Line<'static>>> {
    LOG.read(places)
}
