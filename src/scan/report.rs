//! What a scan found. It holds no value.

use std::io;
use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::records::Records;
use super::search::Find;

/// One secret to rotate.
#[derive(Debug, Serialize)]
pub struct Leak {
    /// Its key and file, or else what its shape says.
    pub secret: String,
    pub issuer: Option<String>,
    pub sightings: Vec<Sighting>,
}

#[derive(Debug, Serialize)]
pub struct Sighting {
    pub agent: &'static str,
    pub file: String,
    /// The day on which the file was last written, in UTC.
    pub date: String,
    pub times: usize,
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub file: String,
    pub cause: String,
}

/// A stretch of a file, and the marker that would take its place.
pub type Replacement = (Range<u64>, String);

#[derive(Debug, Serialize)]
pub struct Report {
    pub files: usize,
    pub bytes: u64,
    pub leaks: Vec<Leak>,
    pub skipped: Vec<Skipped>,
    /// For each record that holds a secret: its position in the list, and what to replace.
    #[serde(skip)]
    pub replacements: Vec<(usize, Vec<Replacement>)>,
}

impl Report {
    pub(super) fn new(records: &Records, results: Vec<io::Result<Vec<Find>>>) -> Self {
        let skipped =
            |path: &PathBuf, cause: String| Skipped { file: path.display().to_string(), cause };
        let mut report = Self {
            files: records.files.len(),
            bytes: records.total_bytes(),
            leaks: Vec::new(),
            skipped: records.skipped.iter().map(|(path, it)| skipped(path, it.clone())).collect(),
            replacements: Vec::new(),
        };
        let mut positions = FxHashMap::default();
        for (index, (record, result)) in records.files.iter().zip(results).enumerate() {
            let found = match result {
                Ok(found) if found.is_empty() => continue,
                Ok(found) => found,
                Err(error) => {
                    report.skipped.push(skipped(&record.path, error.to_string()));
                    continue;
                }
            };
            let file = record.path.display().to_string();
            for Find { source, fingerprint, .. } in &found {
                let position =
                    *positions.entry((source.to_string(), *fingerprint)).or_insert_with(|| {
                        let issuer = source.issuer.map(|issuer| issuer.to_string());
                        report.leaks.push(Leak {
                            secret: source.to_string(),
                            issuer,
                            sightings: Vec::new(),
                        });
                        report.leaks.len() - 1
                    });
                match report.leaks[position].sightings.last_mut() {
                    Some(last) if last.file == file => last.times += 1,
                    _ => {
                        let time = humantime::format_rfc3339_seconds(record.modified).to_string();
                        let date = time[.."2000-01-01".len()].to_owned();
                        let sighting =
                            Sighting { agent: record.agent.id, file: file.clone(), date, times: 1 };
                        report.leaks[position].sightings.push(sighting);
                    }
                }
            }
            let replacement = |find: Find| (find.range, find.source.marker());
            report.replacements.push((index, found.into_iter().map(replacement).collect()));
        }
        report
    }

    /// One sentence, for the end of `scan` and of `setup`.
    pub fn summary(&self) -> String {
        let files = if self.files == 1 { "file" } else { "files" };
        let searched = format!("{} {files} of agents' transcripts and logs", self.files);
        let found = match self.leaks.len() {
            0 => format!("No secret was found in {searched}."),
            1 => format!("1 secret was found in {searched}: rotate it."),
            count => format!("{count} secrets were found in {searched}: rotate them."),
        };
        match self.skipped.len() {
            0 => found,
            count => format!("{found} {count} could not be searched."),
        }
    }
}
