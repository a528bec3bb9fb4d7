//! Rules, and the verdicts that carry them.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::host::glob::matches_path;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Section {
    Read,
    Use,
    Mask,
    Edit,
    Delete,
    Hide,
}

impl Section {
    pub const ALL: [Self; 6] =
        [Self::Read, Self::Use, Self::Mask, Self::Edit, Self::Delete, Self::Hide];
    /// The sections whose files the agent may not read, the strictest first.
    pub const UNREADABLE: [Self; 2] = [Self::Read, Self::Use];
    /// The sections whose files' secret values are masked, the strictest first.
    pub const MASKED: [Self; 3] = [Self::Read, Self::Use, Self::Mask];

    pub fn is_unreadable(self) -> bool {
        Self::UNREADABLE.contains(&self)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Use => "use",
            Self::Mask => "mask",
            Self::Edit => "edit",
            Self::Delete => "delete",
            Self::Hide => "hide",
        }
    }
}

impl fmt::Display for Section {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "[{}]", self.name())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Operation {
    Read,
    Write,
    Delete,
}

impl Operation {
    /// The sections that forbid this operation, the strictest first.
    pub fn forbidden_by(self) -> &'static [Section] {
        match self {
            Self::Read => &Section::UNREADABLE,
            Self::Write => &[Section::Read, Section::Use, Section::Edit],
            Self::Delete => &[Section::Delete],
        }
    }
}

/// One pattern of a policy file. A line with braces or backslashes gives several.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    pub section: Section,
    /// The line as typed, without its comment.
    pub text: String,
    pub file: Arc<Path>,
    pub line: u32,
    pub negated: bool,
    /// In git's syntax, with no `!` and no leading or trailing slash.
    pub glob: String,
    /// The absolute folder that `glob` is relative to.
    pub base: Arc<Path>,
    /// Otherwise `glob` matches a name at any depth below `base`.
    pub anchored: bool,
    pub folders_only: bool,
    /// Whether it counts as `[hide]` because it names well-known noise before any header.
    pub classified: bool,
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "`{}` ({}, {}:{})",
            self.text,
            self.section,
            self.file.display(),
            self.line
        )
    }
}

impl Rule {
    /// Whether it matches a file of this name wherever that lies.
    pub fn matches_name(&self, name: &[u8]) -> bool {
        !self.anchored && !self.folders_only && matches_path(self.glob.as_bytes(), name, true)
    }

    /// As [`Display`](fmt::Display), with the file's name relative to `folder`.
    pub fn seen_from(&self, folder: &Path) -> String {
        Self { file: crate::host::paths::relative(&self.file, folder).into(), ..self.clone() }
            .to_string()
    }
}

impl serde::Serialize for Rule {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let file = self.file.to_string_lossy();
        let Self { text, section, line, .. } = self;
        serde_json::json!({ "text": text, "section": section, "file": file, "line": line })
            .serialize(serializer)
    }
}

/// The sections that match a path, or that one header names.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Protection(u8);

impl Protection {
    pub fn has(self, section: Section) -> bool {
        self.0 & (1 << section as u8) != 0
    }

    pub fn is_unreadable(self) -> bool {
        self.sections().any(Section::is_unreadable)
    }

    /// The strictest section that masks the file's values.
    pub fn masked_as(self) -> Option<Section> {
        Section::MASKED.into_iter().find(|&section| self.has(section))
    }

    /// The strictest first.
    pub fn sections(self) -> impl Iterator<Item = Section> {
        Section::ALL.into_iter().filter(move |&section| self.has(section))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Without `[hide]`, which only keeps noise away.
    pub fn without_noise(self) -> Self {
        Self(self.0 & !(1 << Section::Hide as u8))
    }

    pub fn to_byte(self) -> u8 {
        self.0
    }

    pub fn from_byte(byte: u8) -> Self {
        Self(byte)
    }

    pub fn add(&mut self, section: Section) {
        self.0 |= 1 << section as u8;
    }
}

/// A protected path, in the spelling that the rule matched.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hit {
    pub path: PathBuf,
    pub rule: Rule,
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub enum Verdict {
    Allowed,
    /// Noise: programs may read it, but it stays out of the agent's context.
    Hidden(Hit),
    Forbidden(Hit),
}
