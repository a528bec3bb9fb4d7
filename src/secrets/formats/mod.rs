//! Reads the formats that secrets are kept in into one kind of tree.

pub mod dotenv;
pub mod loose;
pub mod pem;
mod plain;
mod structured;

use std::path::Path;

use serde::Serialize;

use super::words::listed;

/// How a file was understood.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Dotenv,
    Json,
    Yaml,
    Toml,
    Ini,
    Netrc,
    Pgpass,
    Csv,
    Pem,
    /// One line and nothing else.
    Token,
    /// A program's source.
    Code,
    Text,
    Binary,
}

impl Format {
    /// The format that a file's name promises.
    pub fn by_name(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        // From the right, so that `.env.json` is JSON and `config.json.bak` is too.
        name.rsplit('.').find_map(|part| match part {
            "env" | "envrc" | "flaskenv" | "vars" => Some(Self::Dotenv),
            "json" | "jsonc" | "json5" | "tfstate" => Some(Self::Json),
            "yaml" | "yml" | "kubeconfig" => Some(Self::Yaml),
            "toml" => Some(Self::Toml),
            "ini" | "cfg" | "cnf" | "properties" | "npmrc" | "pypirc" | "s3cfg" => Some(Self::Ini),
            "netrc" | "_netrc" | "authinfo" => Some(Self::Netrc),
            "pgpass" => Some(Self::Pgpass),
            "csv" | "tsv" => Some(Self::Csv),
            _ if listed(SOURCE_ENDINGS, part) && part != name => Some(Self::Code),
            _ => None,
        })
    }

    /// Whether its names can be told from its values for sure.
    pub fn has_keys(self) -> bool {
        !matches!(self, Self::Csv | Self::Code | Self::Text | Self::Pem | Self::Binary)
    }

    fn by_contents(text: &str) -> Self {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let is_one_line = lines.clone().nth(1).is_none();
        let first =
            lines.find(|line| is_one_line || !line.starts_with(['#', ';'])).unwrap_or_default();
        if first.starts_with(pem::BEGIN) {
            Self::Pem
        } else if !is_one_line && plain::section_name(first).is_some() {
            Self::Ini
        } else if first.starts_with(['{', '[']) {
            Self::Json
        } else if dotenv::is_likely(text) {
            Self::Dotenv
        } else if first.starts_with("machine ") {
            Self::Netrc
        } else if first == "---" || first.starts_with("apiVersion:") {
            Self::Yaml
        } else if is_one_line {
            Self::Token
        } else {
            Self::Text
        }
    }
}

const SOURCE_ENDINGS: &str = " c cc cjs cpp cs dart ex exs go h java js jsx kt kts lua mjs php pl py rb rs scala swift tf ts tsx vue ";

/// A value with no structure of its own.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Scalar {
    pub text: String,
    /// How the file spells it, where that differs.
    pub written: Option<String>,
}

impl Scalar {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), written: None }
    }

    fn spelled(text: impl Into<String>, written: &str) -> Self {
        let text = text.into();
        Self { written: (text != written).then(|| written.to_owned()), text }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Table,
    List,
    Scalar(Scalar),
}

/// A key and what it holds. A node comes after its parent.
#[derive(Debug)]
pub struct Node {
    pub parent: Option<usize>,
    /// None for a list's item, and for the whole file.
    pub name: Option<String>,
    pub content: Content,
}

/// Where a file stops following its format. It quotes nothing from the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Flaw {
    pub line: usize,
    pub cause: &'static str,
}

/// A file's keys and values.
#[derive(Debug)]
pub struct Document {
    pub format: Format,
    pub nodes: Vec<Node>,
    pub flaws: Vec<Flaw>,
    /// Names from this node on may really be parts of a value.
    unsure_from: Option<usize>,
}

impl Document {
    /// Reads any text. What does not follow its format is searched for pairs.
    pub fn parse(path: &Path, text: &str) -> Self {
        let promised = Format::by_name(path);
        let mut document = Self::new(promised.unwrap_or_else(|| Format::by_contents(text)));
        let parsed = match document.format {
            Format::Json => structured::json(text, &mut document),
            Format::Yaml => structured::yaml(text, &mut document),
            Format::Toml => structured::toml(text, &mut document),
            Format::Dotenv => return dotenv::parse(text, &|_| None),
            _ => {
                plain::read(text, &mut document);
                Ok(())
            }
        };
        if let Err(line) = parsed {
            document.nodes.clear();
            if promised.is_none() {
                document.format =
                    if text.trim().contains('\n') { Format::Text } else { Format::Token };
                plain::read(text, &mut document);
            } else {
                document.flaws.push(Flaw { line, cause: "the syntax is not valid" });
                document.unsure_from = Some(0);
                loose::read(text, &mut document);
            }
        }
        document
    }

    pub(super) fn new(format: Format) -> Self {
        Self { format, nodes: Vec::new(), flaws: Vec::new(), unsure_from: None }
    }

    fn add(&mut self, parent: Option<usize>, name: Option<&str>, content: Content) -> usize {
        self.nodes.push(Node { parent, name: name.map(str::to_owned), content });
        self.nodes.len() - 1
    }

    /// Every scalar, with the index of its node.
    pub fn scalars(&self) -> impl Iterator<Item = (usize, &Scalar)> {
        self.nodes.iter().enumerate().filter_map(|(index, node)| match &node.content {
            Content::Scalar(scalar) => Some((index, scalar)),
            _ => None,
        })
    }

    /// The names of a node and its parents, from the inside out.
    pub fn names(&self, index: usize) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(index), |&index| self.nodes[index].parent)
            .filter_map(|index| self.nodes[index].name.as_deref())
    }

    /// How many nodes, from the first, have names that are surely keys.
    pub fn sure_nodes(&self) -> usize {
        if self.format.has_keys() { self.unsure_from.unwrap_or(self.nodes.len()) } else { 0 }
    }
}

/// Takes off one pair of matching quotes.
fn unquoted(text: &str) -> &str {
    ['"', '\'']
        .into_iter()
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(text)
}

/// Cuts off a comment that starts with one of `marks` after white space.
fn before_comment<'a>(text: &'a str, marks: &[char]) -> &'a str {
    let mut comments = text.match_indices(marks).map(|(at, _)| &text[..at]);
    comments.find(|before| before.ends_with([' ', '\t'])).unwrap_or(text).trim()
}
