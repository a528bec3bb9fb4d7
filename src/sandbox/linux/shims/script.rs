//! A shim's file: a `#!` line that starts readignore, and a line of JSON for it.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::sandbox::request::HELPER_ARGUMENT;

#[derive(Serialize, Deserialize)]
pub struct Shim {
    pub name: String,
    /// Where the program beneath the shim can still be reached.
    pub real: OsString,
    pub run_outside: Vec<String>,
}

impl Shim {
    pub fn text(&self, interpreter: &Path) -> io::Result<String> {
        let settings = serde_json::to_string(self)?;
        Ok(format!("#!{} {HELPER_ARGUMENT}\n{settings}\n", interpreter.display()))
    }

    pub fn read(script: &Path) -> io::Result<Self> {
        let text = fs::read_to_string(script)?;
        Ok(serde_json::from_str(text.lines().nth(1).ok_or(io::ErrorKind::InvalidData)?)?)
    }
}
