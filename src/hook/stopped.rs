//! Sessions that were stopped because an output with a secret could not be replaced.
//!
//! That output is then in the conversation's memory and its transcript. A marker file holds back
//! every further request until the session has ended and the transcript has been masked.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::masking::Touched;
use crate::agents::Failure;
use crate::agents::protocol::{History, Speaker};
use crate::host::{Places, files, read_text};
use crate::secrets::OutputKind;

/// A marker's line for an output that was judged as settings. The others name folders.
const SETTINGS_LINE: &str = "settings";

/// Holds a session's markers. Each process has its own, as hooks run side by side.
fn folder_of(session: &str, places: &Places) -> PathBuf {
    let name = session.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    places.state.join("stopped").join(format!("session-{name}"))
}

/// While it exists, a history is unfit to be sent.
pub struct Marker {
    path: PathBuf,
    /// How the user goes on if it stays.
    pub advice: &'static str,
}

impl Marker {
    pub fn set(history: &History, places: &Places) -> Self {
        let folder = folder_of(&history.session, places);
        let path = folder.join(format!("{}.{:?}", std::process::id(), history.speaker));
        let written = fs::write(&path, "")
            .or_else(|_| fs::create_dir_all(folder).and_then(|()| fs::write(&path, "")));
        let advice = match written {
            Ok(()) => history.advice,
            Err(_) => "Do not go on with this conversation; use /clear.",
        };
        Self { path, advice }
    }

    pub fn remove(&self) {
        // It fails only if there is none.
        let _ = fs::remove_file(&self.path);
    }

    /// Notes what the transcript will have to be masked for. A word of a command that is no
    /// folder could be a secret, so only folders are written.
    pub fn remember(&self, touched: &Touched) {
        let folders =
            touched.paths.iter().filter_map(|path| path.ancestors().find(|it| it.is_dir()));
        let mut lines: Vec<_> = folders.map(Path::to_string_lossy).collect();
        if touched.kind == OutputKind::Settings {
            lines.push(SETTINGS_LINE.into());
        }
        // If it cannot be written, `advice` says so already.
        let _ = fs::write(&self.path, lines.join("\n"));
    }
}

/// The markers of a session's histories. Where none can be listed, none could be written.
fn markers(session: &str, speakers: &[Speaker], places: &Places) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder_of(session, places)).into_iter().flatten().flatten();
    let is_marker = |path: &PathBuf| {
        speakers.iter().any(|it| path.extension().is_some_and(|end| *end == *format!("{it:?}")))
    };
    entries.map(|entry| entry.path()).filter(is_marker).collect()
}

/// Why this history may not be sent, if there is a reason.
pub fn objection(history: &History, places: &Places) -> Option<String> {
    if markers(&history.session, &[history.speaker], places).is_empty() {
        return None;
    }
    let whose = match history.speaker {
        Speaker::Session => "the conversation",
        Speaker::Subagent => "a subagent's history",
    };
    let advice = history.advice;
    Some(format!("readignore held this back: {whose} may hold a secret from an output. {advice}"))
}

/// What the outputs that stopped a session could hold, if any did.
pub fn touched_by_markers(session: &str, places: &Places) -> Option<Touched> {
    let mut touched = None;
    for marker in markers(session, &[Speaker::Session, Speaker::Subagent], places) {
        let touched: &mut Touched = touched.get_or_insert_default();
        // It is gone if our hook at another scope has masked the transcript.
        for line in read_text(&marker).iter().flat_map(|text| text.lines()) {
            match line {
                SETTINGS_LINE => touched.kind = OutputKind::Settings,
                folder => touched.paths.push(folder.into()),
            }
        }
    }
    touched
}

/// Notes a call that guessed at a file's text, and says whether another has in this session.
pub fn has_guessed_before(session: &str, call: &str, places: &Places) -> bool {
    let folder = folder_of(session, places).join("guesses");
    let noted = fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(call), ""));
    noted.is_err() || !files::list(&folder).is_ok_and(|calls| calls.len() == 1)
}

/// Whether there was anything to remove.
pub fn forget(session: &str, places: &Places) -> bool {
    fs::remove_dir_all(folder_of(session, places)).is_ok()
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
