//! Git commands that stage, overwrite or remove files in the working tree.

use super::command::{Git, known_texts};
use super::repository::Listing;
use super::repository::NAMES_ONLY;
use crate::programs::access::{Access, Effect, GitNarrowing, Transfer, Way};
use crate::programs::copying::Placing;
use crate::programs::patches::apply_diff;
use crate::programs::roles::Role;
use crate::shell::arguments::{Grammar, Parsed};
use crate::shell::error::Result;

const USE_DIFF: &str = "Leave out -p, or name other paths.";

impl Git<'_, '_> {
    fn touch_all(&mut self, files: &[String], effect: &Effect) {
        let Some(repository) = &self.repository else { return };
        files
            .iter()
            .for_each(|file| self.context.touch_path(repository.root.join(file), effect.clone()));
    }

    /// `None` if there are pathspecs and none of them is known.
    fn pathspecs(&mut self, parsed: &Parsed) -> Result<Option<Vec<String>>> {
        let mut pathspecs = known_texts(&parsed.operands);
        for list in parsed.values("--pathspec-from-file") {
            self.apply_to([list], Role::Read)?;
            let text = self.context.file_stream(self.state, &list.text).text(self.context)?;
            pathspecs.extend(text.split_terminator(['\n', '\0']).map(str::to_owned));
        }
        Ok((parsed.operands.is_empty() || !pathspecs.is_empty()).then_some(pathspecs))
    }

    /// An untracked secret that is staged can be printed from the index, and is soon pushed.
    pub(super) fn add(&mut self) -> Result<()> {
        let parsed = Grammar::valued(&["--pathspec-from-file --chmod"]).parse(self.args);
        let (Some(mut paths), Some(repository)) =
            (self.pathspecs(&parsed)?, self.repository.clone())
        else {
            return Ok(());
        };
        if parsed.has("-p --patch -i --interactive -e --edit") {
            return self.show_uncommitted(&paths, USE_DIFF);
        }
        if parsed.has("-u --update -n --dry-run") || paths.is_empty() && !parsed.has("-A --all") {
            return Ok(());
        }
        let policy = self.context.policy;
        let is_ordinary = |path: &String| {
            policy
                .judge(&repository.cwd.join(path), crate::policy::Operation::Read)
                .is_ok_and(|verdict| verdict == crate::policy::Verdict::Allowed)
        };
        if self.are_plain_files(&paths) && paths.iter().all(is_ordinary) {
            return Ok(());
        }
        let narrowing = self.by_pathspecs(if paths.is_empty() { &[":/"] } else { &[] });
        paths.extend(paths.is_empty().then(|| ":/".to_owned()));
        let options: &[_] = if parsed.has_abbreviated("-f --force") {
            &["--others"]
        } else {
            &["--others", "--exclude-standard"]
        };
        self.note_sweep(
            Listing { files: repository.files(options, &paths)?, is_partial: false },
            &paths,
            narrowing,
        );
        Ok(())
    }

    pub(super) fn remove(&mut self) -> Result<()> {
        let parsed = Grammar::valued(&["--pathspec-from-file"]).parse(self.args);
        let (Some(paths), Some(repository)) = (self.pathspecs(&parsed)?, self.repository.clone())
        else {
            return Ok(());
        };
        if !paths.is_empty() && !parsed.has("--cached -n --dry-run") {
            let options: &[_] = if self.has_changed() { &["--cached", "--others"] } else { &[] };
            self.touch_all(&repository.files(options, &paths)?, &Effect::Remove);
        }
        Ok(())
    }

    pub(super) fn rename(&mut self) {
        let parsed = Grammar::default().parse(self.args);
        if !parsed.has("-n --dry-run") {
            Placing::new(Way::Move).place(self.context, self.state, &parsed.operands, None);
        }
    }

