//! Git commands that stage, overwrite or remove files in the working tree.

use super::command::GitCall;
use super::command::known_texts;
use super::repository::{or_everything, required};
use crate::host::glob::escape;
use crate::host::paths::{normalize, slashed};
use crate::programs::access::{Access, Cleaning, Effect, GitNarrowing, Unknown, Way};
use crate::programs::handlers::copying::Placing;
use crate::programs::handlers::patches::apply_diff;
use crate::programs::long_lists;
use crate::programs::spec::handler::GitCommand::*;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::role::Role;
use crate::shell::error::Result;
use crate::shell::escapes::unescape;
use crate::shell::quote;

pub const WITHOUT_PATCH: &str = "Leave out -p, or name other paths.";

impl GitCall<'_, '_> {
    /// An untracked secret that is staged can be printed from the index, and is soon pushed.
    pub fn add(&mut self) -> Result<()> {
        let parsed = self.parsed;
        let (Some(paths), Some(repository)) = (self.pathspecs()?, &self.repository) else {
            return Ok(());
        };
        if parsed.has(Meaning::Patch) {
            self.show_uncommitted(&paths, WITHOUT_PATCH);
            return Ok(());
        }
        let is_ordinary = |path: &String| !self.context.is_secret(&repository.cwd.join(path));
        if parsed.has_any(&[Meaning::OnlyTracked, Meaning::DryRun])
            || paths.is_empty() && !parsed.has(Meaning::All)
            || self.are_plain_files(&paths) && paths.iter().all(is_ordinary)
        {
            return Ok(());
        }
        let narrowing = self.by_pathspecs(if paths.is_empty() { &[":/"] } else { &[] });
        let options: &[_] = if parsed.has(Meaning::Force) {
            &["--others"]
        } else {
            &["--others", "--exclude-standard"]
        };
        let paths = or_everything(&paths);
        self.note_sweep(repository.files(options, &paths).into(), &paths, narrowing);
        Ok(())
    }

    /// The pathspecs of a command that removes files, unless they cannot be told.
    fn removed_pathspecs(&mut self) -> Result<Option<Vec<String>>> {
        if self.parsed.operands.iter().any(|operand| !operand.is_known()) {
            self.context.note_unknown(Unknown::FileRemoved);
        }
        self.pathspecs()
    }

    pub fn remove(&mut self) -> Result<()> {
        if self.parsed.has_any(&[Meaning::Staged, Meaning::DryRun]) {
            return Ok(());
        }
        if let Some(paths) = self.removed_pathspecs()?
            && let Some(repository) = &self.repository
            && !paths.is_empty()
        {
            let options: &[_] = if self.has_changed() { &["--cached", "--others"] } else { &[] };
            self.touch_all(required(repository.files(options, &paths))?, &Effect::Remove);
        }
        Ok(())
    }

    pub fn rename(&mut self) {
        if !self.parsed.has(Meaning::DryRun) {
            Placing::new(Way::Move).place(self.context, self.state, &self.parsed.operands, None);
        }
    }

