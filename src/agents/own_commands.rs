//! The output of the user's `!` commands, which some agents show to no hook and send with the next
//! prompt. Their records on disk have it.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use memchr::memmem;
use serde_json::Value;

use super::failure::Failure;

/// How an agent keeps a session in a file, with a JSON record on each line.
pub struct Records {
    /// Only a record with such an output has this text.
    pub mark: &'static str,
    /// The part of that record which the model would get.
    pub output: fn(record: Value, mark: &str) -> Value,
    /// A record with this text shows that all before it has been sent.
    pub sent_mark: Option<&'static str>,
}

impl Records {
    pub fn unsent_outputs(&self, file: &Path) -> Result<Vec<Value>, Failure> {
        let unchecked = |error: io::Error| Failure::Unchecked(error.to_string());
        let file = match File::open(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            file => file.map_err(unchecked)?,
        };
        let mut outputs = Vec::new();
        for line in BufReader::new(file).split(b'\n') {
            let line = line.map_err(unchecked)?;
            let has = |text: &str| memmem::find(&line, text.as_bytes()).is_some();
            if self.sent_mark.is_some_and(has) {
                outputs.clear();
            } else if has(self.mark) {
                outputs.push(match serde_json::from_slice(&line) {
                    Ok(record) => (self.output)(record, self.mark),
                    Err(_) => String::from_utf8_lossy(&line).into(),
                });
            }
        }
        Ok(outputs)
    }
}

/// For an agent that words the output as a message, which starts with the mark.
pub fn marked_texts(record: Value, mark: &str) -> Value {
    let (mut pending, mut texts) = (vec![record], Vec::new());
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) if text.starts_with(mark) => texts.push(text),
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => pending.extend(fields.into_values()),
            _ => {}
        }
    }
    texts.into()
}
