//! What the inventory answers with.

use std::path::{Path, PathBuf};

use crate::host::files::Kind;
use crate::host::paths::slashed;
use crate::policy::{Policy, Protection, Unjudged};

/// A file, pipe or folder that a rule other than `[hide]` matches.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Protected {
    /// The name that the rule matched.
    pub path: PathBuf,
    /// Where that leads, if a link is on the way.
    pub target: Option<PathBuf>,
    /// Of what it leads to. `Link` if that is nothing.
    pub kind: Kind,
    pub protection: Protection,
}

impl Protected {
    pub fn real_path(&self) -> &Path {
        self.target.as_deref().unwrap_or(&self.path)
    }

    /// Whether a rule matches something by a path through this link.
    pub(super) fn is_on_a_rules_way(&self, policy: &Policy) -> bool {
        let scope = self.path.parent().map(|folder| policy.scope_in(folder));
        scope.is_some_and(|scope| scope.leads_through(&slashed(&self.path)))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listing {
    /// Each file under `[read]`, `[use]` or `[mask]` is here by itself. A folder under `[edit]` or
    /// `[delete]` stands for what it holds.
    pub protected: Vec<Protected>,
    /// Every symbolic link, protected or not. Only a listing of all below a folder has them.
    pub links: Vec<PathBuf>,
    pub policy_files: Vec<PathBuf>,
    pub unjudged: Vec<Unjudged>,
    /// The first file of a data set that a call's mask does not read. A call may not know of one.
    pub surplus_data: Option<PathBuf>,
    /// Whether some folders were taken from the index without a look at them.
    pub has_unchecked: bool,
}

impl Listing {
    pub(super) fn append(&mut self, mut other: Self) {
        self.protected.append(&mut other.protected);
        self.policy_files.append(&mut other.policy_files);
        self.unjudged.append(&mut other.unjudged);
        self.surplus_data = self.surplus_data.take().or(other.surplus_data);
        self.has_unchecked |= other.has_unchecked;
    }

    /// Adds those that a rule matches by their own names.
    pub(super) fn add_links(&mut self, links: Vec<Protected>) {
        let is_protected = |link: &Protected| !link.protection.without_noise().is_empty();
        self.protected.extend(links.into_iter().filter(is_protected));
    }
}
