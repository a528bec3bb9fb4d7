//! A file's keys and shape, with nothing of its values.

use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::formats::{Content, Document, Flaw, Format, pem};
use super::names::{self, Hint};
use super::pick::{self, Secret};
use super::{files, shapes};

const MOST_KEYS: usize = 2000;
const MOST_FLAWS: usize = 10;
/// Stands for a key that could itself be a secret.
const HIDDEN: &str = "<hidden>";

/// What `peek` shows.
#[derive(Debug, Serialize)]
pub struct Outline {
    pub format: Format,
    pub lines: usize,
    pub keys: Vec<Key>,
    /// Whether keys are left out, because there are too many or they could be parts of a value.
    pub truncated: bool,
    pub problems: Vec<Flaw>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Key {
    /// Such as `database.replicas[].host`. Empty where the format has no keys.
    pub name: String,
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub set: bool,
}

impl Outline {
    /// Describes a file from its name and bytes.
    pub fn new(path: &Path, bytes: &[u8]) -> Self {
        let Some(text) = files::as_text(bytes) else {
            return Self {
                format: Format::Binary,
                lines: 0,
                keys: Vec::new(),
                truncated: false,
                problems: Vec::new(),
            };
        };
        let document = Document::parse(path, &text);
        let found = pick::find(path, &text, &document);
        let mut keys = match document.format {
            Format::Pem => pem::blocks(&text)
                .map(|block| Key { name: String::new(), kind: block.kind(), set: true })
                .collect(),
            _ => keys(&document, &Labels::new(&document, &found)),
        };
        let truncated = keys.len() > MOST_KEYS
            || document.format.has_keys() && document.sure_nodes() < document.nodes.len();
        keys.truncate(MOST_KEYS);
        let problems = document.flaws.iter().take(MOST_FLAWS).copied().collect();
        Self { format: document.format, lines: text.lines().count(), keys, truncated, problems }
    }
}

/// One row for each different key and type, so that a long list of like items is one item.
fn keys(document: &Document, labels: &Labels) -> Vec<Key> {
    let mut seen = FxHashSet::default();
    let rows =
        document.nodes[..document.sure_nodes()].iter().enumerate().filter_map(|(index, node)| {
            let has_children =
                document.nodes.get(index + 1).is_some_and(|next| next.parent == Some(index));
            let (kind, set) = match &node.content {
                Content::Scalar(scalar) => (kind_of(&scalar.text), !scalar.text.is_empty()),
                _ if has_children => return None,
                Content::Table => ("table", false),
                Content::List => ("list", false),
            };
            Some(Key { name: labels.path(index), kind, set })
        });
    rows.filter(|key| seen.insert(key.clone())).take(MOST_KEYS + 1).collect()
}

fn kind_of(value: &str) -> &'static str {
    if let Some(block) = pem::blocks(value).next() {
        block.kind()
    } else if value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("false") {
        "boolean"
    } else if shapes::is_quantity(value) && value.parse::<f64>().is_ok() {
        "number"
    } else if value.trim().contains('\n') {
        "multi-line string"
    } else if value.contains("://") && !value.contains(' ') {
        "url"
    } else {
        "string"
    }
}

/// Names nodes for markers and outlines, hiding each key that could be a secret.
pub(super) struct Labels<'a> {
    document: &'a Document,
    secrets: FxHashSet<&'a [u8]>,
    holders: FxHashSet<usize>,
}

impl<'a> Labels<'a> {
    pub(super) fn new(document: &'a Document, found: &'a [Secret]) -> Self {
        let secrets = found.iter().map(|secret| secret.value.as_slice()).collect();
        Self { document, secrets, holders: found.iter().filter_map(|secret| secret.node).collect() }
    }

    /// The path to a node, if its names are surely keys.
    pub(super) fn key(&self, index: usize) -> Option<String> {
        let is_sure = index < self.document.sure_nodes()
            || self
                .document
                .names(index)
                .next()
                .is_some_and(|name| names::hint(name) == Hint::Secret);
        is_sure.then(|| self.path(index)).filter(|path| !path.is_empty() && path != HIDDEN)
    }

    fn path(&self, index: usize) -> String {
        let nodes = &self.document.nodes;
        let lineage: Vec<usize> =
            std::iter::successors(Some(index), |&at| nodes[at].parent).take(32).collect();
        let mut path = String::new();
        for &at in lineage.iter().rev() {
            match &nodes[at].name {
                Some(name) => {
                    path.push_str(if path.is_empty() { "" } else { "." });
                    path.push_str(if self.may_show(at, name) { name } else { HIDDEN });
                }
                None if nodes[at].parent.is_some() => path.push_str("[]"),
                None => {}
            }
        }
        path
    }

    fn may_show(&self, index: usize, name: &str) -> bool {
        let parent = self.document.names(index).nth(1).unwrap_or_default();
        let content = &self.document.nodes[index].content;
        // A stray line of base64, or YAML's `password: {hunter}`, reads as a key with no value.
        let is_bare = matches!(content, Content::Scalar(value) if value.text.trim_matches('=').is_empty())
            && (names::hint(parent) == Hint::Secret
                || matches!(self.document.format, Format::Dotenv | Format::Ini)
                    && name.contains(char::is_lowercase));
        let is_suspect = is_bare || names::lists_secrets(parent) && !self.holders.contains(&index);
        names::is_showable(name)
            && (names::is_familiar(name) || !is_suspect)
            && !self.secrets.contains(name.as_bytes())
    }
}
