//! `diff`, `show`, `log` and the rest that print patches.

use super::command::GitCall;
use super::repository::{FileNames, Repository};
use crate::host::paths::normalize;
use crate::programs::access::GitNarrowing;
use crate::programs::spec::handler::GitCommand::*;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::parse::Flag;
use crate::programs::spec::role::Role;
use crate::shell::Arg;
use crate::shell::error::Result;

/// Whether an option chooses what is compared, and is safe to pass on to git.
fn selects(flag: &Flag) -> bool {
    use Meaning::*;
    matches!(flag.meaning(), Some(Selects | Staged | FromRoot | FollowRenames | FullDiff))
}

impl GitCall<'_, '_> {
    pub fn diff(&mut self) -> Result<()> {
        let parsed = self.parsed;
        for range in parsed.values(Meaning::LineRange) {
            if let Some((_, file)) = range.text.rsplit_once(':') {
                self.apply_to([&range.part(file)], Role::Read)?;
            }
        }
        let (named, paths) = self.revisions_and_paths(0);
        let mut revisions = Vec::new();
        for revision in &named {
            if !matches!(self.command, Show | Diff) || !self.show_object(revision)? {
                revisions.push(revision.clone());
            }
        }
        let names_only_files = !named.is_empty() && revisions.is_empty() && paths.is_empty();
        if !self.prints_patch() || names_only_files {
            return Ok(());
        }
        let compares_outside = paths.len() == 2 && paths.iter().any(|path| self.is_outside(path));
        if self.command == Diff && (parsed.has(Meaning::NoIndex) || compares_outside) {
            return self.apply_to(parsed.operands.iter().copied(), Role::Tree);
        }
        let ignores_pathspecs = parsed.has_any(&[Meaning::FollowRenames, Meaning::FullDiff]);
        if self.are_plain_files(&paths) && !ignores_pathspecs {
            return self.read_last(paths.len());
        }
        let narrowing = match self.command {
            _ if ignores_pathspecs => GitNarrowing::Impossible(
                "Leave out --follow and --full-diff, or add --stat in place of the patch.",
            ),
            FormatPatch | RangeDiff => GitNarrowing::Impossible(
                "Use `git log -p`, which readignore narrows, or choose other commits.",
            ),
            // Without these, a commit that touches only what is left out would vanish from the log.
            Show | Log | Reflog if paths.is_empty() && parsed.before_separator.is_none() => {
                self.by_pathspecs(&["--full-history", "--sparse"])
            }
            _ => self.by_pathspecs(&[]),
        };
        let Some(repository) = &self.repository else { return Ok(()) };
        let listed = self.changed_files(repository, &revisions, &paths);
        let limits = if parsed.has(Meaning::FullDiff) { &[] } else { &paths[..] };
        let names = self.foreseen(repository, listed, limits);
        self.note_sweep(names, &paths, narrowing);
        Ok(())
    }

    pub fn prints_patch(&self) -> bool {
        let is_default = match self.command {
            Diff | Show | RangeDiff => {
                !self.parsed.has_any(&[Meaning::NamesOnly, Meaning::ChangedNames])
            }
            FormatPatch => true,
            _ => false,
        };
        is_default || self.parsed.has_any(&[Meaning::Patch, Meaning::MergePatch])
    }

    fn is_outside(&self, path: &str) -> bool {
        match (&self.repository, self.state.locate(path)) {
            (Some(repository), Some(path)) => !normalize(&path).starts_with(&repository.root),
            _ => true,
        }
    }

    /// `None` where git cannot be asked about just these changes.
    fn changed_files(
        &self,
        repository: &Repository,
        revisions: &[String],
        paths: &[String],
    ) -> Option<FileNames> {
        let parsed = self.parsed;
        if self.command == RangeDiff
            || parsed.has_any(&[Meaning::ListOnInput, Meaning::OtherCommits])
            || !self.args().iter().all(Arg::is_known)
        {
            return None;
        }
        // An option that we do not know may skip commits, so that a count reaches further back.
        let counts_hold = parsed.own_flags().all(|flag| flag.meaning().is_some());
        let mut selection = Vec::new();
        for flag in parsed.own_flags() {
            if selects(flag) || counts_hold && flag.means(Meaning::CommitCount) {
                selection.push(flag.spelled());
            } else if flag.means(Meaning::MergePatch) {
                // A combined diff prints only the files that differ from every parent.
                let is_combined = matches!(&*flag.name, "-c" | "--cc");
                selection.push(if is_combined { flag.spelled() } else { "-m".to_owned() });
            }
        }
        let is_counted = parsed.has(Meaning::CommitCount);
        match (self.command, revisions) {
            (Show, _) | (DiffTree, [_]) if !is_counted => {
                selection.extend(["--no-walk", "--cc"].map(str::to_owned));
            }
            (Reflog, _) => selection.push("-g".to_owned()),
            _ => {}
        }
        match (self.command, revisions) {
            (FormatPatch, [since])
                if !is_counted && !since.contains("..") && !parsed.has(Meaning::FromRoot) =>
            {
                selection.push(format!("{since}.."));
            }
            (Reflog, [action, rest @ ..]) if action == "show" => selection.extend_from_slice(rest),
            _ => selection.extend_from_slice(revisions),
        }
        selection.push("--".to_owned());
        selection.extend_from_slice(paths);
        match (self.command, revisions.len()) {
            (Diff | DiffIndex, _) | (DiffTree, 2) => {
                repository.differing(&[], &selection).ok().map(|files| Ok(files).into())
            }
            _ => repository.history(&selection),
        }
    }
}
