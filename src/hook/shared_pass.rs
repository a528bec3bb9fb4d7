//! With installs at two scopes, an output is put to our hook twice. If the first finds nothing in
//! it, the second takes its word. Any doubt or failure here only means that both search.

use std::fs::{File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, Write};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::agents::Failure;
use crate::agents::protocol::Answer;
use crate::audit::{may_grow_to, open_private};
use crate::host::{Places, trace};

/// Files for the records, so that calls which run side by side seldom wait for each other.
const SLOTS: u64 = 16;
/// A hook on a stalled mount must not hold up the others.
const LONGEST_WAIT: Duration = Duration::from_millis(200);
const POLL_PAUSE: Duration = Duration::from_micros(200);
/// The two hooks of one call are no further apart.
const LIFETIME: Duration = Duration::from_secs(1);

/// Hashes of a payload that has passed, and of the hook that passed it.
type Record = [[u8; 8]; 2];

pub fn or_else(
    places: &Places,
    payload: &Value,
    search: impl FnOnce() -> Result<Answer, Failure>,
) -> Result<Answer, Failure> {
    // A project's hook finds the program by its name, and the others name its path.
    let (payload, hook) = (hash(payload), hash(std::env::args_os().next()));
    let Ok(mut slot) = lock(places, payload % SLOTS) else { return search() };
    let own = [payload, hook].map(u64::to_le_bytes);
    if fresh_record(&mut slot).is_some_and(|[passed, by]| passed == own[0] && by != own[1])
        && write(&mut slot, Record::default()).is_ok()
    {
        trace!("our hook at another scope has passed this output");
        return Ok(Answer::Pass);
    }
    let answer = search();
    let record = if matches!(answer, Ok(Answer::Pass)) { own } else { Record::default() };
    let written = write(&mut slot, record);
    trace!("telling our hook at another scope: {written:?}");
    answer
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn lock(places: &Places, slot: u64) -> io::Result<File> {
    if !may_grow_to(size_of::<Record>() as u64) {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let path = places.state.join("passed").join(slot.to_string());
    let file = open_private(&path, File::options().read(true).write(true))?;
    let start = Instant::now();
    while let Err(error) = file.try_lock() {
        if start.elapsed() > LONGEST_WAIT || matches!(error, TryLockError::Error(_)) {
            return Err(error.into());
        }
        std::thread::sleep(POLL_PAUSE);
    }
    Ok(file)
}

fn fresh_record(slot: &mut File) -> Option<Record> {
    let mut record = Record::default();
    slot.read_exact(record.as_flattened_mut()).ok()?;
    let age = slot.metadata().ok()?.modified().ok()?.elapsed().ok()?;
    (age < LIFETIME).then_some(record)
}

fn write(slot: &mut File, record: Record) -> io::Result<()> {
    slot.rewind()?;
    slot.write_all(record.as_flattened())
}