    pub(super) fn clean(&mut self) -> Result<()> {
        let parsed = Grammar::valued(&["-e --exclude"]).parse(self.args);
        let (Some(paths), Some(repository)) = (self.pathspecs(&parsed)?, self.repository.clone())
        else {
            return Ok(());
        };
        if parsed.has("-n --dry-run") {
            return Ok(());
        }
        let letters: String = ['d', 'x', 'X']
            .into_iter()
            .filter(|letter| parsed.has(&format!("-{letter}")))
            .collect();
        let is_forced_twice = parsed.flags.iter().filter(|flag| flag.is("-f --force")).count() > 1;
        let mut question = vec![format!("-n{letters}{}", if is_forced_twice { "ff" } else { "" })];
        question.extend(
            parsed.values("-e --exclude").map(|pattern| format!("--exclude={}", pattern.text)),
        );
        question.extend(["--".to_owned()].into_iter().chain(paths));
        for line in repository.ask(&["clean"], &question)?.unwrap_or_default().concat().lines() {
            let Some(name) = line.strip_prefix("Would remove ") else { continue };
            let quoted = name
                .strip_prefix('"')
                .and_then(|name| name.strip_suffix('"'))
                .map(crate::shell::escapes::unescape);
            self.context.touch_path(
                repository.cwd.join(quoted.as_deref().unwrap_or(name)),
                Effect::RemoveTree,
            );
        }
        Ok(())
    }

    /// `checkout`, `restore` and `reset --hard` overwrite the files that differ. Moving between
    /// commits is ordinary work, and only what it would discard counts.
    pub(super) fn restore(&mut self) -> Result<()> {
        let verb = self.verb.text.as_str();
        let parsed = Grammar::valued(&["-b -B -s --source --orphan --pathspec-from-file --prefix"])
            .parse(self.args);
        let (revisions, paths) = match verb {
            "restore" | "checkout-index" => (
                known_texts(&parsed.values("-s --source").collect::<Vec<_>>()),
                self.pathspecs(&parsed)?.unwrap_or_default(),
            ),
            _ => self.revisions_and_paths(&parsed, 0),
        };
        if parsed.has("-p --patch") {
            return self.show_uncommitted(&paths, USE_DIFF);
        }
        if let (Some(prefix), Some(repository)) =
            (parsed.value("--prefix"), self.repository.clone())
        {
            let listing = Listing { files: repository.files(&[], &paths)?, is_partial: false };
            self.note_sweep(listing, &paths, GitNarrowing::Impossible("Name the paths to copy."));
            return self.apply_to([prefix], Role::MakeFolder);
        }
        let source = match verb {
            "reset" if parsed.has("--hard") => Some("HEAD"),
            "switch" if !parsed.has("-f --force --discard-changes") => return Ok(()),
            "checkout" | "switch" | "checkout-index"
                if paths.is_empty() && parsed.has("-f --force --discard-changes") =>
            {
                Some("HEAD")
            }
            "restore" if parsed.has("-S --staged") && !parsed.has("-W --worktree") => return Ok(()),
            _ if verb == "reset" || paths.is_empty() || parsed.has("--ours --theirs") => {
                return Ok(());
            }
            _ => revisions
                .first()
                .map(String::as_str)
                .or(parsed.has("-S --staged").then_some("HEAD")),
        };
        let changed = self.differing(source, &paths)?;
        self.touch_all(&changed, &Effect::Write(None));
        // From a commit that lacks them, files are removed.
        if let Some((source, repository)) = source
            .zip(self.repository.clone())
            .filter(|_| verb != "checkout" && !changed.is_empty())
        {
            let added = repository.ask(
                &[
                    &["diff", "--cached", "--no-renames", "--diff-filter=A"],
                    NAMES_ONLY,
                    &[source, "--"],
                ]
                .concat(),
                &paths,
            )?;
            self.touch_all(&added.unwrap_or_default(), &Effect::Remove);
        }
        Ok(())
    }

    /// The files that differ from a commit, or from the index. Unlike a list of names, a count of
    /// lines leaves out those that were only touched.
    fn differing(&self, source: Option<&str>, paths: &[String]) -> Result<Vec<String>> {
        let Some(repository) = &self.repository else { return Ok(Vec::new()) };
        let question =
            [&["diff", "--no-renames", "--numstat"], &NAMES_ONLY[1..], source.as_slice(), &["--"]]
                .concat();
        match repository.ask_about_working_tree(&question, paths)? {
            Some(counts) => Ok(counts
                .iter()
                .filter_map(|count| count.splitn(3, '\t').nth(2))
                .map(str::to_owned)
                .collect()),
            None if paths.is_empty() => Ok(Vec::new()),
            None => repository.files(&[], paths),
        }
    }

