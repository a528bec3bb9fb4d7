//! Keeps an agent from sending a file again, unmasked, when it changes on disk.
//!
//! After a tool, such an agent notes the file's time, and later sends the changed lines of any file
//! that is newer. So a file with secrets is postdated while the agent looks, and never seems newer.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::agents::protocol::Tracking;
use crate::host::{Places, read_text, trace};

/// Longer than any session.
const LEAD: Duration = Duration::from_secs(400 * 24 * 3600);

fn list_of(tracking: &Tracking, places: &Places) -> PathBuf {
    let name = tracking.watcher.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    places.state.join(format!("postdated-{name}"))
}

/// Postdates a file until [`restore`] is called for the same watcher.
pub fn postdate(file: &Path, tracking: &Tracking, places: &Places) {
    let postdated = time_of(file).and_then(|time| {
        // Our hook at another scope has been quicker.
        if is_postdated(time) {
            return Ok(());
        }
        let record = serde_json::to_string(&(file, time))? + "\n";
        fs::create_dir_all(&places.state)?;
        let mut list = File::options().create(true).append(true).open(list_of(tracking, places))?;
        list.write_all(record.as_bytes())?;
        set_time(file, SystemTime::now() + LEAD)
    });
    trace!("postdating {}: {postdated:?}", file.display());
}

/// Gives each file its own time back, unless it has been written since.
pub fn restore(tracking: &Tracking, places: &Places) {
    let list = list_of(tracking, places);
    let Ok(records) = read_text(&list) else { return };
    for (file, time) in records.lines().flat_map(serde_json::from_str::<(PathBuf, SystemTime)>) {
        if time_of(&file).is_ok_and(is_postdated) {
            let restored = set_time(&file, time);
            trace!("restoring the time of {}: {restored:?}", file.display());
        }
    }
    // Our hook at another scope may have been quicker.
    let _ = fs::remove_file(list);
}

fn is_postdated(time: SystemTime) -> bool {
    time > SystemTime::now() + LEAD / 2
}

fn time_of(file: &Path) -> io::Result<SystemTime> {
    let metadata = fs::metadata(file)?;
    if metadata.is_file() { metadata.modified() } else { Err(io::ErrorKind::InvalidInput.into()) }
}

fn set_time(file: &Path, time: SystemTime) -> io::Result<()> {
    File::options().read(true).write(cfg!(windows)).open(file)?.set_modified(time)
}
