//! The servers that the user has confirmed for each secret. The file holds names and no value.

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

use super::credential::Origin;
use super::endpoint::Endpoint;
use crate::host::Places;

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Binding {
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(flatten)]
    pub endpoint: Endpoint,
    pub confirmed_in: Confirmation,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confirmation {
    /// It holds for as long as the secret's file still names that server.
    Setup,
    Allow,
}

impl fmt::Display for Binding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} goes to {}", self.origin, self.endpoint)
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    bindings: Vec<Binding>,
}

pub fn path(places: &Places) -> PathBuf {
    places.user_config.join("hosts.json")
}

pub fn load(places: &Places) -> io::Result<Vec<Binding>> {
    let failure = |cause: String| io::Error::other(format!("{}: {cause}", path(places).display()));
    match fs::read(path(places)) {
        Ok(bytes) => match serde_json::from_slice(&bytes) {
            Ok(Stored { version: FORMAT_VERSION, bindings }) => Ok(bindings),
            Ok(_) => Err(failure("a newer readignore wrote this file".to_owned())),
            Err(error) => Err(failure(format!("{error}. Correct or remove the file"))),
        },
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(failure(error.to_string())),
    }
}

/// Adds to the stored bindings.
pub fn confirm(places: &Places, new: &[Binding]) -> io::Result<()> {
    if new.is_empty() {
        return Ok(());
    }
    let mut bindings = [load(places)?.as_slice(), new].concat();
    bindings.sort();
    bindings.dedup();
    fs::create_dir_all(&places.user_config)?;
    let mut file = tempfile::NamedTempFile::new_in(&places.user_config)?;
    serde_json::to_writer_pretty(&mut file, &Stored { version: FORMAT_VERSION, bindings })?;
    writeln!(file)?;
    file.persist(path(places))?;
    Ok(())
}
