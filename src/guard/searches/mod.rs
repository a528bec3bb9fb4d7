//! Narrows grep, ripgrep and the agents' own search tools so that they pass over protected files.

mod matches;

use std::collections::BTreeSet;
use std::path::Path;

use super::call::Search;
use super::context::Guard;
use super::decision::{LeftOut, Rewrite};
use super::exclusions::{ByName, MOST_EXCLUSIONS, literal_glob, ripgrep_globs};
use super::reach::found::{Found, Reached};
use super::refusal::{Advice, Attempt, Judged, Refusal};
use super::search_plan::{Plan, Root};
use crate::host::paths::native;
use crate::policy::{Hit, Operation, Spellings, Unjudged, Verdict};
use crate::programs::{self, Globs, Lister, NameListing, Selection};
use crate::shell::Edits;

/// Each path that find passes over takes five words.
const MOST_PRUNED: usize = 40;

impl Guard<'_> {
    pub(super) fn narrow_tool_search(&self, cwd: &Path, search: &Search) -> Judged<LeftOut> {
        let base = self.policy.spellings(cwd, true);
        let mut selection = Selection {
            skips_hidden: search.skips_hidden,
            follows_links: search.follows_links,
            globs: Globs::new(&search.globs, base.resolved(), search.ignores_glob_case),
            obeys_ignore_files_above: false,
            ..Selection::of_ripgrep()
        };
        selection.ignore_files.retain(|_| search.obeys_gitignore);
        selection.skipped_folders.push(".git".to_owned());
        search.file_type.iter().for_each(|name| selection.add_type(name));
        let (here, mut reaches) = ([String::new()], Vec::new());
        let mut may_match = search.patterns.is_empty();
        for typed in if search.roots.is_empty() { &here[..] } else { &search.roots } {
            for root in self.spellings(cwd, if typed.is_empty() { "." } else { typed })? {
                if let Verdict::Forbidden(hit) = self.inventory.judge(&root, Operation::Read)? {
                    return Err(self.read_refusal(&hit));
                }
                if root.is_dir() {
                    let reach = self.reach(&root, &selection)?;
                    may_match = may_match || matches::may_match(&search.patterns, &root, &reach);
                    reaches.push((typed, reach));
                } else if let Some(hit) = self.unreadable(&root)? {
                    return Err(self.read_refusal(&hit));
                }
            }
        }
        if !may_match {
            return Ok(LeftOut::default());
        }
        let by_name = ByName::new(&reaches.iter().map(|(_, reach)| reach).collect::<Vec<_>>(), &[]);
        let mut globs: BTreeSet<_> =
            by_name.globs.iter().map(|(glob, _)| format!("**/{glob}")).collect();
        for (position, found) in &by_name.namesakes {
            // By agent, a glob starts from the working folder or from the searched one.
            globs.extend(ripgrep_globs(reaches[*position].0, &found.inside, cwd));
            globs.insert(format!("/{}", literal_glob(&found.inside)));
        }
        let mut left_out = LeftOut::default();
        for (hit, is_required) in reaches.iter().flat_map(|(_, reach)| reach.hits()) {
            left_out.add(hit, is_required);
        }
        if globs.len() > MOST_EXCLUSIONS {
            return self
                .refuse_if_required(&left_out, Advice::SearchLess)
                .map(|()| LeftOut::default());
        }
        Ok(LeftOut {
            rewrite: (!globs.is_empty()).then(|| Rewrite::Exclude(globs.into_iter().collect())),
            ..left_out
        })
    }

    fn refuse_if_required(&self, left_out: &LeftOut, advice: Advice) -> Judged {
        match left_out.hits.iter().min_by_key(|hit| hit.rule.section) {
            Some(hit) if left_out.is_required => Err(Refusal::by_rule(hit, Attempt::Read, advice)),
            _ => Ok(()),
        }
    }

    pub(super) fn narrow_search(
        &self,
        search: &programs::Search,
        edits: &mut Edits,
        all: &mut LeftOut,
    ) -> Judged {
        let roots = self.roots(search)?;
        let mut left_out = LeftOut::default();
        for root in &roots {
            root.forbidden.iter().for_each(|hit| left_out.add(hit, true));
            root.reach.hits().for_each(|(hit, is_required)| left_out.add(hit, is_required));
        }
        if left_out.hits.is_empty() {
            return Ok(());
        }
        // Nothing would be left to search, or the same text runs again on other files.
        if let Some(hit) = &roots[0].forbidden
            && roots.iter().all(|root| root.forbidden.is_some())
            && !search.is_repeated
        {
            return Err(self.read_refusal(hit));
        }
        match (
            Plan::new(search, &roots).filter(|plan| plan.options.len() <= MOST_EXCLUSIONS),
            search.options_after,
        ) {
            (Some(plan), Some(after)) => {
                edits.insert_after(after, plan.options.into_iter().chain(plan.added_operands));
                plan.replaced.into_iter().for_each(|(word, paths)| edits.replace(word, paths));
                all.append(left_out);
                all.hits.extend(plan.left_out_by_name);
                Ok(())
            }
            (Some(plan), None) if plan.replaced.is_empty() && plan.options.len() < 16 => {
                self.refuse_if_required(&left_out, Advice::AddOptions(plan.options))
            }
            _ => self.refuse_if_required(&left_out, Advice::SearchLess),
        }
    }

    /// Keeps `[hide]` noise out of a recursive listing of names. That never refuses it.
    pub(super) fn narrow_listing(
        &self,
        listing: &NameListing,
        edits: &mut Edits,
        all: &mut LeftOut,
    ) {
        let NameListing { deepest, skips_hidden, lister, .. } = *listing;
        let selection = Selection { deepest, skips_hidden, ..Selection::default() };
        let is_left_out = |found: &Found| match lister {
            // Whoever looks for `*.log` wants to see it.
            Lister::Find { has_expression: true } => found.is_folder,
            Lister::Find { has_expression: false } => true,
            // These know only names, which may be ordinary in another place.
            Lister::Ls | Lister::Tree => !found.is_placed(),
        };
        let mut noise = Vec::new();
        for root in &listing.roots {
            let found = self.noise_below(&listing.cwd.join(native(root)), &selection);
            noise.extend(found.into_iter().filter(is_left_out).map(|found| (root.as_str(), found)));
        }
        noise.sort_by_key(|(_, found)| (!found.is_folder, found.inside.matches('/').count()));
        noise.truncate(if matches!(lister, Lister::Find { .. }) {
            MOST_PRUNED
        } else {
            MOST_EXCLUSIONS
        });
        if noise.is_empty() {
            return;
        }
        let entries: Vec<_> =
            noise.iter().map(|(root, it)| (*root, &*it.inside, it.is_folder)).collect();
        // As one piece, since words that repeat are inserted only once.
        edits.insert_after(listing.after, [listing.exclusions(&entries).join(" ")]);
        noise.iter().for_each(|(_, found)| all.add(&found.hit, false));
    }

    /// An operand that a wildcard or another program gave is left out if its folder is closed.
    fn unsearchable(&self, operand: &Spellings, is_swept_up: bool) -> Judged<Option<Hit>> {
        let path = &operand.names[0];
        let folder = if operand.is_folder() { path } else { path.parent().unwrap_or(path) };
        if is_swept_up && let Err(error) = self.policy.scope_in(folder).sound() {
            return Ok(Some(Unjudged::broken(path, error).as_hit()));
        }
        match self.inventory.judge_spellings(operand, operand.is_folder(), Operation::Read)? {
            Verdict::Forbidden(hit) => Ok(Some(hit)),
            Verdict::Allowed | Verdict::Hidden(_) => self.unmaskable(operand),
        }
    }

    fn roots<'s>(&self, search: &'s programs::Search) -> Judged<Vec<Root<'s>>> {
        let mut roots = Vec::new();
        for operand in &search.operands {
            let path = search.cwd.join(native(&operand.text));
            let spellings = self.policy.spellings(&path, true);
            let is_folder = spellings.is_folder();
            let is_searched = (search.is_recursive || !is_folder)
                && (operand.text.is_empty()
                    || search.selection.takes_operand(&operand.text, is_folder));
            let forbidden = if is_searched {
                self.unsearchable(&spellings, operand.is_swept_up)?
            } else {
                None
            };
            if let Some(hit) = &forbidden
                && !operand.is_swept_up
                && !is_folder
            {
                return Err(self.read_refusal(hit));
            }
            let reach = if is_searched && is_folder && forbidden.is_none() {
                self.reach(&path, &search.selection)?
            } else {
                Reached::default()
            };
            roots.push(Root { operand, forbidden, is_folder, reach });
        }
        Ok(roots)
    }
}
