//! The folder of a shell that lives on between calls, for agents whose payloads do not name it.
//!
//! Such a command is judged at the workspace's top, and again where its shell is likely to be.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::failure::Failure;
use super::protocol::{Call, Expander};
use crate::guard::{Action, Dialect};
use crate::host::paths::{native, normalize};
use crate::host::{Places, read_text};
use crate::policy::Policy;
use crate::programs::{self, Access};

/// A file that a command is made to read, so that its folder shows.
const LANDMARK: &str = "where-the-shell-ends";

/// Adds the shell's likely folder to a call that is about to run.
pub fn locate<'a>(call: Call<'a>, payload: &Value, top: &Path, places: &Places) -> Call<'a> {
    let [Action::Shell { command, cwd: None, .. }] = &call.actions[..] else { return call };
    let noted = note_file(payload, places).and_then(|file| noted_folder(&file));
    Call { other_cwd: noted.or_else(|| subfolder_to_climb_from(command, top)), ..call }
}

/// Notes where a command that has run left its shell.
pub fn follow<'a>(
    actions: &[Action],
    payload: &Value,
    top: &Path,
    places: &Places,
) -> Option<Expander<'a>> {
    let [Action::Shell { command, dialect, cwd }] = actions else { return None };
    let may_move =
        ["cd", "pushd", "popd", "-location"].map(|it| command.to_lowercase().contains(it));
    if cwd.is_none() && !may_move.contains(&true) {
        return None;
    }
    let file = note_file(payload, places)?;
    let named = cwd.as_deref().map(|folder| top.join(native(folder)));
    let start = named.or_else(|| noted_folder(&file)).unwrap_or_else(|| top.to_owned());
    let (command, dialect, top) = (command.clone(), *dialect, top.to_owned());
    Some(Box::new(move |policy, _| {
        let end = final_folder(&command, dialect, &start, policy).unwrap_or(start);
        let noted = if end == top && !file.exists() {
            Ok(())
        } else {
            fs::create_dir_all(file.with_file_name(""))
                .and_then(|()| fs::write(&file, end.to_string_lossy().as_bytes()))
        };
        noted.map(|()| None).map_err(|error| Failure::Unchecked(error.to_string()))
    }))
}

fn note_file(payload: &Value, places: &Places) -> Option<PathBuf> {
    let session = payload["session_id"].as_str().or(payload["conversation_id"].as_str())?;
    Some(places.cache.join("shells").join(hex::encode(Sha256::digest(session))))
}

fn noted_folder(file: &Path) -> Option<PathBuf> {
    read_text(file).ok().map(PathBuf::from).filter(|folder| folder.is_dir())
}

/// Where a `cd` may have failed or been skipped, it is taken to have run.
fn final_folder(command: &str, dialect: Dialect, start: &Path, policy: &Policy) -> Option<PathBuf> {
    let extended = format!("{command}\ncat {LANDMARK}");
    let analysis = programs::analyze(&extended, dialect, start, policy, false).ok()?;
    let mut folders = analysis.accesses.iter().filter_map(|access| match access {
        Access::Path(path, _) if path.ends_with(LANDMARK) => path.parent().map(normalize),
        _ => None,
    });
    folders.rfind(|folder| folder != start && folder.is_dir())
}

/// The agent may have been started below the top. Any folder as deep as the command climbs leads
/// to the same files above.
fn subfolder_to_climb_from(command: &str, top: &Path) -> Option<PathBuf> {
    let climb = |word: &str| word.split(['/', '\\']).filter(|part| part.ends_with("..")).count();
    let paths =
        command.split_whitespace().filter(|word| word.contains("../") || word.contains("..\\"));
    subfolder(top, paths.map(climb).max()?.min(8))
}

fn subfolder(folder: &Path, depth: usize) -> Option<PathBuf> {
    if depth == 0 {
        return Some(folder.to_owned());
    }
    let entries = fs::read_dir(folder).ok()?.flatten();
    let plain = entries.filter(|entry| {
        entry.file_type().is_ok_and(|kind| kind.is_dir())
            && !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    plain.take(16).find_map(|entry| subfolder(&entry.path(), depth - 1))
}
