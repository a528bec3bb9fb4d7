//! The names by which markers and `peek` call a file's values.

use rustc_hash::FxHashSet;

use super::formats::{Content, Document, Format, Scalar};
use super::names::{self, Hint};
use super::secret::Secret;

/// Stands for a key that could itself be a secret.
pub(super) const HIDDEN: &str = "<hidden>";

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

    pub(super) fn path(&self, index: usize) -> String {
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
        let is_empty = |value: &Scalar| value.text.trim_matches('=').is_empty();
        let is_line = matches!(self.document.format, Format::Dotenv | Format::Ini);
        let is_bare = matches!(content, Content::Scalar(value) if is_empty(value))
            && (names::hint(parent) == Hint::Secret
                || is_line && name.contains(char::is_lowercase));
        let is_suspect = is_bare || names::lists_secrets(parent) && !self.holders.contains(&index);
        names::is_showable(name)
            && (names::is_familiar(name) || !is_suspect)
            && !self.secrets.contains(name.as_bytes())
    }
}
