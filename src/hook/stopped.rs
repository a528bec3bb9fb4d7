//! Sessions that were stopped because an output with a secret could not be replaced.
//!
//! That output is then in the conversation's memory and its transcript. An empty marker file holds
//! back every further request until the session has ended and the transcript has been masked.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::Failure;
use crate::agents::protocol::{History, Speaker};
use crate::host::{Places, read_text};

const SPEAKERS: [Speaker; 2] = [Speaker::Session, Speaker::Subagent];

fn marker(session: &str, speaker: Speaker, places: &Places) -> PathBuf {
    let name = session.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    places.state.join("stopped").join(format!("{name}.{speaker:?}"))
}

/// Marks a history as unfit to be sent, and says how to go on.
pub fn mark(history: &History, places: &Places) -> &'static str {
    let marker = marker(&history.session, history.speaker, places);
    match fs::create_dir_all(places.state.join("stopped")).and_then(|()| fs::write(marker, "")) {
        Ok(()) => history.advice,
        Err(_) => "Do not go on with this conversation; use /clear.",
    }
}

/// Why this history may not be sent, if there is a reason.
pub fn objection(history: &History, places: &Places) -> Option<String> {
    if !marker(&history.session, history.speaker, places).exists() {
        return None;
    }
    let whose = match history.speaker {
        Speaker::Session => "the conversation",
        Speaker::Subagent => "a subagent's history",
    };
    let advice = history.advice;
    Some(format!("readignore held this back: {whose} holds a secret that a tool printed. {advice}"))
}

pub fn is_marked(session: &str, places: &Places) -> bool {
    SPEAKERS.iter().any(|&speaker| marker(session, speaker, places).exists())
}

/// Whether there was a marker to remove.
pub fn unmark(session: &str, places: &Places) -> bool {
    SPEAKERS
        .map(|speaker| fs::remove_file(marker(session, speaker, places)).is_ok())
        .contains(&true)
}

/// Rewrites a file of JSON lines, if it exists and `mask` changes the list of its records.
pub fn mask_transcript(
    path: &Path,
    mask: impl FnOnce(&mut Value) -> Result<bool, Failure>,
) -> Result<(), Failure> {
    let failed = |error: io::Error| Failure::Mask(error.to_string());
    let text = match read_text(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        text => text.map_err(failed)?,
    };
    // A line that does not parse is masked as one text.
    let record = |line| serde_json::from_str(line).unwrap_or_else(|_| Value::from(line));
    let mut records: Value = text.lines().map(record).collect();
    if mask(&mut records)? {
        replace_lines(path, records.as_array().map_or(&[], Vec::as_slice)).map_err(failed)?;
    }
    Ok(())
}

fn replace_lines(path: &Path, records: &[Value]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    let line =
        |record: &Value| record.as_str().map_or_else(|| record.to_string(), str::to_owned) + "\n";
    file.write_all(records.iter().map(line).collect::<String>().as_bytes())?;
    file.persist(path)?;
    Ok(())
}
