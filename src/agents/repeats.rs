//! Codex and Gemini CLI join the replacements of all their hooks, so with installs at two scopes
//! the model would get a masked output twice.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::judge::Judge;
use super::registration::registers_hook;

const REPEAT: &str = "(checked by readignore)";

/// The text to show in place of an output: `text`, unless another of our hooks has given it.
/// Either way the output is replaced, so a mistake here cannot leak it.
pub fn once(judge: &Judge, payload: &Value, project_file: &str, user_file: PathBuf, text: String) -> String {
    let event = payload["hook_event_name"].as_str().unwrap_or_default();
    let mut project_files = judge.cwd().ancestors().map(|folder| folder.join(project_file));
    let runs_twice = registers_hook(&user_file, event)
        && project_files.any(|file| file != user_file && registers_hook(&file, event));
    let Some(call) = payload["tool_use_id"].as_str().or(payload["timestamp"].as_str()).filter(|_| runs_twice)
    else {
        return text;
    };
    let call = hex::encode(Sha256::digest(format!("{} {call} {text}", payload["session_id"])));
    if was_last(&judge.places().state, &call).unwrap_or(false) { REPEAT.to_owned() } else { text }
}

/// Records a call, and says whether it was the one recorded last.
fn was_last(state: &Path, call: &str) -> io::Result<bool> {
    fs::create_dir_all(state)?;
    let mut file =
        File::options().read(true).write(true).create(true).truncate(false).open(state.join("replaced"))?;
    file.lock()?;
    let mut last = String::new();
    file.read_to_string(&mut last)?;
    file.rewind()?;
    file.write_all(call.as_bytes())?;
    Ok(last == call)
}
