//! Gathers the secrets of many files and variables into one mask.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::error::Error;
use super::files::{Limits, Rank, as_text, is_shell_history};
use super::formats::{Document, Format};
use super::gap::{Gap, GapCause};
use super::labels::Labels;
use super::masker::Masker;
use super::matcher::{Matcher, Tuning};
use super::secret::{Judging, Reach, Secret};
use super::source::{Origin, Source};
use super::{names, pick, templates};
use crate::host::files::{self, Kind};
use crate::host::trace;
use crate::inventory::{Inventory, Listing};
use crate::policy::Policy;

/// A binary file of a key's size is one value.
const BINARY_KEY_BYTES: std::ops::RangeInclusive<usize> = 16..=4096;
/// A larger file is skimmed for names, since its tree would take many times its size.
const MOST_PARSED_BYTES: usize = 2 << 20;
/// Up to this many files of a rank are read without asking their sizes first.
const FEW_FILES: usize = 16;

/// A file and the secrets that were taken from it.
struct Holder {
    path: PathBuf,
    document: Document,
    secrets: Vec<Secret>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<'a> {
    rank: Rank,
    depth: usize,
    path: &'a Path,
    judging: Judging,
}

/// Secrets on their way into a [`Masker`].
pub struct Collector<'a> {
    policy: &'a Policy,
    inventory: Inventory<'a>,
    holders: Vec<Holder>,
    /// A hash of each file's path and bytes as they were read.
    read: FxHashSet<u64>,
    variables: Vec<(String, Secret)>,
    pub(super) gaps: Vec<Gap>,
}

