//! Git commands that print files' contents, from the working tree or from history.

use std::rc::Rc;

use super::command::Git;
use super::repository::NAMES_ONLY;
use super::repository::{Listing, Repository};
use crate::programs::access::{Access, Effect, GitNarrowing};
use crate::programs::roles::Role;
use crate::shell::arguments::{Arg, Grammar, Parsed, is_listed};
use crate::shell::error::Result;
use crate::shell::marks;

const PATCH_OPTIONS: &str = "-p -u --patch -U --unified -c --cc --dd --patch-with-stat --patch-with-raw --binary --remerge-diff \
    --diff-merges --check -W --function-context";
const SUMMARY_OPTIONS: &str = "--stat --numstat --shortstat --dirstat --summary --compact-summary --name-only --name-status --raw \
    -s --no-patch --quiet -q";
/// Options that choose what is compared, and that are safe to pass on.
const SELECTING: &str = "--cached --staged --merge-base --all --branches --tags --remotes --reflog -g --walk-reflogs --first-parent \
    --no-merges --merges --full-diff --follow -m -c --cc --dd --no-walk --do-walk --not --root --ancestry-path --full-history --sparse \
    --topo-order --date-order --boundary --alternate-refs -i --regexp-ignore-case --all-match --invert-grep --since --after --until \
    --before --author --committer --grep --glob --exclude";
const COUNTING: &str = "-n --max-count --skip";
/// Options known to leave the choice of commits alone, so that a count still holds.
const COSMETIC: &str = "--oneline --format --pretty --graph --decorate --no-decorate --color --no-color --abbrev-commit --date \
    --reverse -w -b --ignore-all-space --word-diff --color-words -M --find-renames --no-ext-diff --stdout -o -r --no-commit-id";
const VALUED: &str = "-n --max-count --skip --since --after --until --before --author --committer --grep --glob --exclude -S -G -L -O -I \
    -o --output --output-directory --diff-filter --date";

impl Git<'_, '_> {
    /// `diff`, `show`, `log` and the rest that print patches.
    pub(super) fn diff(&mut self) -> Result<()> {
        let verb = self.verb.text.as_str();
        let parsed =
            Grammar { attached: "-U -M -C -B -l", ..Grammar::valued(&[VALUED]) }.parse(self.args);
        self.apply_to(parsed.values("--output"), Role::Write)?;
        for range in parsed.values("-L") {
            self.apply_to(
                [&range.part(range.text.rsplit(':').next().unwrap_or_default())],
                Role::Read,
            )?;
        }
        let patch_is_default = is_listed("diff difftool show format-patch range-diff", verb)
            && !parsed.has(SUMMARY_OPTIONS);
        let (mut revisions, paths) = self.revisions_and_paths(&parsed, 0);
        let had_revisions = !revisions.is_empty();
        if verb == "show" || verb == "diff" {
            revisions = revisions
                .into_iter()
                .filter_map(|revision| {
                    self.show_object(&revision)
                        .map(|is_file| (!is_file).then_some(revision))
                        .transpose()
                })
                .collect::<Result<_>>()?;
        }
        if !patch_is_default && !parsed.has_abbreviated(PATCH_OPTIONS)
            || had_revisions && revisions.is_empty() && paths.is_empty()
        {
            return Ok(());
        }
        let is_outside = |path: &String| {
            self.repository.as_ref().zip(self.state.locate(path)).is_none_or(
                |(repository, path)| {
                    !crate::host::paths::normalize(&path).starts_with(&repository.root)
                },
            )
        };
        if verb == "diff"
            && (parsed.has("--no-index") || paths.len() == 2 && paths.iter().any(is_outside))
        {
            return self.apply_to(parsed.operands.iter().copied(), Role::Tree);
        }
        let ignores_pathspecs = parsed.has("--follow --full-diff");
        let narrowing = match verb {
            _ if ignores_pathspecs => GitNarrowing::Impossible(
                "Leave out --follow and --full-diff, or add --stat in place of the patch.",
            ),
            "format-patch" | "range-diff" => GitNarrowing::Impossible(
                "Use `git log -p`, which readignore narrows, or choose other commits.",
            ),
            // Without these, a commit that touches only what is left out would vanish from the log.
            "show" | "log" | "whatchanged" | "reflog"
                if paths.is_empty() && parsed.before_separator.is_none() =>
            {
                self.by_pathspecs(&["--full-history", "--sparse"])
            }
            _ => self.by_pathspecs(&[]),
        };
        if self.are_plain_files(&paths) && !ignores_pathspecs {
            return self
                .apply_to(parsed.operands.iter().rev().take(paths.len()).copied(), Role::Read);
        }
        let Some(repository) = self.repository.clone() else { return Ok(()) };
        let listing = self.changed_files(&repository, &parsed, &revisions, &paths)?;
        self.note_sweep(listing, &paths, narrowing);
        Ok(())
    }

