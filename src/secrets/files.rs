//! Decides which protected files are read for secrets, and how much of each.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::error::Error;
use super::formats::{Document, Format};
use super::names::{self, Hint};
use super::pick::{self, Judging};
use super::words::{listed, words};
use crate::host::decode_text;
use crate::policy::{Operation, Policy, Verdict};

const KIB: usize = 1024;
const MOST_TEMPLATES: usize = 100;

/// How likely a file is to hold secrets. Each rank has limits of its own, so that no amount of
/// protected data can crowd out a `.env`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Credentials,
    Settings,
    Other,
}

/// What one rank may use. docs/masking.md lists these.
pub struct Limits {
    pub files: usize,
    pub bytes: usize,
    pub bytes_per_file: usize,
    pub values_per_file: usize,
    /// The length of all its secrets together.
    pub secret_bytes: usize,
}

impl Rank {
    pub fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let ending = name.rsplit('.').next().unwrap_or_default();
        let is_key_file =
            listed(" asc key npmrc p8 pem ppk pypirc tfvars ", ending) || name.starts_with("id_");
        match Format::by_name(path) {
            Some(Format::Dotenv | Format::Netrc | Format::Pgpass) => Self::Credentials,
            _ if is_key_file
                || names::hint(name.trim_end_matches(ending)).max(names::hint(ending))
                    > Hint::Silent =>
            {
                Self::Credentials
            }
            Some(Format::Json | Format::Yaml | Format::Toml | Format::Ini) => Self::Settings,
            _ if listed(" conf config xml ", ending) => Self::Settings,
            _ => Self::Other,
        }
    }

    pub fn limits(self) -> Limits {
        let (files, bytes, bytes_per_file, values_per_file, secret_bytes) = match self {
            Self::Credentials => (5000, 16 * KIB * KIB, 2 * KIB * KIB, 20_000, 2 * KIB * KIB),
            Self::Settings => (1000, 2 * KIB * KIB, 512 * KIB, 1000, 256 * KIB),
            Self::Other => (500, 512 * KIB, 32 * KIB, 200, 64 * KIB),
        };
        Limits { files, bytes, bytes_per_file, values_per_file, secret_bytes }
    }
}

/// The files of one rank, in the order in which they are read: smallest first where the limits
/// could bind, because data files are large and secrets are small.
pub fn of_rank(paths: &[(Rank, PathBuf)], rank: Rank) -> Vec<&Path> {
    let mut chosen: Vec<&Path> =
        paths.iter().filter(|(own, _)| *own == rank).map(|(_, path)| &**path).collect();
    let limits = rank.limits();
    chosen.sort_by_cached_key(|path| (path.components().count(), path.as_os_str()));
    if chosen.len() * limits.bytes_per_file > limits.bytes {
        let within = chosen.len().min(limits.files);
        chosen[..within].sort_by_cached_key(|path| {
            fs::metadata(path).map_or(0, |file| file.len() / KIB as u64 / 16)
        });
    }
    chosen
}

/// Reads up to `most` bytes into `bytes`. A file that is gone or closed to us reads as empty: the
/// programs whose output we mask run as we do.
pub fn read_start(path: &Path, most: usize, bytes: &mut Vec<u8>) -> Result<(), Error> {
    bytes.clear();
    bytes.reserve(2 * KIB);
    match File::open(path).and_then(|file| file.take(most as u64).read_to_end(bytes)) {
        Err(error)
            if !matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied
            ) =>
        {
            Err(Error::Read { path: path.to_owned(), cause: error })
        }
        _ => Ok(()),
    }
}

/// A file's text, unless it is binary.
pub fn as_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let mut text = decode_text(bytes);
    if text.contains('\r') && !text.trim_end().contains('\n') {
        text = text.replace('\r', "\n").into();
    }
    let start = &text.as_bytes()[..text.len().min(KIB)];
    let controls =
        start.iter().filter(|byte| **byte < b' ' && !b"\t\n\r\x0c\x1a\x1b".contains(byte)).count();
    let undecoded = text[..text.floor_char_boundary(KIB)].matches('\u{fffd}').count();
    // Text in a legacy encoding has a few bytes that do not decode; random bytes have many.
    (controls * 50 <= start.len() && undecoded * 8 <= start.len()).then_some(text)
}

/// Whether a name marks a file as one to copy and fill in.
fn is_template(name: &str) -> bool {
    const MARKS: [&str; 6] = ["example", "sample", "template", "dist", "default", "tpl"];
    let lower = name.to_ascii_lowercase();
    MARKS.iter().any(|mark| lower.contains(mark))
        && words(name).iter().any(|word| MARKS.contains(&word.trim_end_matches('s')))
}

/// The values in the templates of these folders that an agent may read anyway. A template that
/// cannot be judged or read counts for nothing, so an error only masks more.
pub fn template_values(policy: &Policy, folders: BTreeSet<&Path>) -> FxHashSet<Vec<u8>> {
    let (mut values, mut bytes) = (FxHashSet::default(), Vec::new());
    let entries =
        folders.into_iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
    let templates = entries.filter(|entry| {
        is_template(&entry.file_name().to_string_lossy())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
    });
    for path in templates.take(MOST_TEMPLATES).map(|entry| entry.path()) {
        let is_readable = matches!(
            policy.judge(&path, Operation::Read),
            Ok(Verdict::Allowed | Verdict::Hidden(_))
        );
        if is_readable && read_start(&path, 64 * KIB, &mut bytes).is_ok() {
            let text = decode_text(&bytes);
            let document = Document::parse(&path, &text);
            values.extend(
                pick::find(&path, &text, &document, Judging::DoubtIsSecret)
                    .into_iter()
                    .map(|secret| secret.value),
            );
            values.extend(document.scalars().map(|(_, scalar)| scalar.text.clone().into_bytes()));
        }
    }
    values
}