impl<'a> Collector<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        let (inventory, read) = (Inventory::new(policy), FxHashSet::default());
        Self {
            policy,
            inventory,
            read,
            holders: Vec::new(),
            variables: Vec::new(),
            gaps: Vec::new(),
        }
    }

    /// Adds a file that was read already, whatever its size and whether or not it is protected.
    pub fn add_document(&mut self, path: &Path, text: &str, document: Document) {
        self.keep(path, pick::find(path, text, &document, Judging::DoubtIsSecret), document);
    }

    /// Adds the secrets of this process's environment.
    pub fn add_environment(&mut self) {
        self.add_environment_without(|_, _| false);
    }

    /// As [`Self::add_environment`]. `is_left_out` gets each variable's name and value.
    pub fn add_environment_without(&mut self, is_left_out: impl Fn(&str, &str) -> bool) {
        for (name, value) in std::env::vars_os() {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            if !is_left_out(&name, &value) {
                self.add_variable(&name, &value);
            }
        }
        trace!("{} secrets in the environment", self.variables.len());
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
        self.add_listing(&self.inventory.for_call(touched))
    }

    /// Looks again, and adds the secrets of new and changed files to those that it has. Returns
    /// whether there are any.
    pub fn refresh(&mut self, touched: &[PathBuf]) -> Result<bool, Error> {
        let count = self.holders.len();
        self.inventory = Inventory::new(self.policy);
        self.gaps.clear();
        self.add_projects(touched)?;
        Ok(self.holders.len() > count)
    }

    /// Adds the listed files whose values are masked. What cannot be read becomes a [`Gap`], and
    /// takes nothing from the rest.
    pub fn add_listing(&mut self, listing: &Listing) -> Result<(), Error> {
        for unjudged in &listing.unjudged {
            self.lack(&unjudged.folder, GapCause::Unreadable(unjudged.error.to_string()));
        }
        if let Some(file) = &listing.surplus_data {
            self.lack(file, GapCause::Limit);
        }
        let mut candidates = Vec::new();
        for file in &listing.protected {
            match (file.protection.masked_as(), file.kind) {
                (Some(section), Kind::File) if !is_shell_history(&file.path) => {
                    let (path, judging) = (file.real_path(), section.into());
                    let (rank, depth) =
                        (Rank::of(&file.path).min(Rank::of(path)), path.components().count());
                    candidates.push(Candidate { rank, depth, path, judging });
                }
                (Some(_), Kind::Pipe) => self.lack(&file.path, GapCause::Pipe),
                _ => {}
            }
        }
        candidates.sort_unstable();
        candidates.dedup_by_key(|candidate| candidate.path);
        for rank in candidates.chunk_by_mut(|one, other| one.rank == other.rank) {
            self.add_rank(rank)?;
        }
        Ok(())
    }

    /// Reads shallow files first, and among many the small ones, because data files are large.
    fn add_rank(&mut self, candidates: &mut [Candidate]) -> Result<(), Error> {
        let mut left = candidates[0].rank.limits();
        if candidates.len() > FEW_FILES {
            let within = candidates.len().min(left.files);
            candidates[..within].sort_by_cached_key(|file| match files::metadata(file.path) {
                Ok(Some(metadata)) => metadata.len() >> 12,
                // Reading it says what is wrong.
                _ => 0,
            });
        }
        for Candidate { path, judging, .. } in candidates {
            if left.files == 0 || left.bytes == 0 || left.secret_bytes == 0 {
                self.lack(path, GapCause::Limit);
                continue;
            }
            left.files -= 1;
            match files::read_start(path, left.bytes_per_file) {
                Ok(Some(bytes)) => {
                    left.bytes = left.bytes.saturating_sub(bytes.len());
                    let is_new = self.read.insert(FxBuildHasher.hash_one((*path, &bytes)));
                    let fits = !is_new || self.add_file(path, &bytes, *judging, &mut left);
                    if !fits || bytes.len() == left.bytes_per_file {
                        self.lack(path, GapCause::Limit);
                    }
                }
                Ok(None) => {}
                Err(error) if is_exhausted(&error.cause) => return Err(Error::Exhausted(error)),
                Err(error) => self.lack(path, GapCause::Unreadable(error.cause.to_string())),
            }
        }
        Ok(())
    }

    /// Returns whether all of the file's secrets fit in what is `left`.
    fn add_file(&mut self, path: &Path, bytes: &[u8], judging: Judging, left: &mut Limits) -> bool {
        let (mut found, document) = match as_text(bytes) {
            Some(text) if text.len() <= MOST_PARSED_BYTES => {
                let document = Document::parse(path, &text);
                (pick::find(path, &text, &document, judging), document)
            }
            Some(text) => (pick::skim(&text), Document::new(Format::Text)),
            None if BINARY_KEY_BYTES.contains(&bytes.len())
                && judging == Judging::DoubtIsSecret =>
            {
                let value = bytes.to_vec();
                let key = Secret { value, reach: Reach::Anywhere, node: None, is_certain: true };
                (vec![key], Document::new(Format::Binary))
            }
            None => return true,
        };
        let count = found.len();
        found.sort_by_key(|secret| !secret.is_certain);
        found.truncate(left.values_per_file);
        found.retain(|secret| {
            let rest = left.secret_bytes.checked_sub(secret.value.len());
            left.secret_bytes = rest.unwrap_or(left.secret_bytes);
            rest.is_some()
        });
        let fits = found.len() == count;
        self.keep(path, found, document);
        fits
    }

    fn keep(&mut self, path: &Path, secrets: Vec<Secret>, document: Document) {
        trace!("{} secrets in {}, read as {:?}", secrets.len(), path.display(), document.format);
        if !secrets.is_empty() {
            self.holders.push(Holder { path: path.to_owned(), document, secrets });
        }
    }

    fn lack(&mut self, path: &Path, cause: GapCause) {
        trace!("the mask lacks values of {}: {cause}", path.display());
        self.gaps.push(Gap { path: path.to_owned(), cause });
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
        let public = self.public_values(&root);
        let project_name = root.file_name().unwrap_or_default().as_encoded_bytes();
        let mut seen = FxHashSet::default();
        let (mut sources, mut values) = (Vec::new(), Vec::new());
        let mut add = |secret: &'_ Secret, origin: &Origin, key: &dyn Fn() -> Option<String>| {
            // The project's name is in every path.
            let reach = if secret.value == project_name { Reach::Labelled } else { secret.reach };
            if !public.contains(&secret.value)
                && seen.insert((secret.value.clone(), reach == Reach::Labelled))
            {
                values.push((secret.value.clone(), reach, sources.len()));
                let is_certain = match reach {
                    Reach::Labelled => false,
                    Reach::Word | Reach::Anywhere => secret.is_certain,
                    Reach::Pieces(_) => true,
                };
                sources.push(Source {
                    is_certain,
                    ..Source::new(origin.clone(), key(), &secret.value)
                });
            }
        };
        for Holder { path, document, secrets } in &self.holders {
            let (origin, labels) =
                (Origin::File(self.shown(path, &root)), Labels::new(document, secrets));
            for secret in secrets {
                add(secret, &origin, &|| labels.key(secret.node?));
            }
        }
        for (name, secret) in &self.variables {
            add(secret, &Origin::Environment, &|| names::is_showable(name).then(|| name.clone()));
        }
        let values = values.iter().map(|(value, reach, source)| (&value[..], *reach, *source));
        Masker { matcher: Matcher::new(values, tuning), sources }
    }

    /// What the templates hold in the project's root, and beside its files with secrets.
    fn public_values(&self, root: &Path) -> FxHashSet<Vec<u8>> {
        if self.holders.is_empty() && self.variables.is_empty() {
            return FxHashSet::default();
        }
        let home = &self.policy.places().home;
        let folders = self.holders.iter().filter_map(|holder| holder.path.parent());
        // The user's own files, such as `~/.ssh/id_rsa`, have no templates.
        let is_users = |folder: &&Path| {
            folder.strip_prefix(home).is_ok_and(|below| {
                below.as_os_str().as_encoded_bytes().first().is_none_or(|first| *first == b'.')
            })
        };
        let folders = folders.filter(|folder| folder.starts_with(root) || !is_users(folder));
        let folders: BTreeSet<&Path> = folders.chain([root]).collect();
        templates::public_values(folders, &self.inventory)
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

fn is_exhausted(error: &std::io::Error) -> bool {
    #[cfg(unix)]
    if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) {
        return true;
    }
    error.kind() == std::io::ErrorKind::OutOfMemory
}
