//! With installs at two scopes, an agent puts each payload to our hook twice. Both reach the same
//! decision, but only the first logs it and words it for the model.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::agents::payload::Fields;
use crate::host::Places;

/// Fields that tell one call from an equal later one.
const CALL_IDS: [&str; 4] = ["tool_use_id", "timestamp", "prompt_id", "turn_id"];
/// More than the calls that an agent runs at once.
const REMEMBERED: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    First,
    /// A hook with another command line has decided on this payload.
    AfterOtherHook,
}

pub fn call_id(payload: &Value) -> Option<String> {
    CALL_IDS.iter().find_map(|id| payload.field(id).ok()).map(Value::to_string)
}

pub fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Call this once the decision is made, and is no pass. In doubt, it is the first turn.
pub fn take_turn(places: &Places, payload: &Value) -> Turn {
    if call_id(payload).is_none() {
        return Turn::First;
    }
    // A project's hook finds the program by its name, and the others name its path.
    let hook = digest(std::env::args_os().next().unwrap_or_default().as_encoded_bytes());
    exchange(&places.state, &digest(payload.to_string().as_bytes()), &hook).unwrap_or(Turn::First)
}

/// Takes another hook's record of the payload out of the list, or else puts this hook's in. So
/// every later turn follows a first one of its own, even if an agent gives two calls one id.
fn exchange(state: &Path, payload: &str, hook: &str) -> io::Result<Turn> {
    fs::create_dir_all(state)?;
    let mut options = File::options();
    let mut file = options.read(true).write(true).create(true).open(state.join("recent"))?;
    file.lock()?;
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    let (own, mut recent) = (format!("{payload} {hook}"), text.lines().collect::<Vec<_>>());
    let turn = match recent.iter().position(|line| line.starts_with(payload) && *line != own) {
        Some(other) => {
            recent.remove(other);
            Turn::AfterOtherHook
        }
        None => {
            recent.retain(|line| *line != own);
            recent.insert(0, &own);
            recent.truncate(REMEMBERED);
            Turn::First
        }
    };
    let kept = recent.join("\n");
    file.rewind()?;
    file.write_all(kept.as_bytes())?;
    file.set_len(kept.len() as u64)?;
    Ok(turn)
}
