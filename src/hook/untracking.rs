//! Keeps an agent from sending a file again, unmasked, when it changes on disk.
//!
//! After a tool, such an agent notes the file's time, and later sends the changed lines of any file
//! that is newer. So a file with secrets is postdated while the agent looks, and never seems newer.
//! A file that gains its first secret afterwards stops the run before its lines are sent.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::context::Context;
use super::outputs;
use crate::agents::Failure;
use crate::agents::protocol::{Stage, Tracking};
use crate::audit::Outcome;
use crate::host::{Places, decode_text, files, printable, read_text, trace};

/// Longer than any session.
const LEAD: Duration = Duration::from_secs(400 * 24 * 3600);

fn list_of(kind: &str, tracking: &Tracking, places: &Places) -> PathBuf {
    let name = tracking.watcher.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    places.state.join(format!("{kind}-{name}"))
}

/// Deals with the files that the agent is about to note or compare. Gives the reason if it must not
/// go on.
pub fn look_after(context: &Context, tracking: &Tracking) -> Result<Option<String>, Failure> {
    let list = list_of("noted", tracking, context.places);
    let mut files = tracking.files.clone();
    match tracking.stage {
        Stage::Keeps => {}
        // There need not be one.
        Stage::Forgets => drop(fs::remove_file(&list)),
        Stage::Compares(_) => files.extend(changed_files(&list)?),
    }
    if files.is_empty() {
        return Ok(None);
    }
    let with_secrets = outputs::with_secrets(context, &files)?;
    if let (Stage::Compares(advice), Some(file)) = (tracking.stage, with_secrets.first()) {
        context.log(Outcome::Refused, Some(file), Some("gained a secret"));
        return Ok(Some(printable(&format!(
            "readignore stopped the run: {} has gained a secret, and {} would send its changed \
             lines with no mask. {advice}",
            file.display(),
            context.agent.name
        ))));
    }
    for file in &files {
        let has_secrets = with_secrets.contains(&file.as_path());
        let noted = append(&list, &(file, time_of(file).ok().filter(|_| !has_secrets)));
        trace!("noting {}: {noted:?}", file.display());
        if has_secrets {
            postdate(file, tracking, context.places);
        }
    }
    Ok(None)
}

/// A file's last record counts. It has no time if the file was postdated.
fn changed_files(list: &Path) -> Result<Vec<PathBuf>, Failure> {
    let records = match files::read(list, usize::MAX) {
        // Nothing can have been noted in a folder that is closed to us.
        Err(error) if error.is_denied() && !list.exists() => None,
        records => records?,
    };
    let records = decode_text(records.as_deref().unwrap_or_default());
    let times: BTreeMap<PathBuf, Option<SystemTime>> =
        records.lines().flat_map(serde_json::from_str::<(_, _)>).collect();
    let changed = times.into_iter().filter(|(file, noted)| {
        noted.is_some_and(|noted| time_of(file).is_ok_and(|time| time > noted))
    });
    Ok(changed.map(|(file, _)| file).collect())
}

fn append(list: &Path, record: &impl serde::Serialize) -> io::Result<()> {
    let line = serde_json::to_string(record)? + "\n";
    fs::create_dir_all(list.with_file_name(""))?;
    File::options().create(true).append(true).open(list)?.write_all(line.as_bytes())
}

/// Postdates a file until [`restore`] is called for the same watcher.
fn postdate(file: &Path, tracking: &Tracking, places: &Places) {
    let postdated = time_of(file).and_then(|time| {
        // Our hook at another scope has been quicker.
        if is_postdated(time) {
            return Ok(());
        }
        append(&list_of("postdated", tracking, places), &(file, time))?;
        set_time(file, SystemTime::now() + LEAD)
    });
    trace!("postdating {}: {postdated:?}", file.display());
}

/// Gives each file its own time back, unless it has been written since.
pub fn restore(tracking: &Tracking, places: &Places) {
    let list = list_of("postdated", tracking, places);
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