    pub(super) fn stash(&mut self) -> Result<()> {
        let parsed =
            Grammar { attached: "-U", ..Grammar::valued(&["-m --message"]) }.parse(self.args);
        let Some(repository) = self.repository.clone() else { return Ok(()) };
        let action = parsed
            .operands
            .first()
            .filter(|_| parsed.before_separator != Some(0))
            .map_or("push", |action| &action.text);
        let paths = known_texts(if action == "push" { &parsed.operands } else { &[] })
            .into_iter()
            .filter(|path| path != "push")
            .collect::<Vec<_>>();
        match action {
            "show" | "list"
                if parsed.has("-p --patch -U --unified --word-diff")
                    || action == "list" && parsed.has("-u") =>
            {
                let entry = parsed.operands.get(1).map_or("0", |entry| &entry.text);
                let entry = if entry.parse::<usize>().is_ok() {
                    format!("stash@{{{entry}}}")
                } else {
                    entry.to_owned()
                };
                let selection = if action == "list" {
                    vec!["-g".to_owned(), "stash".to_owned()]
                } else {
                    vec![
                        "--no-walk".to_owned(),
                        entry.clone(),
                        format!("{entry}^@"),
                        format!("^{entry}^1"),
                    ]
                };
                let listing = repository.history(&[vec!["-m".to_owned()], selection].concat())?;
                let listing = self.foreseen(&repository, listing, &[])?;
                self.note_sweep(
                    listing,
                    &[],
                    GitNarrowing::Impossible(
                        "Use `git diff stash^ stash`, which readignore narrows.",
                    ),
                );
            }
            "push" | "save" if parsed.has("-p --patch") => {
                self.show_uncommitted(&paths, USE_DIFF)?
            }
            "push" | "save" => {
                let changed = self.differing(Some("HEAD"), &paths)?;
                self.touch_all(&changed, &Effect::Disturb);
                if parsed.has_abbreviated("-u --include-untracked -a --all") {
                    let options: &[_] = if parsed.has("-a --all") {
                        &["--others"]
                    } else {
                        &["--others", "--exclude-standard"]
                    };
                    let untracked = repository.files(
                        options,
                        &if paths.is_empty() { vec![":/".to_owned()] } else { paths },
                    )?;
                    self.touch_all(&untracked, &Effect::Remove);
                    // Like `add`, it puts them into the repository.
                    self.note_sweep(
                        Listing { files: untracked, is_partial: false },
                        &[],
                        GitNarrowing::Impossible("Name the paths to stash."),
                    );
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn apply(&mut self) -> Result<()> {
        let parsed = Grammar::valued(&["-p --directory --exclude --include"]).parse(self.args);
        self.apply_to(parsed.operands.iter().copied(), Role::Read)?;
        if parsed.has("--check --stat --numstat --summary --cached --abort --skip --continue") {
            return Ok(());
        }
        let state = self.repository.as_ref().map_or_else(
            || self.state.clone(),
            |repository| self.state.in_folder(&repository.root.to_string_lossy()),
        );
        let files =
            parsed.operands.iter().map(|file| self.context.file_stream(self.state, &file.text));
        let diffs: Vec<_> =
            files.chain(parsed.operands.is_empty().then(|| self.context.input_stream())).collect();
        let stripped = parsed.value("-p").and_then(|count| count.text.parse().ok()).unwrap_or(1);
        diffs.iter().try_for_each(|diff| apply_diff(self.context, &state, diff, Some(stripped)))
    }

    /// `clone` of a local repository, and `worktree add`.
    pub(super) fn second_checkout(&mut self) {
        let parsed = Grammar::valued(&["-b -B --branch --depth -o --origin -c --config --reason"])
            .parse(self.args);
        let (from, to) = match (self.verb.text.as_str(), parsed.operands.as_slice()) {
            ("worktree", [action, to, ..]) if action.text == "add" => (
                self.repository.as_ref().map(|repository| repository.root.clone()),
                to.text.as_str(),
            ),
            ("clone", [from, rest @ ..]) => {
                let name = from
                    .text
                    .trim_end_matches('/')
                    .trim_end_matches(".git")
                    .rsplit('/')
                    .next()
                    .unwrap_or_default();
                (
                    self.state
                        .locate(from.text.trim_start_matches("file://"))
                        .filter(|from| from.is_dir()),
                    rest.first().map_or(name, |to| &to.text),
                )
            }
            _ => return,
        };
        let Some(to) = self.state.locate(to) else { return };
        self.context.make_folder(&to);
        if let Some(from) = from {
            self.context.note(Access::Transfer(Transfer {
                from,
                to,
                way: Way::Checkout,
                selection: Default::default(),
            }));
        }
    }
}