    pub fn clean(&mut self) -> Result<()> {
        let parsed = self.parsed;
        if parsed.has(Meaning::DryRun) {
            return Ok(());
        }
        let (Some(paths), Some(repository)) = (self.removed_pathspecs()?, &self.repository) else {
            return Ok(());
        };
        // With `-n`, the command's own options only make git say what they would remove.
        let options = parsed.own_flags().filter(|flag| flag.meaning().is_some());
        let mut question: Vec<_> = options.map(|flag| flag.spelled()).collect();
        question.push("--".to_owned());
        question.extend(paths);
        let answer = required(repository.ask("clean", &["-n"], &question))?.concat();
        let unquoted =
            |name: &str| match name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) {
                Some(quoted) => unescape(quoted),
                None => name.to_owned(),
            };
        let mut names: Vec<_> = answer
            .lines()
            .filter_map(|line| line.strip_prefix("Would remove "))
            .map(unquoted)
            .collect();
        long_lists::shorten(self.context, self.state, &mut names, |name| Some(name));
        let subcommand = self.call.args[parsed.after_subcommand - 1].word;
        let after = subcommand.filter(|_| !self.context.is_repeated);
        // Where only ignored files go, a file is spared by not being ignored.
        let negation = if parsed.has(Meaning::OnlyIgnored) { "!" } else { "" };
        for name in names {
            let path = normalize(&repository.cwd.join(name));
            let sparing =
                path.strip_prefix(&repository.root).ok().zip(after).map(|(inside, after)| {
                    let pattern = escape(&String::from_utf8_lossy(&slashed(inside)));
                    (quote(&format!("--exclude={negation}/{pattern}")).to_string(), after)
                });
            self.context.note(Access::Clean(Cleaning { path, sparing }));
        }
        Ok(())
    }

    /// `checkout`, `restore` and `reset --hard` overwrite the files that differ. Moving between
    /// commits is ordinary work, and only what it would discard counts.
    pub fn restore(&mut self) -> Result<()> {
        let parsed = self.parsed;
        let Some(repository) = self.repository.clone() else { return Ok(()) };
        let (revisions, mut paths) = match self.command {
            Restore | CheckoutIndex => {
                let sources: Vec<_> = parsed.values(Meaning::Source).collect();
                (known_texts(&sources), known_texts(&parsed.operands))
            }
            Switch => (Vec::new(), Vec::new()),
            _ => self.revisions_and_paths(0),
        };
        paths.extend(self.listed_pathspecs()?);
        if parsed.has(Meaning::Patch) {
            self.show_uncommitted(&paths, WITHOUT_PATCH);
            return Ok(());
        }
        if let Some(prefix) = parsed.value(Meaning::Prefix) {
            let advice = GitNarrowing::Impossible("Name the paths to copy.");
            self.note_sweep(repository.files(&[], &paths).into(), &paths, advice);
            return self.apply_to([prefix], Role::MakeFolder);
        }
        let is_forced = parsed.has(Meaning::Force);
        let source = match self.command {
            Reset if is_forced => Some("HEAD"),
            Checkout | Switch | CheckoutIndex if is_forced && paths.is_empty() => Some("HEAD"),
            Restore if parsed.has(Meaning::Staged) && !parsed.has(Meaning::Worktree) => {
                return Ok(());
            }
            _ if self.command == Reset || paths.is_empty() || parsed.has(Meaning::Side) => {
                return Ok(());
            }
            _ if revisions.is_empty() && parsed.has(Meaning::Staged) => Some("HEAD"),
            _ => revisions.last().map(String::as_str),
        };
        let changed = self.modified(source, &paths)?;
        let may_remove = self.command != Checkout && !changed.is_empty();
        self.touch_all(changed, &Effect::Write(None));
        // From a commit that lacks them, files are removed. If git cannot find the commit, all
        // have just been counted as overwritten.
        if may_remove
            && let Some(source) = source
            && let Ok(added) =
                repository.differing(&["--cached", "--diff-filter=A", source, "--"], &paths)
        {
            self.touch_all(added, &Effect::Remove);
        }
        Ok(())
    }

    /// The files that differ from a commit, or from the index. Unlike a list of names, a count of
    /// lines leaves out those that were only touched.
    pub fn modified(&self, source: Option<&str>, paths: &[String]) -> Result<Vec<String>> {
        let Some(repository) = &self.repository else { return Ok(Vec::new()) };
        let options = ["--no-renames", "--numstat", "-z", "--no-relative"];
        match repository.ask("diff", &[&options[..], source.as_slice(), &["--"]].concat(), paths) {
            Ok(counts) => {
                let names = counts.iter().filter_map(|count| count.splitn(3, '\t').nth(2));
                Ok(names.map(str::to_owned).collect())
            }
            // The commit may be there by then, and differ in any file.
            Err(_) => required(repository.files(&[], &or_everything(paths))),
        }
    }

    /// `apply` and `am`.
    pub fn apply(&mut self) -> Result<()> {
        let parsed = self.parsed;
        if parsed.has(Meaning::DryRun) && !parsed.has(Meaning::Force) {
            return Ok(());
        }
        let mut state = self.state.clone();
        if let Some(repository) = &self.repository {
            state = state.in_folder(&repository.root.to_string_lossy());
        }
        if let Some(folder) = parsed.value(Meaning::Prefix) {
            state = state.in_folder(&folder.text);
        }
        let diff = self.context.input_of(self.call);
        apply_diff(self.context, &state, &diff, Some(parsed.number(Meaning::Strip).unwrap_or(1)))
    }
}