    fn changed_files(
        &self,
        repository: &Repository,
        parsed: &Parsed,
        revisions: &[String],
        paths: &[String],
    ) -> Result<Listing> {
        let verb = self.verb.text.as_str();
        let is_foreseeable = !parsed.has("--stdin") && self.args.iter().all(Arg::is_known);
        let is_count = |name: &str| name[1..].bytes().all(|byte| byte.is_ascii_digit());
        let is_understood = |name: &str| {
            is_count(name)
                || [SELECTING, COUNTING, COSMETIC, PATCH_OPTIONS, SUMMARY_OPTIONS]
                    .iter()
                    .any(|list| is_listed(list, name))
        };
        let counts_hold = parsed.flags.iter().all(|flag| is_understood(&flag.name));
        let mut selection = Vec::new();
        for flag in &parsed.flags {
            selection.extend(match &flag.value {
                _ if is_count(&flag.name) => {
                    counts_hold.then(|| self.args[flag.position].text.clone())
                }
                _ if flag.is("--remerge-diff --diff-merges") => Some("-m".to_owned()),
                _ if !(flag.is(SELECTING) || counts_hold && flag.is(COUNTING)) => None,
                Some(value) => Some(format!(
                    "{}{}{}",
                    flag.name,
                    if flag.name.len() > 2 { "=" } else { "" },
                    value.text
                )),
                None => Some(flag.name.clone()),
            });
        }
        let is_counted = parsed.flags.iter().any(|flag| is_count(&flag.name) || flag.is(COUNTING));
        match (verb, revisions) {
            ("show", _) | ("diff-tree", [_]) if !is_counted => {
                selection.extend(["--no-walk", "--cc"].map(str::to_owned))
            }
            ("reflog", _) => selection.push("-g".to_owned()),
            _ => {}
        }
        match (verb, revisions) {
            ("format-patch", [since])
                if !is_counted && !since.contains("..") && !parsed.has("--root") =>
            {
                selection.push(format!("{since}.."))
            }
            _ => selection.extend(
                revisions
                    .iter()
                    .filter(|revision| verb != "reflog" || *revision != "show")
                    .cloned(),
            ),
        }
        selection.extend(["--".to_owned()].into_iter().chain(paths.iter().cloned()));
        let listing = match (verb, revisions.len()) {
            _ if !is_foreseeable || verb == "range-diff" => None,
            ("diff" | "difftool" | "diff-files" | "diff-index", _) | ("diff-tree", 2) => {
                let files = repository.ask_about_working_tree(
                    &[&["diff", "--no-renames"], NAMES_ONLY].concat(),
                    &selection,
                )?;
                files.map(|files| Listing { files, is_partial: false })
            }
            _ => repository.history(&selection)?,
        };
        self.foreseen(repository, listing, if parsed.has("--full-diff") { &[] } else { paths })
    }

