//! Gathers the secrets of many files into one mask.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::files::{self, Rank};
use super::formats::Document;
use super::matcher::Matcher;
use super::outline::Labels;
use super::secrets::{self, Reach, Secret};
use super::{Error, Mask, Source};
use crate::policy::{Policy, Section};

/// A binary file of a key's size is one value.
const BINARY_KEY_BYTES: std::ops::RangeInclusive<usize> = 16..=4096;

/// Builds a [`Mask`].
pub struct Collector<'a> {
    policy: &'a Policy,
    root: PathBuf,
    secrets: Vec<(Secret, Source)>,
    /// Where templates are looked for.
    folders: FxHashSet<PathBuf>,
    partly_read: Vec<PathBuf>,
}

impl<'a> Collector<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        let root = policy.project_root();
        Self { policy, root, secrets: Vec::new(), folders: FxHashSet::default(), partly_read: Vec::new() }
    }

    /// Adds a file that was read already, whatever its size and whether or not it is protected.
    pub fn add_document(&mut self, path: &Path, text: &str, document: &Document) {
        self.keep(path, document, secrets::find(path, text, document));
    }

    /// Adds every `[read]` file in force, within the limits.
    pub fn add_protected_files(&mut self) -> Result<(), Error> {
        let protected = self.policy.protected_files(Section::Read)?;
        let ranked: Vec<(Rank, PathBuf)> =
            protected.into_iter().map(|path| (Rank::of(&path), path)).collect();
        let mut bytes = Vec::new();
        for rank in [Rank::Credentials, Rank::Settings, Rank::Other] {
            let mut left = rank.limits();
            for path in files::of_rank(&ranked, rank) {
                let mut is_whole = left.files > 0 && left.bytes > 0 && left.secret_bytes > 0;
                if is_whole {
                    files::read_start(path, left.bytes_per_file, &mut bytes)?;
                    left.files -= 1;
                    left.bytes = left.bytes.saturating_sub(bytes.len());
                    is_whole = self.add_file(path, &bytes, &mut left) && bytes.len() < left.bytes_per_file;
                }
                if !is_whole {
                    self.partly_read.push(path.to_owned());
                }
            }
        }
        Ok(())
    }

    /// Returns whether all of the file's secrets fit in what is `left`.
    fn add_file(&mut self, path: &Path, bytes: &[u8], left: &mut files::Limits) -> bool {
        let Some(text) = files::as_text(bytes) else {
            if BINARY_KEY_BYTES.contains(&bytes.len()) && bytes.len() <= left.secret_bytes {
                left.secret_bytes -= bytes.len();
                let secret =
                    Secret { value: bytes.to_vec(), reach: Reach::Anywhere, node: None, is_certain: true };
                self.secrets.push((secret, Source { file: self.shown(path), key: None }));
            }
            return true;
        };
        let document = Document::parse(path, &text);
        let mut found = secrets::find(path, &text, &document);
        let count = found.len();
        found.sort_by_key(|secret| !secret.is_certain);
        found.truncate(left.values_per_file);
        found.retain(|secret| {
            left.secret_bytes.checked_sub(secret.value.len()).map(|rest| left.secret_bytes = rest).is_some()
        });
        let is_whole = found.len() == count;
        self.keep(path, &document, found);
        is_whole
    }

    fn keep(&mut self, path: &Path, document: &Document, found: Vec<Secret>) {
        if found.is_empty() {
            return;
        }
        let (file, labels) = (self.shown(path), Labels::new(document, &found));
        let source =
            |secret: &Secret| Source { file: file.clone(), key: secret.node.and_then(|at| labels.key(at)) };
        let sources: Vec<Source> = found.iter().map(source).collect();
        self.secrets.extend(found.into_iter().zip(sources));
        self.folders.extend(path.parent().map(Path::to_owned));
    }

    /// A path as markers show it, with nothing that would break a JSON string or end the marker.
    fn shown(&self, path: &Path) -> String {
        let short = match (path.strip_prefix(&self.root), path.strip_prefix(&self.policy.places().home)) {
            (Ok(relative), _) => relative.to_owned(),
            (_, Ok(relative)) => Path::new("~").join(relative),
            _ => path.to_owned(),
        };
        let safe = |character: char| match character {
            '\\' => '/',
            _ if character.is_alphanumeric() || " ./~-_+@:,=".contains(character) => character,
            _ => '?',
        };
        short.to_string_lossy().chars().map(safe).collect()
    }

    /// Drops the values that a readable template holds, and builds the mask.
    pub fn finish(mut self) -> Result<Mask, Error> {
        if !self.secrets.is_empty() {
            self.folders.insert(self.root.clone());
        }
        let public = files::template_values(self.policy, self.folders.iter().map(PathBuf::as_path))?;
        let project_name = self.root.file_name().unwrap_or_default().as_encoded_bytes();
        let mut seen = FxHashSet::default();
        let (mut sources, mut values) = (Vec::new(), Vec::new());
        for (secret, source) in self.secrets {
            // The project's name is in every path.
            let reach = if secret.value == project_name { Reach::Labelled } else { secret.reach };
            if !public.contains(&secret.value)
                && seen.insert((secret.value.clone(), reach == Reach::Labelled))
            {
                values.push((secret.value, reach, sources.len()));
                sources.push(source);
            }
        }
        Ok(Mask { matcher: Matcher::new(values), sources, partly_read: self.partly_read })
    }
}
