//! Gathers the secrets of many files into one mask.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::error::Error;
use super::files::{self, Rank};
use super::formats::{Document, Format};
use super::labels::Labels;
use super::masker::Masker;
use super::matcher::{Matcher, Tuning};
use super::pick::{self, Judging, Reach, Secret};
use super::source::{Origin, Source};
use crate::policy::{Policy, Section};

/// A binary file of a key's size is one value.
const BINARY_KEY_BYTES: std::ops::RangeInclusive<usize> = 16..=4096;

/// A file and the secrets that were taken from it.
struct Holder {
    path: PathBuf,
    document: Document,
    secrets: Vec<Secret>,
}

/// The secrets of many files, on their way into a [`Masker`].
pub struct Collector<'a> {
    policy: &'a Policy,
    holders: Vec<Holder>,
    variables: Vec<(String, Secret)>,
    pub(super) partly_read: Vec<PathBuf>,
}

impl<'a> Collector<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        Self { policy, holders: Vec::new(), variables: Vec::new(), partly_read: Vec::new() }
    }

    /// Adds a file that was read already, whatever its size and whether or not it is protected.
    pub fn add_document(&mut self, path: &Path, text: &str, document: Document) {
        self.keep(path, pick::find(path, text, &document, Judging::DoubtIsSecret), document);
    }

    /// Adds the secrets of this process's environment.
    pub fn add_environment(&mut self) {
        for (name, value) in std::env::vars_os() {
            self.add_variable(&name.to_string_lossy(), &value.to_string_lossy());
        }
    }

    /// Adds a variable's secrets, if it has any.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        let found = pick::find_in_value(name, value, Judging::NamesAndShapes);
        self.variables.extend(found.into_iter().map(|secret| (name.to_owned(), secret)));
    }

    /// Adds every file in force whose values are masked.
    pub fn add_protected_files(&mut self) -> Result<(), Error> {
        self.add_projects(&[])
    }

    /// As [`Self::add_protected_files`], and those of the projects that hold these paths.
    pub fn add_projects(&mut self, touched: &[PathBuf]) -> Result<(), Error> {
        let mut protected = Vec::new();
        for section in Section::MASKED {
            protected.extend(self.policy.protected_files(section)?);
            for folder in touched.iter().filter(|path| path.is_dir()) {
                let policy = Policy::open(folder, self.policy.places())?;
                protected.extend(policy.protected_files(section)?);
            }
        }
        protected.sort();
        protected.dedup();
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
                    is_whole =
                        self.add_file(path, &bytes, &mut left) && bytes.len() < left.bytes_per_file;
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
                let secret = Secret {
                    value: bytes.to_vec(),
                    reach: Reach::Anywhere,
                    node: None,
                    is_certain: true,
                };
                self.keep(path, vec![secret], Document::new(Format::Binary));
            }
            return true;
        };
        let document = Document::parse(path, &text);
        let mut found = pick::find(path, &text, &document, Judging::DoubtIsSecret);
        let count = found.len();
        found.sort_by_key(|secret| !secret.is_certain);
        found.truncate(left.values_per_file);
        found.retain(|secret| {
            left.secret_bytes
                .checked_sub(secret.value.len())
                .map(|rest| left.secret_bytes = rest)
                .is_some()
        });
        let is_whole = found.len() == count;
        self.keep(path, found, document);
        is_whole
    }

    fn keep(&mut self, path: &Path, secrets: Vec<Secret>, document: Document) {
        if !secrets.is_empty() {
            self.holders.push(Holder { path: path.to_owned(), document, secrets });
        }
    }

    /// Finds at least what [`Self::finish`] would, without the cost of templates and names.
    pub(super) fn draft(&self, tuning: Tuning) -> Matcher {
        let secrets = self.holders.iter().flat_map(|holder| &holder.secrets);
        let secrets = secrets.chain(self.variables.iter().map(|(_, secret)| secret));
        Matcher::new(secrets.map(|secret| (secret.value.as_slice(), secret.reach, 0)), tuning)
    }

    /// Builds a masker for long streams.
    pub fn finish(&self) -> Masker {
        self.masker(Tuning::QuickSearch)
    }

    /// Drops the values that a readable template holds, and names the rest.
    pub(super) fn masker(&self, tuning: Tuning) -> Masker {
        let root = self.policy.project_root();
        let folders = self.holders.iter().filter_map(|holder| holder.path.parent());
        let public = files::template_values(self.policy, folders.chain([root.as_path()]).collect());
        let project_name = root.file_name().unwrap_or_default().as_encoded_bytes();
        let mut seen = FxHashSet::default();
        let (mut sources, mut values) = (Vec::new(), Vec::new());
        for Holder { path, document, secrets } in &self.holders {
            let (file, labels) = (self.shown(path, &root), Labels::new(document, secrets));
            for secret in secrets.iter().filter(|secret| !public.contains(&secret.value)) {
                // The project's name is in every path.
                let reach =
                    if secret.value == project_name { Reach::Labelled } else { secret.reach };
                if seen.insert((&secret.value, reach == Reach::Labelled)) {
                    values.push((secret.value.as_slice(), reach, sources.len()));
                    let key = secret.node.and_then(|at| labels.key(at));
                    sources.push(Source::new(Origin::File(file.clone()), key, &secret.value));
                }
            }
        }
        for (name, secret) in &self.variables {
            values.push((secret.value.as_slice(), secret.reach, sources.len()));
            sources.push(Source::new(Origin::Environment, Some(name.clone()), &secret.value));
        }
        Masker { matcher: Matcher::new(values, tuning), sources }
    }

    /// A path as markers show it, with nothing that would break a JSON string or end the marker.
    fn shown(&self, path: &Path, root: &Path) -> String {
        let short = match (path.strip_prefix(root), path.strip_prefix(&self.policy.places().home)) {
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
}
