//! Seatbelt's conditions on a file.

use std::fmt;
use std::path::{Path, PathBuf};

use super::regex;
use crate::policy::{PolicyFile, Rule, Section};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Filter {
    Regex(String),
    /// A path and everything below it.
    Subpath(PathBuf),
    Literal(PathBuf),
    IsFolder,
    Not(Box<Filter>),
    /// Never empty; see [`Filter::any`].
    Any(Vec<Filter>),
    All(Vec<Filter>),
}

impl Filter {
    /// `None` stands for a filter that nothing meets, which Seatbelt cannot spell.
    pub fn any(filters: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut filters: Vec<_> = filters.into_iter().collect();
        if filters.len() > 1 { Some(Self::Any(filters)) } else { filters.pop() }
    }

    pub fn unless(self, exception: Option<Self>) -> Self {
        match exception {
            Some(exception) => Self::All(vec![self, Self::Not(exception.into())]),
            None => self,
        }
    }

    /// What one section of a file protects: the paths that it matches, and all below such folders.
    ///
    /// A filter cannot say that two expressions match the same folder. So below a folder that a
    /// rule matches, one that a later `!` matches is let through, and the caller must add the
    /// protected folders that exist.
    pub fn of_section(file: &PolicyFile, section: Section) -> Option<Self> {
        let rules: Vec<_> = file.rules().filter(|rule| rule.section == section).collect();
        let regex = |rule: &Rule, end: &str| {
            // `!*.pub` also makes an exception to `~/.ssh/*`.
            let base = if rule.negated && !rule.anchored { Path::new("/") } else { &rule.base };
            // The kernel sees real paths, and `/tmp` and `/var` are links.
            let base = dunce::canonicalize(base).unwrap_or_else(|_| base.to_owned());
            Self::Regex(regex::of_rule(rule, &base, file.ignore_case) + end)
        };
        let itself = |rule: &Rule| match regex(rule, "$") {
            regex if rule.folders_only => Self::All(vec![regex, Self::IsFolder]),
            regex => regex,
        };
        let below = |rule: &Rule| regex(rule, "/");
        Self::any([last_match(&rules, itself), last_match(&rules, below)].into_iter().flatten())
    }
}

/// Met if the last of the rules to match is no `!`.
fn last_match(rules: &[Rule], filter_of: impl Fn(&Rule) -> Filter) -> Option<Filter> {
    rules.chunk_by(|one, next| one.negated == next.negated).fold(None, |earlier, run| {
        let filters = run.iter().map(&filter_of);
        if run[0].negated {
            earlier.map(|earlier| earlier.unless(Filter::any(filters)))
        } else {
            Filter::any(earlier.into_iter().chain(filters))
        }
    })
}

impl fmt::Display for Filter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
        let list =
            |filters: &[Self]| filters.iter().map(Self::to_string).collect::<Vec<_>>().join("\n  ");
        match self {
            Self::Regex(regex) => write!(formatter, "(regex {})", quoted(regex)),
            Self::Subpath(path) => {
                write!(formatter, "(subpath {})", quoted(&path.to_string_lossy()))
            }
            Self::Literal(path) => {
                write!(formatter, "(literal {})", quoted(&path.to_string_lossy()))
            }
            Self::IsFolder => write!(formatter, "(vnode-type DIRECTORY)"),
            Self::Not(filter) => write!(formatter, "(require-not {filter})"),
            Self::Any(filters) => write!(formatter, "(require-any {})", list(filters)),
            Self::All(filters) => write!(formatter, "(require-all {})", list(filters)),
        }
    }
}
