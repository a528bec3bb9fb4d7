//! Git commands that would take the policy away.

use std::path::Path;

use super::command::Git;
use super::repository::NAMES_ONLY;
use crate::programs::access::Access;
use crate::shell::arguments::Grammar;
use crate::shell::error::Result;

impl Git<'_, '_> {
    /// Moving a trusted ref would replace the policy that is enforced from it.
    pub(super) fn guard_trusted_refs(&mut self) {
        let is_trusted = |name: &str| {
            self.context
                .policy
                .settings()
                .policy_refs
                .iter()
                .any(|trusted| Path::new(name).ends_with(trusted))
        };
        let moves_one = match self.verb.text.as_str() {
            "update-ref" | "symbolic-ref" => self.args.iter().any(|arg| is_trusted(&arg.text)),
            "fetch" | "push" => self
                .args
                .iter()
                .filter_map(|arg| arg.text.split_once(':'))
                .any(|(_, name)| is_trusted(name)),
            _ => false,
        };
        if moves_one {
            self.context.note(Access::Tamper(
                "it would move the git ref whose policy is trusted".to_owned(),
            ));
        }
    }

    /// A commit from before the policy has none, while the untracked secrets stay where they are.
    pub(super) fn guard_policy_files(&mut self) -> Result<()> {
        let verb = self.verb.text.as_str();
        let (Some(repository), "checkout" | "switch" | "reset" | "revert") =
            (&self.repository, verb)
        else {
            return Ok(());
        };
        let parsed = Grammar::valued(&["-b -B -c -C -m"]).parse(self.args);
        let (revisions, paths) = self.revisions_and_paths(&parsed, 0);
        let is_trusted_anyway = !self.context.policy.settings().policy_refs.is_empty();
        if is_trusted_anyway
            || !paths.is_empty()
            || verb == "reset" && !parsed.has("--hard --keep --merge")
        {
            return Ok(());
        }
        let in_force = self.context.policy.files_above(self.context.policy.cwd())?;
        let files: Vec<_> = in_force
            .iter()
            .filter(|file| file.path.starts_with(&repository.root))
            .map(|file| file.path.to_string_lossy().into_owned())
            .collect();
        for revision in revisions.iter().filter(|_| !files.is_empty()) {
            // A branch that only the remote has is checked out from there.
            let (from, targets) = match (verb, revision.as_str()) {
                ("revert", _) => (revision.as_str(), vec![format!("{revision}^")]),
                (_, "-") => ("HEAD", vec!["@{-1}".to_owned()]),
                _ => ("HEAD", vec![revision.clone(), format!("origin/{revision}")]),
            };
            let removed = |target: &String| {
                repository
                    .ask(
                        &[
                            &["diff", "--no-renames", "--diff-filter=D"],
                            NAMES_ONLY,
                            &[from, target, "--"],
                        ]
                        .concat(),
                        &files,
                    )
                    .transpose()
            };
            if let Some(file) =
                targets.iter().find_map(removed).transpose()?.and_then(|mut names| names.pop())
            {
                let advice = "`git show` and `git worktree add` reach that commit safely";
                self.context.note(Access::Tamper(format!(
                    "it would remove {file}, and so end the protection of this folder ({advice})"
                )));
                break;
            }
        }
        Ok(())
    }
}
