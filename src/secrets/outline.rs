//! A file's keys and shape, with nothing of its values.

use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::formats::{Content, Document, Flaw, Format, pem};
use super::labels::Labels;
use super::pick;
use super::secret::Judging;
use super::{files, looks};

const MOST_KEYS: usize = 2000;
const MOST_FLAWS: usize = 10;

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
        let found = pick::find(path, &text, &document, Judging::DoubtIsSecret);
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
    } else if looks::is_quantity(value) && value.parse::<f64>().is_ok() {
        "number"
    } else if value.trim().contains('\n') {
        "multi-line string"
    } else if value.contains("://") && !value.contains(' ') {
        "url"
    } else {
        "string"
    }
}
