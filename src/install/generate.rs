//! A plan's files as they would be with nothing of the user's in them.

use std::path::PathBuf;

use super::error::Error;
use super::record::FileRecord;
use super::settings::SettingsFormat;
use crate::agents::Agent;
use crate::agents::plan::{Content, Target};

pub struct GeneratedFile {
    pub path: PathBuf,
    pub text: String,
    pub executable: bool,
}

/// Reads no settings, so the result can hold no secret.
pub fn generate(agent: &Agent, target: &Target) -> Result<Vec<GeneratedFile>, Error> {
    let mut files: Vec<GeneratedFile> = Vec::new();
    for file in (agent.plan)(target).files {
        let merged = |entries: &[_]| {
            SettingsFormat::of(&file.path)
                .merge("", entries, &mut FileRecord::default())
                .map_err(Error::malformed(&file.path))
        };
        let (text, executable) = match &file.content {
            Content::Obsolete => continue,
            Content::Whole { text, executable, .. } => (text.clone(), *executable),
            Content::Settings(entries) => (merged(entries)?, false),
            Content::Derived { source, entries } => {
                let text =
                    files.iter().find(|file| file.path == *source).map_or("", |file| &file.text);
                let settings =
                    SettingsFormat::of(source).parse(text).map_err(Error::malformed(source))?;
                (merged(&[entries(source, &settings), file.fixed.clone()].concat())?, false)
            }
        };
        if !text.is_empty() {
            files.push(GeneratedFile { path: file.path, text, executable });
        }
    }
    Ok(files)
}
