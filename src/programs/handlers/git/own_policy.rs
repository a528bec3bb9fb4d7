//! Git commands that would take the policy away.

use std::path::Path;

use super::command::GitCall;
use crate::programs::access::{Access, Tampering};
use crate::programs::spec::handler::GitCommand::*;
use crate::programs::spec::meaning::Meaning;
use crate::shell::error::Result;

impl GitCall<'_, '_> {
    /// Moving a trusted ref would replace the policy that is enforced from it.
    pub fn guard_trusted_refs(&mut self) {
        let trusted = &self.context.policy.settings().policy_refs;
        let is_trusted =
            |name: &str| trusted.iter().any(|trusted| Path::new(name).ends_with(trusted));
        let mut words = self.args().iter().map(|arg| arg.text.as_str());
        let moves_one = match self.command {
            UpdateRef => words.any(is_trusted),
            Fetch | Push => {
                words.any(|word| word.split_once(':').is_some_and(|(_, to)| is_trusted(to)))
            }
            _ => false,
        };
        if moves_one {
            self.context.note(Access::Tamper(Tampering::TrustedRef));
        }
    }

    /// A commit from before the policy has none, while the untracked secrets stay where they are.
    pub fn guard_policy_files(&mut self) -> Result<()> {
        let policy = self.context.policy;
        let changes_files = match self.command {
            Checkout | Switch | Revert => true,
            Reset => self.parsed.has_any(&[Meaning::Force, Meaning::KeepChanges]),
            _ => false,
        };
        let Some(repository) = &self.repository else { return Ok(()) };
        if !changes_files || !policy.settings().policy_refs.is_empty() {
            return Ok(());
        }
        let (revisions, paths) = self.revisions_and_paths(0);
        let in_force = policy.files_above(policy.cwd())?;
        let inside = in_force.iter().filter(|file| file.path.starts_with(&repository.root));
        let files: Vec<_> = inside.map(|file| file.path.to_string_lossy().into_owned()).collect();
        if !paths.is_empty() || files.is_empty() {
            return Ok(());
        }
        for revision in &revisions {
            // A branch that only the remote has is checked out from there.
            let (from, targets) = match (self.command, revision.as_str()) {
                (Revert, _) => (revision.as_str(), vec![format!("{revision}^")]),
                (_, "-") => ("HEAD", vec!["@{-1}".to_owned()]),
                _ => ("HEAD", vec![revision.clone(), format!("origin/{revision}")]),
            };
            // Git fails where the target names no commit yet, and then nothing can be told of it.
            let removed = |to: &String| {
                repository.differing(&["--diff-filter=D", from, to, "--"], &files).ok()
            };
            if let Some(file) = targets.iter().find_map(removed).and_then(|mut names| names.pop()) {
                self.context.note(Access::Tamper(Tampering::PolicyRemoval(file)));
                break;
            }
        }
        Ok(())
    }
}
