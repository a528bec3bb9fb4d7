//! Says of a file, or of one name and value, what in it is secret.

use std::ops::Range;
use std::path::Path;

use super::context::Context;
use super::formats::pem;
use super::formats::syntax::range_in;
use super::formats::{Content, Document};
use super::issuers::{Issued, issuer_of};
use super::labels::Labels;
use super::looks;
use super::names::{self, Hint};
use super::pick;
use super::secret::{Judging, LEAST_BYTES, Secret};
use super::span::{Evidence, Found};

/// How much of a value is secret.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Secrecy {
    /// Plainly a setting, or empty. It may be shown.
    Setting,
    /// What stands where a secret belongs, such as `changeme`. It is not masked.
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
        let found = pick::find_with_shapes(value, hint, judging);
        if found.is_empty()
            && let Some(password) = short_password(value)
        {
            return Self::Parts(std::iter::once(password).collect());
        } else if found.is_empty() {
            return Self::of_unmasked(value.trim(), hint);
        }
        let mut parts = Found::default();
        for secret in &found {
            for start in memchr::memmem::find_iter(value.as_bytes(), &secret.value) {
                parts.add(start..start + secret.value.len(), Evidence::Known(0));
            }
        }
        parts.merge();
        let parts: Vec<_> = parts.spans.into_iter().map(|span| span.range).collect();
        let is_all = parts.first().is_none_or(|part| part.len() >= value.trim().len());
        if is_all || value.contains(pem::BEGIN) { Self::Whole } else { Self::Parts(parts) }
    }

    /// For a value of which the mask takes nothing, as it is too short or too common.
    fn of_unmasked(value: &str, hint: Hint) -> Self {
        let is_switch = ["true", "false", "yes", "no", "on", "off", "0", "1"]
            .iter()
            .any(|own| own.eq_ignore_ascii_case(value));
        let is_setting =
            value.is_empty() || is_switch || looks::is_file(value) || looks::is_public(value);
        match hint {
            Hint::Secret if is_setting => Self::Setting,
            Hint::Secret if looks::is_placeholder(value) => Self::Placeholder,
            Hint::Secret => Self::Whole,
            _ => Self::Setting,
        }
    }
}

/// A URL's password that is too short to mask, and still no setting.
fn short_password(value: &str) -> Option<Range<usize>> {
    let (login, _) = value.split_once("://")?.1.split_once('@')?;
    let (_, password) = login.split_once(':')?;
    (1..LEAST_BYTES).contains(&password.len()).then(|| range_in(value, password))
}

/// Judges one name and value, as of a variable.
pub fn judge_value(name: &str, value: &str, judging: Judging) -> Secrecy {
    Secrecy::of(value, names::hint(name).weighed(name, judging), judging)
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
    /// What the names around each node count for.
    hints: Vec<Hint>,
    judging: Judging,
    pub(super) found: Vec<Secret>,
}

impl JudgedFile {
    /// `path` tells the format, and names a value that has no key. It is not opened.
    pub fn new(path: &Path, text: &str, judging: Judging) -> Self {
        let document = Document::parse(path, text);
        let found = pick::find(path, text, &document, judging);
        let mut context = Context::new(path, &document);
        let hints =
            (0..document.nodes.len()).map(|node| context.hints_at(node, judging).1).collect();
        Self { document, hints, judging, found }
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
        Secrecy::of(&scalar.text, self.hints[node], self.judging)
    }
}
