//! Narrows git commands with pathspecs that leave protected files out.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::context::Guard;
use super::decision::LeftOut;
use super::exclusions::{MOST_EXCLUSIONS, literal_glob};
use super::refusal::{Advice, Attempt, Judged, Refusal};
use crate::host::glob;
use crate::host::paths::{normalize, slashed};
use crate::inventory::Scopes;
use crate::policy::{self, Hit, Section, Unjudged};
use crate::programs::{GitNarrowing, GitSweep, Sweeping};
use crate::shell::{Edits, quote};

impl Guard<'_> {
    pub(super) fn narrow_git(
        &self,
        sweep: &GitSweep,
        edits: &mut Edits,
        all: &mut LeftOut,
    ) -> Judged {
        let (mut left_out, mut pathspecs) = (LeftOut::default(), BTreeSet::new());
        let sections: &[_] = if sweep.is_search {
            &[Section::Read, Section::Use, Section::Hide]
        } else {
            &Section::UNREADABLE
        };
        let attempt =
            if sweep.sweeping == Sweeping::Stage { Attempt::Stage } else { Attempt::Read };
        let link_targets = self.inventory.link_targets_in(&sweep.root);
        let mut scopes = Scopes::new(&self.inventory, &sweep.root);
        for file in &sweep.files {
            let path = sweep.root.join(file);
            let scope = scopes.inside(path.parent().unwrap_or(&sweep.root));
            if let Err(error) = scope.sound() {
                let (closed, inside) = self.closed_folder(&sweep.root, file, error);
                if pathspecs.insert(exclude_path(inside)) {
                    left_out.add(&closed.as_hit(), true);
                }
                continue;
            }
            let protection = scope.protection(&slashed(&path), false);
            let is_linked = !link_targets.is_empty() && link_targets.contains(&path);
            if protection.is_empty() && !is_linked {
                continue;
            }
            let mut hit = None;
            // Staging a `[mask]` file shows nothing.
            if is_linked || protection.has(Section::Mask) && attempt == Attempt::Read {
                hit = self
                    .unreadable(&path)?
                    .filter(|hit| attempt == Attempt::Read || hit.rule.section.is_unreadable());
            }
            let by_name =
                scope.rule(&slashed(&path), false, sections).map(|rule| Hit { path, rule });
            let Some(hit) = hit.or(by_name) else { continue };
            let is_required = hit.rule.section != Section::Hide;
            let names = |named: &PathBuf| hit.path.starts_with(normalize(named));
            for named in sweep.named.iter().filter(|named| names(named)) {
                if self.policy.protection(named, named.is_dir())?.is_unreadable() {
                    return Err(Refusal::by_rule(&hit, attempt, Advice::LeaveOut));
                }
            }
            let is_wanted = |named: &PathBuf| {
                names(named)
                    && self
                        .policy
                        .protection(named, true)
                        .is_ok_and(|sections| sections.has(Section::Hide))
            };
            if is_required || !sweep.named.iter().any(is_wanted) {
                pathspecs.insert(self.pathspec(&sweep.root, file, hit.rule.section)?);
                left_out.add(&hit, is_required);
            }
        }
        if sweep.is_partial || pathspecs.len() > MOST_EXCLUSIONS {
            let by_rule = self.rule_pathspecs(sweep, &left_out)?;
            left_out.is_required |= !by_rule.is_empty();
            if pathspecs.len() > MOST_EXCLUSIONS {
                pathspecs.clear();
            }
            pathspecs.extend(by_rule);
        }
        match sweep.narrowing {
            _ if pathspecs.is_empty() => Ok(()),
            GitNarrowing::Pathspecs { after: Some(after), first }
                if pathspecs.len() <= 2 * MOST_EXCLUSIONS =>
            {
                edits.insert_after(
                    after,
                    first
                        .iter()
                        .map(|&word| word.to_owned())
                        .chain(pathspecs.iter().map(|pathspec| quote(pathspec))),
                );
                all.append(left_out);
                Ok(())
            }
            _ if !left_out.is_required => Ok(()),
            ref narrowing => {
                let advice = match narrowing {
                    GitNarrowing::Impossible(other_way) => Advice::Alternative(other_way),
                    GitNarrowing::Pathspecs { .. } => Advice::NamePaths,
                };
                Err(match left_out.hits.iter().min_by_key(|hit| hit.rule.section) {
                    Some(hit) => Refusal::by_rule(hit, attempt, advice),
                    None => Refusal::UnlistedCommits(advice),
                })
            }
        }
    }

    /// Leaves out a file, by the outermost folder that is matched like it.
    fn pathspec(&self, root: &Path, file: &str, section: Section) -> Judged<String> {
        let mut outermost = file;
        for (at, _) in file.match_indices('/') {
            if self.policy.protection(&root.join(&file[..at]), true)?.has(section) {
                outermost = &file[..at];
                break;
            }
        }
        Ok(exclude_path(outermost))
    }

    /// The folder above a file whose policy is broken, and its path in the repository.
    fn closed_folder<'f>(
        &self,
        root: &Path,
        file: &'f str,
        error: policy::Error,
    ) -> (Unjudged, &'f str) {
        let mut folders = file.match_indices('/').map(|(at, _)| &file[..at]);
        let closed = folders.find(|it| self.policy.scope_in(&root.join(it)).sound().is_err());
        let inside = closed.unwrap_or(file);
        (Unjudged::broken(&root.join(inside), error), inside)
    }

    /// Pathspecs for the `[read]` rules themselves. They have no `!`, so they may leave out more.
    fn rule_pathspecs(&self, sweep: &GitSweep, left_out: &LeftOut) -> Judged<Vec<String>> {
        let files = if sweep.is_partial { self.policy.loaded_files() } else { Vec::new() };
        let rules = files
            .iter()
            .flat_map(|file| file.rules())
            .chain(left_out.hits.iter().map(|hit| hit.rule.clone()));
        let mut globs = BTreeSet::new();
        for rule in rules.filter(|rule| rule.section.is_unreadable() && !rule.negated) {
            let glob = if rule.anchored { rule.glob.clone() } else { format!("**/{}", rule.glob) };
            let glob =
                match (rule.base.strip_prefix(&sweep.root), sweep.root.strip_prefix(&rule.base)) {
                    (Ok(folder), _) => Path::new(&glob::escape(&folder.to_string_lossy()))
                        .join(glob)
                        .to_string_lossy()
                        .replace('\\', "/"),
                    (_, Ok(_)) if glob.starts_with("**/") => glob,
                    (_, Ok(folder)) => match Path::new(&glob).strip_prefix(folder) {
                        Ok(inside) => inside.to_string_lossy().into_owned(),
                        Err(_) => continue,
                    },
                    _ => continue,
                };
            globs.insert(format!("{glob}/**"));
            if !rule.folders_only {
                globs.insert(glob);
            }
        }
        Ok(globs
            .into_iter()
            .filter(|glob| !sweep.excluded.contains(glob))
            .map(|glob| format!(":(top,exclude,glob){glob}"))
            .collect())
    }
}

fn exclude_path(path: &str) -> String {
    // A name that is not text can only be matched by a wildcard.
    if path.contains(char::REPLACEMENT_CHARACTER) {
        format!(":(top,exclude){}", literal_glob(path))
    } else {
        format!(":(top,exclude,literal){path}")
    }
}
