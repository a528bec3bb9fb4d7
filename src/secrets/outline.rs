//! A file's keys and shape, with none of its secrets.

use std::fmt::Write;
use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::formats::{Content, Document, Flaw, Format, Scalar, pem};
use super::issuers::{Issued, issuer_of};
use super::judge::{JudgedFile, Secrecy};
use super::labels::{HIDDEN, Labels};
use super::masker::search;
use super::matcher::{Matcher, Tuning};
use super::secret::{Judging, Reach};
use super::{files, looks};
use crate::host::printable;

const MOST_KEYS: usize = 2000;
const MOST_FLAWS: usize = 10;
/// A longer value is data, and no plain setting.
const MOST_SHOWN_BYTES: usize = 300;

/// How much of a file's values an outline has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Disclosure {
    /// None of them, as for a `[read]` file.
    Keys,
    /// Plain settings, and who issued each secret.
    Settings,
}

/// What `peek` shows.
#[derive(Debug, Serialize)]
pub struct Outline {
    pub format: Format,
    pub lines: usize,
    pub shows: Disclosure,
    pub keys: Vec<Key>,
    /// Whether keys are left out, because there are too many or they could be parts of a value.
    pub truncated: bool,
    pub problems: Vec<Flaw>,
    /// The keys that the file's template has and it lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<Missing>,
}

#[derive(Debug, Serialize)]
pub struct Missing {
    /// The template's name.
    pub template: String,
    pub keys: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Key {
    /// Such as `database.replicas[].host`. Empty where the format has no keys.
    pub name: String,
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub set: bool,
    /// None with [`Disclosure::Keys`], and where there is no value to speak of.
    #[serde(flatten)]
    pub holds: Option<Holds>,
}

/// What may be said of a value.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "holds", rename_all = "lowercase")]
pub enum Holds {
    Setting {
        value: String,
    },
    Placeholder,
    Secret {
        /// What stands around it, as in a URL.
        #[serde(skip_serializing_if = "Option::is_none")]
        value: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        issuer: Option<Issued>,
    },
}

impl Outline {
    /// Describes a file from its name and bytes, by its keys alone.
    pub fn new(path: &Path, bytes: &[u8]) -> Self {
        Self::disclosing(path, bytes, Disclosure::Keys)
    }

    pub fn disclosing(path: &Path, bytes: &[u8], shows: Disclosure) -> Self {
        let (keys, problems) = (Vec::new(), Vec::new());
        let format = Format::Binary;
        let binary =
            Self { format, lines: 0, shows, keys, truncated: false, problems, missing: None };
        let Some(text) = files::as_text(bytes) else { return binary };
        let file = JudgedFile::new(path, &text, Judging::DoubtIsSecret);
        let document = &file.document;
        let mut keys = match document.format {
            Format::Pem => pem::blocks(&text)
                .map(|block| Key {
                    name: String::new(),
                    kind: block.kind(),
                    set: true,
                    holds: None,
                })
                .collect(),
            _ => keys_of(&file, shows),
        };
        let truncated = keys.len() > MOST_KEYS
            || document.format.has_keys() && document.sure_nodes() < document.nodes.len();
        keys.truncate(MOST_KEYS);
        let problems = document.flaws.iter().take(MOST_FLAWS).copied().collect();
        Self {
            format: document.format,
            lines: text.lines().count(),
            keys,
            truncated,
            problems,
            ..binary
        }
    }

    /// Notes the keys of a template that the file lacks.
    pub(super) fn compare(&mut self, template_name: &str, template: &Document) {
        let own: FxHashSet<&str> = self.keys.iter().map(|key| key.name.as_str()).collect();
        let (labels, mut seen) = (Labels::new(template, &[]), FxHashSet::default());
        let names = template.scalars().filter(|(index, _)| *index < template.sure_nodes());
        let keys: Vec<String> = names
            .map(|(index, _)| labels.path(index))
            .filter(|name| {
                !own.contains(name.as_str()) && !name.contains(HIDDEN) && seen.insert(name.clone())
            })
            .take(MOST_KEYS)
            .collect();
        if !keys.is_empty() && !self.truncated {
            self.missing = Some(Missing { template: template_name.to_owned(), keys });
        }
    }

