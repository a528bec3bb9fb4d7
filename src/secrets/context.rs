//! What the names around a value say of it.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::formats::{Content, Document, Format, Node};
use super::looks;
use super::names::{self, Hint};
use super::secret::Judging;

/// How far from `value` its `name` may stand, in nodes.
const MOST_PAIR_DISTANCE: usize = 6;

pub struct Context<'a> {
    document: &'a Document,
    /// Values with no names of their own are named by their file.
    pub file_hint: Hint,
    /// The tables that hold the values of a Kubernetes Secret.
    secret_tables: FxHashSet<usize>,
    /// A large file has the same few names over and over.
    hints: FxHashMap<&'a str, Hint>,
}

impl<'a> Context<'a> {
    pub fn new(path: &Path, document: &'a Document) -> Self {
        let file_hint = match path.file_stem().unwrap_or_default().to_string_lossy().as_ref() {
            "db" | "database" | "root" => Hint::Silent,
            name => names::hint(name),
        };
        let secret_tables = secret_tables(document);
        Self { document, file_hint, secret_tables, hints: FxHashMap::default() }
    }

    /// What the names say, and what that counts for.
    pub fn hints_at(&mut self, index: usize, judging: Judging) -> (Hint, Hint) {
        let document = self.document;
        if document.nodes[index].parent.is_some_and(|table| self.secret_tables.contains(&table)) {
            return (Hint::Secret, Hint::Secret);
        }
        let weigh = |hint: Hint, name: &str| match judging {
            Judging::DoubtIsSecret if !document.format.has_keys() => hint,
            _ => hint.weighed(name, judging),
        };
        let mut around = document.names(index).take(8).filter(|name| !names::is_wrapper(name));
        let own = paired_name(document, index).or_else(|| option_before(document, index));
        let Some(own) = own.or_else(|| around.next()) else {
            let hint = self.nameless_hint();
            return (hint, if document.format == Format::Token { hint } else { weigh(hint, "") });
        };
        let hint = match (self.hint(own), around.next()) {
            (Hint::Silent, Some(table)) if self.hint(table) == Hint::Secret => {
                // `passwords` holds one for each user, and `credential` may hold settings.
                if names::lists_secrets(table) { Hint::Secret } else { Hint::Possible }
            }
            // In `auth.json` and its kin, a token's key is the host that takes it.
            (Hint::Silent, _)
                if self.file_hint >= Hint::Possible
                    && own.contains(['.', '/'])
                    && text_of(&document.nodes[index]).is_some_and(looks::is_token) =>
            {
                Hint::Possible
            }
            (hint, _) => hint,
        };
        (hint, weigh(hint, own))
    }

    fn hint(&mut self, name: &'a str) -> Hint {
        *self.hints.entry(name).or_insert_with(|| names::hint(name))
    }

    fn nameless_hint(&self) -> Hint {
        match self.file_hint {
            hint if self.document.format != Format::Token => hint.max(Hint::Silent),
            Hint::Identifier | Hint::Name | Hint::Ordinary => Hint::Silent,
            Hint::Secret => Hint::Secret,
            _ if is_lone_word(self.document) => Hint::Secret,
            _ => Hint::Possible,
        }
    }
}

/// Whether a file's one value is a long word, as a password that a person chose is.
fn is_lone_word(document: &Document) -> bool {
    let is_word = |text: &str| {
        text.len() >= 8
            && !text.contains(' ')
            && !looks::is_quantity(text)
            && !looks::is_location(text)
    };
    document.scalars().all(|(_, value)| is_word(&value.text))
}

fn text_of(node: &Node) -> Option<&str> {
    if let Content::Scalar(scalar) = &node.content { Some(&scalar.text) } else { None }
}

fn is_named(node: &Node, names: &[&str]) -> bool {
    node.name.as_ref().is_some_and(|own| names.iter().any(|name| own.eq_ignore_ascii_case(name)))
}

/// The name in `{name: DB_PASSWORD, value: ...}`.
fn paired_name(document: &Document, index: usize) -> Option<&str> {
    let (nodes, node) = (&document.nodes, &document.nodes[index]);
    if !is_named(node, &["value", "ParameterValue", "OutputValue", "secretValue"]) {
        return None;
    }
    let before = nodes[..index].iter().rev().take(MOST_PAIR_DISTANCE);
    // Pairs that were picked out of lines have no parents, and their names come first.
    let reach_ahead = if node.parent.is_some() { MOST_PAIR_DISTANCE } else { 0 };
    let mut siblings = before
        .chain(nodes[index..].iter().take(reach_ahead))
        .filter(|other| other.parent == node.parent);
    let labels = ["name", "key", "ParameterKey", "OutputKey", "OptionName", "secretKey"];
    text_of(siblings.find(|other| is_named(other, &labels))?)
}

/// The option in `["--api-key", "..."]`.
fn option_before(document: &Document, index: usize) -> Option<&str> {
    let (node, before) = (&document.nodes[index], document.nodes.get(index.checked_sub(1)?)?);
    let is_next_item = node.name.is_none() && before.name.is_none() && before.parent == node.parent;
    let option = text_of(before)?.strip_prefix("--")?;
    (is_next_item && !option.contains('=') && !text_of(node)?.starts_with('-')).then_some(option)
}

/// The `data` of each object whose `kind` is `Secret`, or was cut off the end of the output.
fn secret_tables(document: &Document) -> FxHashSet<usize> {
    let mut is_secret = FxHashMap::default();
    for node in &document.nodes {
        match node.name.as_deref() {
            Some("apiVersion") => _ = is_secret.entry(node.parent).or_insert(true),
            Some("kind") => _ = is_secret.insert(node.parent, text_of(node) == Some("Secret")),
            _ => {}
        }
    }
    let holds_values = |node: &Node| {
        is_secret.get(&node.parent) == Some(&true) && is_named(node, &["data", "stringData"])
    };
    (0..document.nodes.len()).filter(|index| holds_values(&document.nodes[*index])).collect()
}
