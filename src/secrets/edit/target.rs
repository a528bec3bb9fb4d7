//! The key that an edit is about, and the check that it changed nothing else.

use std::ops::Range;

use super::request::Error;
use crate::secrets::formats::{Content, Document, Format, Scalar};

/// A value to write.
pub struct Literal {
    pub text: String,
    /// Otherwise it is a number or a boolean.
    pub is_string: bool,
}

impl Literal {
    /// As JSON writes it, which TOML and YAML read too.
    pub fn in_json(&self) -> String {
        if self.is_string {
            serde_json::Value::from(self.text.as_str()).to_string()
        } else {
            self.text.clone()
        }
    }
}

pub struct Target {
    /// Names and list positions, from the outside in.
    pub path: Vec<String>,
    /// How many of them, from the first, exist.
    pub existing: usize,
    /// The scalars that have this path: none for a new key, and several for a repeated one.
    pub nodes: Vec<usize>,
}

impl Target {
    pub fn find(document: &Document, format: Format, key: &str) -> Result<Self, Error> {
        let paths = paths(document);
        let is_scalar = |node: usize| matches!(document.nodes[node].content, Content::Scalar(_));
        let named = |is_key: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..paths.len()).filter(|&it| is_key(&paths[it].join("."))).collect()
        };
        let mut nodes = named(&|name| name == key);
        // Most readers of INI take no notice of letter case.
        if nodes.is_empty() && format == Format::Ini {
            nodes = named(&|name| name.eq_ignore_ascii_case(key));
        }
        if let Some(&first) = nodes.first() {
            if nodes.iter().any(|&node| paths[node] != paths[first]) {
                return Err(Error::Ambiguous);
            }
            if !nodes.iter().all(|&node| is_scalar(node)) {
                return Err(Error::NotScalar);
            }
            return Ok(Self { path: paths[first].clone(), existing: paths[first].len(), nodes });
        }
        let tables = (0..paths.len()).filter(|&node| !is_scalar(node) && !paths[node].is_empty());
        let rest_after = |node: usize| key.strip_prefix(&paths[node].join("."))?.strip_prefix('.');
        let nearest = tables.filter_map(|node| Some((paths[node].as_slice(), rest_after(node)?)));
        let (table, rest) = nearest.min_by_key(|(_, rest)| rest.len()).unwrap_or((&[], key));

        let has_sections = document.nodes.iter().any(|node| node.content == Content::Table);
        let new: Vec<&str> = match format {
            Format::Dotenv if !is_variable_name(key) => return Err(Error::BadName),
            Format::Ini if table.is_empty() && has_sections => rest.splitn(2, '.').collect(),
            Format::Dotenv | Format::Ini => vec![rest],
            _ => rest.split('.').collect(),
        };
        let path = table.iter().cloned().chain(new.into_iter().map(str::to_owned)).collect();
        Ok(Self { path, existing: table.len(), nodes })
    }

    /// Whether `after` has `value` for this key, and for each other what `before` has.
    pub fn is_only_change(&self, before: &Document, after: &Document, value: Option<&str>) -> bool {
        let (_, others_before) = self.partition(before);
        let (own, others_after) = self.partition(after);
        // As written, since a dotenv value may refer to the one that has changed.
        let as_written = |others: Vec<(Vec<String>, &Scalar)>| {
            let mut texts = Vec::new();
            for (path, scalar) in others {
                texts.push((path, scalar.written.clone().unwrap_or_else(|| scalar.text.clone())));
            }
            texts.sort();
            texts
        };
        own.is_empty() == value.is_none()
            && own.iter().all(|(_, scalar)| Some(scalar.text.as_str()) == value)
            && as_written(others_before) == as_written(others_after)
    }

    /// This key's scalars, and the others.
    fn partition<'a>(&self, document: &'a Document) -> (Scalars<'a>, Scalars<'a>) {
        let mut paths = paths(document);
        let scalars = document.scalars().map(|(node, it)| (std::mem::take(&mut paths[node]), it));
        // An emptied YAML table reads as a null.
        let scalars = scalars.filter(|(path, it)| {
            !(it.text.is_empty() && path.len() < self.path.len() && self.path.starts_with(path))
        });
        scalars.partition(|(path, _)| *path == self.path)
    }
}

type Scalars<'a> = Vec<(Vec<String>, &'a Scalar)>;

/// Each node's names and list positions.
fn paths(document: &Document) -> Vec<Vec<String>> {
    let mut paths: Vec<Vec<String>> = Vec::with_capacity(document.nodes.len());
    let mut items = vec![0_usize; document.nodes.len()];
    for node in &document.nodes {
        let mut path = node.parent.map_or(Vec::new(), |parent| paths[parent].clone());
        match (&node.name, node.parent) {
            (Some(name), _) => path.push(name.clone()),
            (None, Some(list)) => {
                path.push(items[list].to_string());
                items[list] += 1;
            }
            (None, None) => {}
        }
        paths.push(path);
    }
    paths
}

fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

/// The line break that a text uses.
pub fn line_break(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Puts whole lines in at the start of a line or at the end of the text, never joining another.
pub fn insert_lines(text: &str, at: usize, lines: &[String]) -> String {
    let (before, after, line_break) = (&text[..at], &text[at..], line_break(text));
    let gap = if before.is_empty() || before.ends_with(['\n', '\r']) { "" } else { line_break };
    [before, gap, &lines.join(line_break), line_break, after].concat()
}

/// Where the line after the one that holds this place starts.
pub fn next_line(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |offset| at + offset + 1)
}

/// Takes out each line that the range touches.
pub fn remove_lines(text: &str, range: &Range<usize>) -> String {
    let start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
    [&text[..start], &text[next_line(text, range.end)..]].concat()
}