    /// The report for a terminal, under the name that the user gave the file.
    pub fn render(&self, file: &str) -> String {
        let lines = match self.lines {
            0 => String::new(),
            1 => ", 1 line".to_owned(),
            count => format!(", {count} lines"),
        };
        let withheld = if self.shows == Disclosure::Keys { "values" } else { "secrets" };
        let mut rows =
            vec![format!("{file}: {}{lines}; {withheld} are not shown", self.format.name())];
        let width = self.keys.iter().map(|key| key.name.len()).max().unwrap_or(0).min(60);
        for key in &self.keys {
            rows.push(
                format!("{:width$}  {}", key.name, key.state(self.shows)).trim_start().to_owned(),
            );
        }
        if self.keys.is_empty() && !self.format.has_keys() {
            rows.push(
                "a file of this kind has no keys to list; ask the user for what you need from it"
                    .into(),
            );
        } else if self.truncated {
            rows.push(
                "keys are left out: there are too many, or they could be parts of a value".into(),
            );
        }
        rows.extend(self.problems.iter().map(|flaw| format!("line {}: {}", flaw.line, flaw.cause)));
        if let Some(Missing { template, keys }) = &self.missing {
            rows.push(format!("missing, but in {template}: {}", keys.join(", ")));
        }
        rows.iter().fold(String::new(), |mut text, row| {
            let _ = writeln!(text, "{}", printable(row));
            text
        })
    }
}

impl Key {
    fn state(&self, shows: Disclosure) -> String {
        match &self.holds {
            _ if !self.set => "empty".to_owned(),
            None if shows == Disclosure::Keys => format!("set    {}", self.kind),
            None => format!("set      {}", self.kind),
            Some(Holds::Setting { value }) => format!("setting  {value}"),
            Some(Holds::Placeholder) => "placeholder".to_owned(),
            Some(Holds::Secret { value: Some(value), .. }) => format!("secret   {value}"),
            Some(Holds::Secret { issuer: Some(issuer), .. }) => format!("secret   {issuer}"),
            Some(Holds::Secret { .. }) => format!("secret   {}", self.kind),
        }
    }
}

/// One row for each different key and type, so that a long list of like items is one item.
fn keys_of(file: &JudgedFile, shows: Disclosure) -> Vec<Key> {
    let (document, mut seen) = (&file.document, FxHashSet::default());
    let labels = Labels::new(document, &file.found);
    // A setting may quote a secret that another key holds.
    let quotable = file.found.iter().filter(|secret| secret.reach != Reach::Labelled);
    let values = quotable.map(|secret| (&secret.value[..], secret.reach, 0));
    let secrets = Matcher::new(values, Tuning::QuickBuild);
    let quotes_secret = |text: &str| !search(text.as_bytes(), [&secrets]).spans.is_empty();
    let rows =
        document.nodes[..document.sure_nodes()].iter().enumerate().filter_map(|(index, node)| {
            let has_children =
                document.nodes.get(index + 1).is_some_and(|next| next.parent == Some(index));
            let name = labels.path(index);
            let (kind, set, holds) = match &node.content {
                Content::Scalar(scalar) if scalar.is_computed => ("expression", true, None),
                Content::Scalar(scalar) if scalar.text.is_empty() => ("string", false, None),
                Content::Scalar(scalar) if shows == Disclosure::Settings => {
                    let may_show = !name.is_empty() && !name.contains(HIDDEN);
                    let is_showable = |text: &str| {
                        may_show
                            && text.len() <= MOST_SHOWN_BYTES
                            && !text.contains('\n')
                            && !quotes_secret(text)
                    };
                    (kind_of(&scalar.text), true, holds(scalar, file.secrecy(index), &is_showable))
                }
                Content::Scalar(scalar) => (kind_of(&scalar.text), true, None),
                _ if has_children => return None,
                Content::Table => ("table", false, None),
                Content::List => ("list", false, None),
            };
            Some(Key { name, kind, set, holds })
        });
    rows.filter(|key| seen.insert(key.clone())).take(MOST_KEYS + 1).collect()
}

fn holds(scalar: &Scalar, secrecy: Secrecy, is_showable: &dyn Fn(&str) -> bool) -> Option<Holds> {
    let text = &scalar.text;
    match secrecy {
        Secrecy::Setting => is_showable(text).then(|| Holds::Setting { value: text.clone() }),
        Secrecy::Placeholder => Some(Holds::Placeholder),
        Secrecy::Whole => Some(Holds::Secret { value: None, issuer: issuer_of(text.trim()) }),
        Secrecy::Parts(parts) => {
            let issuer = parts.iter().find_map(|part| issuer_of(text.get(part.clone())?));
            let mut around = text.clone();
            parts.into_iter().rev().for_each(|part| around.replace_range(part, HIDDEN));
            Some(Holds::Secret { value: is_showable(&around).then_some(around), issuer })
        }
    }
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
