//! The tree that every format is read into.

use std::ops::Range;
use std::path::Path;

use serde::Serialize;

use crate::secrets::words::listed;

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
    /// Terraform's variables.
    #[serde(rename = "tfvars")]
    Hcl,
    Python,
    Php,
    /// Another program's source.
    Code,
    Text,
    Binary,
}

impl Format {
    /// The format that a file's name promises.
    pub fn by_name(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        // Copies such as `.env~`, `#.env#` and `.env_backup`.
        let copy = name.trim_start_matches('#').strip_prefix(".env");
        if copy
            .is_some_and(|rest| !rest.contains('.') && rest.starts_with(['~', '#', '_', '-', ' ']))
        {
            return Some(Self::Dotenv);
        }
        // From the right, so that `.env.json` is JSON and `config.json.bak` is too.
        name.rsplit('.').find_map(|part| match part {
            "env" | "envrc" | "flaskenv" | "vars" => Some(Self::Dotenv),
            "json" | "jsonc" | "json5" | "tfstate" => Some(Self::Json),
            "yaml" | "yml" | "kubeconfig" => Some(Self::Yaml),
            "toml" => Some(Self::Toml),
            "ini" | "cfg" | "cnf" | "properties" | "npmrc" | "pypirc" | "s3cfg" => Some(Self::Ini),
            "netrc" | "_netrc" | "authinfo" => Some(Self::Netrc),
            "pgpass" => Some(Self::Pgpass),
            "tfvars" => Some(Self::Hcl),
            "py" if part != name => Some(Self::Python),
            "php" if part != name => Some(Self::Php),
            "csv" | "tsv" => Some(Self::Csv),
            _ if listed(SOURCE_ENDINGS, part) && part != name => Some(Self::Code),
            _ => None,
        })
    }

    /// As `peek` calls it.
    pub fn name(self) -> String {
        let name = serde_json::to_value(self).ok();
        name.as_ref().and_then(|name| name.as_str()).unwrap_or("text").to_owned()
    }

    /// Whether its names can be told from its values for sure.
    pub fn has_keys(self) -> bool {
        !matches!(self, Self::Csv | Self::Code | Self::Text | Self::Pem | Self::Binary)
    }

    pub fn is_code(self) -> bool {
        matches!(self, Self::Code | Self::Python | Self::Php)
    }

    /// Whether every value of a sound file is in its tree.
    pub fn is_all_keys(self) -> bool {
        !self.is_code() && !matches!(self, Self::Text | Self::Pem | Self::Hcl)
    }
}

const SOURCE_ENDINGS: &str = " c cc cjs cpp cs dart ex exs go h java js jsx kt kts lua mjs pl rb \
    rs scala swift tf ts tsx vue ";

/// A value with no structure of its own.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Scalar {
    pub text: String,
    /// How the file spells it, where that differs.
    pub written: Option<String>,
    /// What other loaders make of a dotenv value.
    pub other_readings: Vec<String>,
    /// Whether it is only a part of an expression, whose value is not known.
    pub is_computed: bool,
}

impl Scalar {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub(super) fn spelled(text: impl Into<String>, written: &str) -> Self {
        let text = text.into();
        Self { written: (text != written).then(|| written.to_owned()), text, ..Self::default() }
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
    /// Known for INI's section headers, and for the literal scalars of dotenv, INI, JSON, TOML,
    /// Terraform, Python and PHP.
    pub extent: Option<Extent>,
}

/// Where a node stands in the text that was parsed, in bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Extent {
    /// In dotenv and INI, the entry's whole lines with the last line break. Elsewhere, `value`.
    pub entry: Range<usize>,
    /// The value with its quotes, and without the space or comment around it.
    pub value: Range<usize>,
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
    pub(super) unsure_from: Option<usize>,
}

impl Document {
    pub(crate) fn new(format: Format) -> Self {
        Self { format, nodes: Vec::new(), flaws: Vec::new(), unsure_from: None }
    }

    pub(super) fn add(
        &mut self,
        parent: Option<usize>,
        name: Option<&str>,
        content: Content,
    ) -> usize {
        self.nodes.push(Node { parent, name: name.map(str::to_owned), content, extent: None });
        self.nodes.len() - 1
    }

    /// Says where the node that was added last stands.
    pub(super) fn locate(&mut self, entry: Range<usize>, value: Range<usize>) {
        if let Some(node) = self.nodes.last_mut() {
            node.extent = Some(Extent { entry, value });
        }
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
