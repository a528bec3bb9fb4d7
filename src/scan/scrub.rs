//! Replaces the secrets in one record, so that its agent can still load it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use serde::Serialize;

use super::in_use::Activity;
use super::records::Record;
use super::report::Replacement;

/// Enough to see an escape that a secret starts or ends in, such as `\u002B`.
const CONTEXT_BYTES: u64 = 32;
const SNIFFED_BYTES: u64 = 4 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scrubbed {
    Done,
    InUse,
}

pub fn scrub(
    record: &Record,
    replacements: &[Replacement],
    activity: &Activity,
) -> io::Result<Scrubbed> {
    if activity.uses(record) || is_write_ahead_log(record) {
        return Ok(Scrubbed::InUse);
    }
    let path = dunce::canonicalize(&record.path)?;
    let mut old = File::open(&path)?;
    // A database holds lengths and offsets, so nothing in it may move.
    let is_binary = read_range(&mut old, 0..SNIFFED_BYTES)?.contains(&0);
    let mut new = BufWriter::new(tempfile::NamedTempFile::new_in(path.with_file_name(""))?);
    let mut copied = 0;
    for (range, marker) in replacements {
        let (range, text) = if is_binary {
            (range.clone(), "x".repeat((range.end - range.start) as usize))
        } else {
            fit_into_json(&mut old, range, marker)?
        };
        old.seek(SeekFrom::Start(copied))?;
        io::copy(&mut (&old).take(range.start.saturating_sub(copied)), &mut new)?;
        let overlap = if is_binary { copied.saturating_sub(range.start) as usize } else { 0 };
        new.write_all(&text.as_bytes()[overlap.min(text.len())..])?;
        copied = copied.max(range.end);
    }
    old.seek(SeekFrom::Start(copied))?;
    io::copy(&mut old, &mut new)?;

    let new = new.into_inner()?;
    new.as_file().set_permissions(old.metadata()?.permissions())?;
    // Windows replaces no file that is open.
    drop(old);
    // Agents sort their sessions by this.
    new.as_file().set_modified(record.modified)?;
    new.as_file().sync_all()?;
    let now = fs::metadata(&path)?;
    if now.len() != record.size || now.modified()? != record.modified {
        return Ok(Scrubbed::InUse);
    }
    new.persist(&path)?;
    Ok(Scrubbed::Done)
}

/// SQLite's write-ahead log has checksums: a change to it would drop what it holds.
fn is_write_ahead_log(record: &Record) -> bool {
    record.path.as_os_str().as_encoded_bytes().ends_with(b"-wal")
}

/// Widens a range to whole escapes, and gives text that is valid wherever JSON has the secret.
fn fit_into_json(
    file: &mut File,
    range: &Range<u64>,
    marker: &str,
) -> io::Result<(Range<u64>, String)> {
    let from = range.start.saturating_sub(CONTEXT_BYTES);
    let around = read_range(file, from..range.end + CONTEXT_BYTES)?;
    let (mut start, mut end) = ((range.start - from) as usize, (range.end - from) as usize);
    let secret = around.get(start..end).ok_or(io::ErrorKind::UnexpectedEof)?;
    if secret.iter().all(u8::is_ascii_digit) {
        return Ok((range.clone(), "1".repeat(secret.len())));
    }
    let mut at = 0;
    while at < end {
        let length = match &around[at..] {
            [b'\\', b'u', _, _, _, _, ..] => 6,
            [b'\\', _, ..] => 2,
            [lead @ 0xc0..=0xff, ..] => lead.leading_ones() as usize,
            _ => 1,
        };
        if (at..at + length).contains(&start) {
            start = at;
        }
        at += length;
    }
    end = at;
    Ok((from + start as u64..from + end as u64, marker.to_owned()))
}

fn read_range(file: &mut File, range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(range.start))?;
    file.take(range.end - range.start).read_to_end(&mut bytes)?;
    Ok(bytes)
}
