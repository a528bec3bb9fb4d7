//! The output of the user's `!` commands, which no hook sees and which goes with the next prompt.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde_json::Value;

use crate::agents::failure::Failure;

pub const REFUSAL: &str = "readignore refused this prompt: the output of a `!` command holds a \
    secret, and would be sent with it. Copilot CLI lets no hook mask that. Use /clear to go on, \
    and `!readignore exec -- COMMAND` for such a command.";

/// The outputs that a session's events hold after its last message.
pub fn unsent_outputs(events: &Path) -> Result<Value, Failure> {
    let unchecked = |error: io::Error| Failure::Unchecked(error.to_string());
    let file = match File::open(events) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Value::Null),
        file => file.map_err(unchecked)?,
    };
    let mut outputs = Vec::new();
    for line in BufReader::new(file).split(b'\n') {
        let line = line.map_err(unchecked)?;
        if line.starts_with(br#"{"type":"user.message""#) {
            outputs.clear();
        } else if memchr::memmem::find(&line, br#""isUserRequested":true"#).is_some() {
            let text = || String::from_utf8_lossy(&line).into();
            let event = serde_json::from_slice::<Value>(&line);
            outputs.push(event.map_or_else(|_| text(), |mut event| event["data"].take()));
        }
    }
    Ok(outputs.into())
}
