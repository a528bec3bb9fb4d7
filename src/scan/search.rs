//! Searches files of any size in a fixed amount of memory, on every processor.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::thread;

use sha2::{Digest, Sha256};

use super::records::Record;
use crate::secrets::{Masker, Origin, Source};

/// Small enough to stay in the processor's cache through every search of it.
const BLOCK_BYTES: u64 = 512 << 10;
/// Read on each side of a block, for a secret that crosses its edge. A large RSA key fits.
const MARGIN_BYTES: u64 = 16 << 10;
const MOST_THREADS: usize = 8;

/// One place where a secret stands.
pub struct Find {
    pub range: Range<u64>,
    pub source: Source,
    /// Tells apart the tokens that are known by their shape alone.
    pub fingerprint: Option<[u8; 32]>,
}

/// For each record, what it holds, in order.
pub fn all(
    records: &[Record],
    masker: &Masker,
    on_progress: &(dyn Fn(u64) + Sync),
) -> Vec<io::Result<Vec<Find>>> {
    let blocks = records.iter().enumerate().flat_map(|(index, record)| {
        (0..record.size).step_by(BLOCK_BYTES as usize).map(move |start| (index, start))
    });
    let blocks = Mutex::new(blocks);
    let results =
        Mutex::new(records.iter().map(|_| Ok(Vec::new())).collect::<Vec<io::Result<_>>>());
    let next_block = || blocks.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = || {
        let mut buffer = Vec::new();
        while let Some((index, start)) = next_block() {
            let found = search_block(&records[index], start, masker, &mut buffer);
            on_progress(BLOCK_BYTES.min(records[index].size - start));
            match (&mut results.lock().unwrap_or_else(PoisonError::into_inner)[index], found) {
                (Ok(known), Ok(found)) => known.extend(found),
                (result, Err(error)) => *result = Err(error),
                (Err(_), Ok(_)) => {}
            }
        }
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));

    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    for found in results.iter_mut().flatten() {
        found.sort_by_key(|find| find.range.start);
    }
    results
}

/// The secrets that start within one block.
fn search_block(
    record: &Record,
    start: u64,
    masker: &Masker,
    buffer: &mut Vec<u8>,
) -> io::Result<Vec<Find>> {
    let from = start.saturating_sub(MARGIN_BYTES);
    let length = (start + BLOCK_BYTES + MARGIN_BYTES).min(record.size) - from;
    let mut file = File::open(&record.path)?;
    file.seek(SeekFrom::Start(from))?;
    buffer.resize(length as usize, 0);
    file.read_exact(buffer)?;

    let mut found = Vec::new();
    for occurrence in masker.find_keys(buffer) {
        let range = from + occurrence.range.start as u64..from + occurrence.range.end as u64;
        let source = occurrence.source;
        if (start..start + BLOCK_BYTES).contains(&range.start) && is_worth_rotating(&source) {
            let is_shape = matches!(source.origin, Origin::Shape(_));
            let fingerprint = is_shape.then(|| Sha256::digest(&buffer[occurrence.range]).into());
            found.push(Find { range, source, fingerprint });
        }
    }
    Ok(found)
}

/// A password in a URL or a header is mostly an example, unless it is one of the user's own.
fn is_worth_rotating(source: &Source) -> bool {
    match source.origin {
        Origin::Shape(shape) => source.issuer.is_some() || shape.contains("private key"),
        _ => true,
    }
}
