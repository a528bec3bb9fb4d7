//! The sizes and times that git's index records.
//!
//! Read here and not through git, because the watcher sees the real files and must start no
//! program that the sandbox could have configured.

use std::cmp::Ordering;
use std::fs::Metadata;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;

/// What git compares with a file to decide, without opening it, that it is unchanged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Recorded {
    pub seconds: u32,
    pub nanoseconds: u32,
    pub mode: u32,
    pub size: u32,
}

impl Recorded {
    /// Whether a file has not changed since git recorded it.
    pub fn describes(&self, file: &Metadata) -> bool {
        (file.mtime(), file.mtime_nsec(), file.len() as u32)
            == (self.seconds.into(), self.nanoseconds.into(), self.size)
    }
}

/// The entries of an index of version 2, 3 or 4, in git's order.
#[derive(Default)]
pub struct Index {
    names: Vec<u8>,
    entries: Vec<(Range<usize>, Recorded)>,
}

const HEADER_LENGTH: usize = 12;
const STAT_LENGTH: usize = 40;
const HASH_LENGTHS: [usize; 2] = [20, 32];
const EXTENDED_FLAG: u16 = 0x4000;
const NAME_LENGTH_MASK: usize = 0xfff;

impl Index {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        // The file does not name its hash. With the wrong one, names and their lengths disagree.
        HASH_LENGTHS.into_iter().find_map(|length| Self::parse_with_hash(bytes, length))
    }

    fn parse_with_hash(bytes: &[u8], hash_length: usize) -> Option<Self> {
        let version = word(bytes, 1)
            .filter(|version| bytes.starts_with(b"DIRC") && (2..=4).contains(version))?;
        let mut index = Self::default();
        let mut rest = bytes.get(HEADER_LENGTH..)?;
        let mut previous = 0..0;
        for _ in 0..word(bytes, 2)? {
            let recorded = Recorded {
                seconds: word(rest, 2)?,
                nanoseconds: word(rest, 3)?,
                mode: word(rest, 6)?,
                size: word(rest, 9)?,
            };
            let mut at = STAT_LENGTH + hash_length;
            let flags = u16::from_be_bytes(*rest.get(at..)?.first_chunk()?);
            at += if flags & EXTENDED_FLAG == 0 { 2 } else { 4 };
            let start = index.names.len();
            if version == 4 {
                let shared = previous.len().checked_sub(varint(rest, &mut at)?)?;
                index.names.extend_from_within(previous.start..previous.start + shared);
            }
            let end = at + memchr::memchr(0, rest.get(at..)?)?;
            index.names.extend_from_slice(&rest[at..end]);
            previous = start..index.names.len();
            if previous.len().min(NAME_LENGTH_MASK) != usize::from(flags) & NAME_LENGTH_MASK {
                return None;
            }
            index.entries.push((previous.clone(), recorded));
            rest =
                rest.get(if version == 4 { end + 1 } else { (end + 1).next_multiple_of(8) }..)?;
        }
        Some(index)
    }

    /// The entry for a path relative to the work tree.
    pub fn get(&self, name: &[u8]) -> Option<Recorded> {
        let compare = |(range, _): &(Range<usize>, Recorded)| -> Ordering {
            self.names[range.clone()].cmp(name)
        };
        self.entries.binary_search_by(compare).ok().map(|position| self.entries[position].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], Recorded)> {
        self.entries.iter().map(|(range, recorded)| (&self.names[range.clone()], *recorded))
    }
}

fn word(bytes: &[u8], position: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(position * 4..)?.first_chunk()?))
}

/// Git's offset encoding, in which each further byte adds one before the shift.
fn varint(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        value |= usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}
