//! Where Claude Code looks for Markdown, and what that turns out to ask for.

use std::path::{Path, PathBuf};

use crate::guard::Action;
use crate::host::files::{self, Kind, LookupError};
use crate::host::paths::{normalize, relative};
use crate::host::{Git, decode_text, git_root, printable, trace};
use crate::inventory::Inventory;
use crate::policy::{self, Generated, Operation, Policy, Verdict};

/// Claude Code passes over a larger instruction file.
const LARGEST_MARKDOWN: usize = 4 << 20;
/// Deep enough for a skill in a plugin's cache, and an end to a circle of links.
const DEEPEST_MARKDOWN: usize = 8;

pub struct Folders {
    /// Where Claude Code was started.
    pub launch: PathBuf,
    /// `~/.claude`.
    pub user: PathBuf,
    /// The one that holds the managed settings.
    pub managed: PathBuf,
}

#[derive(Debug, Default)]
pub struct Expansions {
    /// Why the call or prompt may not go on, if a protected file would be sent.
    pub refusal: Option<String>,
    /// The inline commands that would run, which the guard has yet to judge.
    pub commands: Vec<Action>,
    /// The other files that would be sent as they are, each with its text.
    pub texts: Vec<(PathBuf, String)>,
}

#[derive(Debug, thiserror::Error)]
pub enum ExpansionError {
    #[error(transparent)]
    Policy(#[from] policy::Error),
    #[error(transparent)]
    Lookup(#[from] LookupError),
}

impl Folders {
    /// Each `.claude` folder that applies wherever the agent works.
    pub(super) fn settings_folders(&self) -> Vec<PathBuf> {
        let above = self.launch.ancestors().chain([self.managed.as_path()]);
        let mut folders: Vec<_> = above.map(|folder| folder.join(".claude")).collect();
        if !folders.contains(&self.user) {
            folders.push(self.user.clone());
        }
        folders
    }

    /// The files below the launch folder that git tracks and that match one of these patterns.
    /// Claude Code loads them once the agent works in their folder.
    pub(super) fn tracked(&self, patterns: &[&str]) -> Vec<PathBuf> {
        let mut found = Vec::new();
        if git_root(&self.launch).is_some() {
            let pathspecs = patterns.iter().map(|pattern| format!(":(glob)**/{pattern}"));
            let listing = Git::new(&self.launch, "ls-files").args(["-z", "--"]).args(pathspecs);
            let mut add = |name: &[u8]| found.push(self.launch.join(&*decode_text(name)));
            if let Err(error) = listing.each_record(&mut add) {
                // To refuse here would close the whole project. The native rules still hold.
                trace!("nested instructions are unknown: {error}");
            }
        }
        found
    }
}

impl Expansions {
    /// Takes in a file that `source` asks for, and gives its text if it may be sent.
    pub(super) fn take_in(
        &mut self,
        inventory: &Inventory,
        policy: &Policy,
        path: &Path,
        source: &Path,
    ) -> Result<Option<String>, ExpansionError> {
        if kind_of(path)? != Some(Kind::File) {
            return Ok(None);
        }
        if let Verdict::Forbidden(hit) = inventory.judge(path, Operation::Read)? {
            let [source, path] = [source, path].map(|path| relative(path, policy.cwd()));
            self.refusal = Some(printable(&format!(
                "readignore refused this: {} would send the model {}, which is protected by {}. \
                 Write its name there without the `@`.",
                source.display(),
                path.display(),
                hit.rule.seen_from(policy.cwd())
            )));
            return Ok(None);
        }
        let text = text_of(path)?;
        self.texts.extend(text.clone().map(|text| (path.to_owned(), text)));
        Ok(text)
    }
}

/// The path that a mention in a file of `folder` stands for.
pub(super) fn mentioned_path(mention: &str, folder: &Path, policy: &Policy) -> PathBuf {
    normalize(&match mention.strip_prefix("~/") {
        Some(rest) => policy.places().home.join(rest),
        None => folder.join(mention),
    })
}

/// `None` too for what Claude Code cannot open either.
fn kind_of(path: &Path) -> Result<Option<Kind>, LookupError> {
    let is_no_name = |error: &LookupError| {
        use std::io::ErrorKind::{InvalidFilename, InvalidInput};
        matches!(error.cause.kind(), InvalidFilename | InvalidInput)
    };
    match files::kind(path) {
        Err(error) if error.is_denied() || is_no_name(&error) => Ok(None),
        kind => kind,
    }
}

pub(super) fn text_of(path: &Path) -> Result<Option<String>, LookupError> {
    if kind_of(path)? != Some(Kind::File) {
        return Ok(None);
    }
    match files::read(path, LARGEST_MARKDOWN) {
        Err(error) if error.is_denied() => Ok(None),
        Err(error) if error.cause.kind() == std::io::ErrorKind::FileTooLarge => Ok(None),
        bytes => Ok(bytes?.map(|bytes| decode_text(&bytes).into_owned())),
    }
}

/// Every Markdown file below a folder, through links.
pub(super) fn markdown_below(top: &Path) -> Result<Vec<PathBuf>, LookupError> {
    let (mut found, mut pending) = (Vec::new(), vec![(top.to_owned(), 0)]);
    while let Some((folder, depth)) = pending.pop() {
        let entries = match files::list(&folder) {
            Err(error) if error.is_denied() => continue,
            entries => entries?,
        };
        for entry in entries {
            let path = folder.join(&entry.name);
            let is_bulk = matches!(
                Generated::of(entry.name.as_encoded_bytes()),
                Some(Generated::Packages | Generated::VersionControl)
            );
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) {
                found.push(path);
            } else if entry.kind != Kind::File && depth < DEEPEST_MARKDOWN && !is_bulk {
                pending.push((path, depth + 1));
            }
        }
    }
    Ok(found)
}
