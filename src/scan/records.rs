//! The transcripts, histories, logs and overflow files of every agent.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::agents::{self, Agent};
use crate::host::files::{self, Kind, Lookup};
use crate::host::{Places, glob};

/// A transcript names its working folder in its first lines.
const START_BYTES: u64 = 16 << 10;
const COMPRESSED_ENDINGS: [&str; 3] = ["gz", "zst", "zip"];

#[derive(Debug)]
pub struct Record {
    pub agent: &'static Agent,
    pub path: PathBuf,
    pub size: u64,
    pub modified: SystemTime,
}

#[derive(Debug, Default)]
pub struct Records {
    pub files: Vec<Record>,
    /// What cannot be searched, and why.
    pub skipped: Vec<(PathBuf, String)>,
}

impl Records {
    pub fn find(places: &Places) -> Self {
        let mut records = Self::default();
        for agent in agents::ALL {
            let mut pending = Vec::new();
            for store in agent.stores {
                pending.extend(records.expand(store.folder.locate(places), store.pattern));
            }
            while let Some(path) = pending.pop() {
                if let Err(error) = records.add(agent, &path, &mut pending) {
                    records.skipped.push((path, error.cause.to_string()));
                }
            }
        }
        records.files.sort_by(|one, other| one.path.cmp(&other.path));
        records.files.dedup_by(|one, other| one.path == other.path);
        records
    }

    fn expand(&mut self, folder: PathBuf, pattern: &str) -> Vec<PathBuf> {
        let mut paths = vec![folder];
        for part in pattern.split('/') {
            for folder in std::mem::take(&mut paths) {
                match files::list(&folder) {
                    Ok(entries) => {
                        let names = entries.into_iter().map(|entry| entry.name);
                        let fits = |name: &OsString| {
                            glob::matches_text(part.as_bytes(), name.as_encoded_bytes(), false)
                        };
                        paths.extend(names.filter(fits).map(|name| folder.join(name)));
                    }
                    // Another user's folder in the temporary one.
                    Err(error) if error.is_denied() => {}
                    Err(error) => self.skipped.push((folder, error.cause.to_string())),
                }
            }
        }
        paths
    }

    fn add(
        &mut self,
        agent: &'static Agent,
        path: &Path,
        pending: &mut Vec<PathBuf>,
    ) -> Lookup<()> {
        let Some(metadata) = files::metadata(path)? else { return Ok(()) };
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::uid(&metadata) != rustix::process::geteuid().as_raw() {
            return Ok(());
        }
        if metadata.is_dir() {
            // A link may lead to a project, whose secrets are where they belong.
            let entries = files::list(path)?.into_iter().filter(|entry| entry.kind != Kind::Link);
            pending.extend(entries.map(|entry| path.join(entry.name)));
        } else if path.extension().is_some_and(|it| COMPRESSED_ENDINGS.iter().any(|own| it == *own))
        {
            self.skipped.push((path.to_owned(), "it is compressed".to_owned()));
        } else if metadata.is_file() {
            let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
            self.files.push(Record {
                agent,
                path: path.to_owned(),
                size: metadata.len(),
                modified,
            });
        }
        Ok(())
    }

    pub fn total_bytes(&self) -> u64 {
        self.files.iter().map(|record| record.size).sum()
    }

    /// The folders that still exist, of those that agents worked in.
    pub(super) fn working_folders(&self) -> Vec<PathBuf> {
        // A file that cannot be read is reported by the search itself.
        let named = self.files.iter().filter_map(|record| working_folder(&record.path));
        named.collect::<BTreeSet<_>>().into_iter().filter(|folder| folder.is_dir()).collect()
    }
}

fn working_folder(transcript: &Path) -> Option<PathBuf> {
    const FIELD: &[u8] = br#""cwd":"#;
    let mut start = Vec::new();
    File::open(transcript).ok()?.take(START_BYTES).read_to_end(&mut start).ok()?;
    let value = &start[memchr::memmem::find(&start, FIELD)? + FIELD.len()..];
    serde_json::Deserializer::from_slice(value).into_iter().next()?.ok()
}