    /// Notes a read if this names a file's contents, as `HEAD:path` or by id, and says whether it does.
    fn show_object(&mut self, name: &str) -> Result<bool> {
        let Some(repository) = &self.repository else { return Ok(false) };
        let after_braces =
            name.rfind('}').filter(|&at| name[..at].contains('{')).map_or(name, |at| &name[at..]);
        let paths = match after_braces.split_once(':').filter(|_| !name.starts_with(":/")) {
            Some((_, path)) if marks::has_marks(path) => return Ok(true),
            Some((revision, path)) => {
                let staged = path
                    .split_once(':')
                    .filter(|(stage, _)| revision.is_empty() && is_listed("0 1 2 3", stage));
                let path = staged.map_or(path, |(_, path)| path);
                let folder = if path.starts_with("./") || path.starts_with("../") {
                    &repository.cwd
                } else {
                    &repository.root
                };
                vec![folder.join(path)]
            }
            None if name.len() >= 4 && name.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                repository
                    .names_of_blob(name)?
                    .iter()
                    .map(|path| repository.root.join(path))
                    .collect()
            }
            None => Vec::new(),
        };
        let is_file = !paths.is_empty();
        for path in paths {
            // `show` lists a tree's names, and `diff` prints its files.
            if self.verb.text == "diff" {
                self.context.note(Access::Tree(path, Rc::default()))
            } else {
                self.context.touch_path(path, Effect::Read)
            }
        }
        Ok(is_file)
    }

    pub(super) fn cat_file(&mut self) -> Result<()> {
        let parsed = Grammar::default().parse(self.args);
        if parsed.has("-e -t -s") || parsed.has("--batch-check") {
            return Ok(());
        }
        if let Some(repository) =
            self.repository.as_ref().filter(|_| parsed.has("--batch-all-objects"))
        {
            let listing = repository.everything(&[])?;
            self.note_sweep(
                listing,
                &[],
                GitNarrowing::Impossible("Name the objects that you need."),
            );
        }
        let input = if parsed.has("--batch --batch-command") {
            self.context.input_text()?
        } else {
            "".into()
        };
        let asked = input.lines().map(|line| line.strip_prefix("contents ").unwrap_or(line));
        parsed
            .operands
            .iter()
            .map(|operand| operand.text.as_str())
            .chain(asked)
            .try_for_each(|name| self.show_object(name).map(drop))
    }

    pub(super) fn blame(&mut self) -> Result<()> {
        let parsed =
            Grammar::valued(&["-L -S --contents --ignore-rev --ignore-revs-file --since --date"])
                .parse(self.args);
        self.apply_to(parsed.values("-S --contents --ignore-revs-file"), Role::Read)?;
        self.apply_to(parsed.operands.iter().copied(), Role::Word)?;
        self.apply_to(parsed.operands.last().copied(), Role::Read)
    }

    pub(super) fn grep(&mut self) -> Result<()> {
        let parsed =
            Grammar::valued(&["-e -f -m --max-count -A -B -C --context --max-depth --threads"])
                .parse(self.args);
        self.apply_to(parsed.values("-f"), Role::Read)?;
        let (revisions, paths) =
            self.revisions_and_paths(&parsed, usize::from(!parsed.has("-e -f")));
        if self.are_plain_files(&paths) {
            return self
                .apply_to(parsed.operands.iter().rev().take(paths.len()).copied(), Role::Read);
        }
        let Some(repository) = self.repository.clone() else {
            let cwd = self.state.locate(".").filter(|_| parsed.has("--no-index"));
            cwd.into_iter().for_each(|cwd| self.context.note(Access::Tree(cwd, Rc::default())));
            return Ok(());
        };
        let obeys_gitignore = if parsed.has("--no-index") {
            parsed.has("--exclude-standard")
        } else {
            !parsed.has("--no-exclude-standard")
        };
        let has_untracked = parsed.has_abbreviated("--untracked --no-index") || self.has_changed();
        let options = [
            ("--cached", true),
            ("--others", has_untracked),
            ("--exclude-standard", obeys_gitignore),
            ("--recurse-submodules", !has_untracked),
        ];
        let options: Vec<_> = options
            .into_iter()
            .filter_map(|(option, is_wanted)| is_wanted.then_some(option))
            .collect();
        let mut listing = Listing { files: repository.files(&options, &paths)?, is_partial: false };
        let mut narrowing = self.by_pathspecs(&[]);
        if revisions.len() > 4
            || revisions.iter().any(|revision| marks::has_marks(revision))
            || self.has_changed()
        {
            let listed = listing.files;
            listing = self.foreseen(&repository, None, &paths)?;
            listing.files.extend(listed);
        }
        for revision in revisions.iter().take(4).filter(|revision| !marks::has_marks(revision)) {
            if let Some((_, folder)) = revision.split_once(':') {
                // Pathspecs start from that folder, not from the root.
                narrowing = GitNarrowing::Impossible("Give the folder after `--`, not after `:`.");
                self.show_object(revision)?;
                listing.files.retain(|file| file.starts_with(folder));
            }
            listing.files.extend(repository.files(&[&format!("--with-tree={revision}")], &paths)?);
        }
        self.note_sweep(listing, &paths, narrowing);
        Ok(())
    }

    /// `archive`, `bundle` and `fast-export` copy files out of the repository.
    pub(super) fn export(&mut self) -> Result<()> {
        let parsed = Grammar::valued(&["-o --output --format --prefix --add-file --remote"])
            .parse(self.args);
        self.apply_to(parsed.values("-o --output"), Role::Write)?;
        self.apply_to(parsed.values("--add-file"), Role::Read)?;
        let Some(repository) = self.repository.clone() else { return Ok(()) };
        let first = parsed.operands.first().map_or("", |first| &first.text);
        let (mut listing, advice) = match self.verb.text.as_str() {
            "archive" => {
                let paths =
                    super::command::known_texts(parsed.operands.get(1..).unwrap_or_default());
                let mut files = repository.files(&[], &paths)?;
                files.extend(repository.files(&[&format!("--with-tree={first}")], &paths)?);
                (
                    Listing { files, is_partial: false },
                    "Name the paths to archive, or leave these out with `':!PATH'`.",
                )
            }
            "bundle" if first != "create" => return Ok(()),
            _ => (repository.everything(&[])?, "Ask the user to export the repository."),
        };
        if let Some((_, folder)) = first.split_once(':') {
            listing.files.retain(|file| file.starts_with(folder));
        }
        self.note_sweep(listing, &[], GitNarrowing::Impossible(advice));
        Ok(())
    }

    /// Commands that take a message from a file, or print a diff when verbose.
    pub(super) fn message(&mut self) -> Result<()> {
        let parsed = Grammar {
            attached: "-u -S",
            ..Grammar::valued(&["-m --message -F --file -t --template -C -c --author --date"])
        }
        .parse(self.args);
        self.apply_to(parsed.values("-F --file -t --template"), Role::Read)?;
        let is_shown =
            self.verb.text == "status" || self.verb.text == "commit" && parsed.has("--dry-run");
        if is_shown && parsed.has_abbreviated("-v --verbose")
            || self.verb.text == "commit" && parsed.has("-p --patch")
        {
            self.show_uncommitted(
                &[],
                "Leave out -v and -p, and use `git diff`, which readignore narrows.",
            )?;
        }
        Ok(())
    }

    /// The command prints uncommitted changes, and takes no pathspecs that would leave some out.
    pub(super) fn show_uncommitted(
        &mut self,
        paths: &[String],
        advice: &'static str,
    ) -> Result<()> {
        let Some(repository) = &self.repository else { return Ok(()) };
        let files = repository.ask_about_working_tree(
            &[&["diff", "--no-renames"], NAMES_ONLY, &["HEAD", "--"]].concat(),
            paths,
        )?;
        let listing = self.foreseen(
            repository,
            files.map(|files| Listing { files, is_partial: false }),
            paths,
        )?;
        self.note_sweep(listing, paths, GitNarrowing::Impossible(advice));
        Ok(())
    }
}
