//! Says of a file, or of one name and value, what in it is secret.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::formats::{Content, Document};
use super::issuers::{Issued, issuer_of};
use super::labels::Labels;
use super::looks;
use super::names::{self, Hint};
use super::pick::{self, Judging, Secret};

/// How much of a value is secret.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Secrecy {
    /// Plainly a setting, or empty. It may be shown.
    Setting,
    /// A default or a blank to fill in where a secret belongs, such as `changeme`. It is not masked.
    Placeholder,
    /// These bytes of it are secret, as a URL's password is, and the rest is a setting.
    Parts(Vec<Range<usize>>),
    Whole,
}

impl Secrecy {
    pub fn holds_secret(&self) -> bool {
        matches!(self, Self::Parts(_) | Self::Whole)
    }

    fn of(value: &str, hint: Hint, judging: Judging) -> Self {
        let found = pick::find_by_hint(value, hint, judging);
        let mut parts: Vec<Range<usize>> = Vec::new();
        for secret in &found {
            let starts = memchr::memmem::find_iter(value.as_bytes(), &secret.value);
            parts.extend(starts.map(|start| start..start + secret.value.len()));
        }
        parts.sort_by_key(|part| (part.start, std::cmp::Reverse(part.end)));
        parts.dedup_by(|later, earlier| later.end <= earlier.end);
        let value = value.trim();
        match &parts[..] {
            [] if !found.is_empty() => Self::Whole,
            [] if value.is_empty() || hint < Hint::Secret || looks::is_file(value) => Self::Setting,
            [] if looks::is_placeholder(value) => Self::Placeholder,
            [] => Self::Whole,
            [part] if part.len() >= value.len() => Self::Whole,
            _ => Self::Parts(parts),
        }
    }
}

/// Judges one name and value, as of a variable.
pub fn judge_value(name: &str, value: &str, judging: Judging) -> Secrecy {
    Secrecy::of(value, names::hint(name), judging)
}

/// What may be said of one of a file's secrets.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileSecret {
    /// None where the file has no keys, or the key could be a secret too.
    pub key: Option<String>,
    pub issuer: Option<Issued>,
    /// The node of the document that holds it. None for one in a comment or in prose.
    pub node: Option<usize>,
    /// Whether its name or its shape says so, and not only its looks or doubt.
    pub is_certain: bool,
}

/// A file, parsed and judged. It has no `Debug`, so that it cannot be logged.
pub struct JudgedFile {
    pub document: Document,
    path: PathBuf,
    judging: Judging,
    pub(super) found: Vec<Secret>,
}

impl JudgedFile {
    /// `path` tells the format, and names a value that has no key. It is not opened.
    pub fn new(path: &Path, text: &str, judging: Judging) -> Self {
        let document = Document::parse(path, text);
        let found = pick::find(path, text, &document, judging);
        Self { document, path: path.to_owned(), judging, found }
    }

    /// The secrets that the mask takes from it.
    pub fn secrets(&self) -> Vec<FileSecret> {
        let labels = Labels::new(&self.document, &self.found);
        let describe = |secret: &Secret| FileSecret {
            key: secret.node.and_then(|node| labels.key(node)),
            issuer: str::from_utf8(&secret.value).ok().and_then(issuer_of),
            node: secret.node,
            is_certain: secret.is_certain,
        };
        self.found.iter().map(describe).collect()
    }

    /// Judges a node of the document. The ranges are of its scalar's `text`.
    pub fn secrecy(&self, node: usize) -> Secrecy {
        let Content::Scalar(scalar) = &self.document.nodes[node].content else {
            return Secrecy::Setting;
        };
        Secrecy::of(&scalar.text, pick::hint_at(&self.path, &self.document, node), self.judging)
    }
}
