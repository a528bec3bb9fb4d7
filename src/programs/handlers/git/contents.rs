//! Git commands that print or copy whole files, from the working tree or from history.

use std::rc::Rc;

use super::command::GitCall;
use super::command::known_texts;
use super::repository::FileNames;
use crate::programs::access::{Access, Effect, GitNarrowing, Unknown};
use crate::programs::spec::handler::GitCommand;
use crate::programs::spec::meaning::Meaning;
use crate::programs::spec::role::Role;
use crate::shell::error::Result;
use crate::shell::marks;

/// Each revision of `git grep` costs a question. With more, the whole history is asked about once.
const MOST_SEARCHED_REVISIONS: usize = 4;

impl GitCall<'_, '_> {
    /// Notes a read if this names a file's contents, as `HEAD:path` or by id, and says whether so.
    pub fn show_object(&mut self, name: &str) -> Result<bool> {
        let Some(repository) = &self.repository else { return Ok(false) };
        // `@{12:00}` holds a colon, and `:/text` searches the messages.
        let after_braces =
            name.rfind('}').filter(|&at| name[..at].contains('{')).map_or(name, |at| &name[at..]);
        let paths = match after_braces.split_once(':') {
            _ if name.starts_with(":/") => Vec::new(),
            Some((_, path)) if marks::has_marks(path) => {
                self.context.note_unknown(Unknown::FileRead);
                return Ok(true);
            }
            Some((revision, path)) => {
                let path = match path.split_once(':') {
                    Some(("0" | "1" | "2" | "3", staged)) if revision.is_empty() => staged,
                    _ => path,
                };
                let is_relative = path.starts_with("./") || path.starts_with("../");
                vec![if is_relative { &repository.cwd } else { &repository.root }.join(path)]
            }
            None if name.len() >= 4 && name.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
                let names = repository.names_of_blob(name)?;
                names.iter().map(|path| repository.root.join(path)).collect()
            }
            None => Vec::new(),
        };
        let is_file = !paths.is_empty();
        for path in paths {
            // `show` lists a tree's names, and `diff` prints its files.
            if self.command == GitCommand::Diff {
                self.context.note(Access::Tree(path, Rc::default()));
            } else {
                self.context.touch_path(path, Effect::Read);
            }
        }
        Ok(is_file)
    }

    pub fn cat_file(&mut self) -> Result<()> {
        let parsed = self.parsed;
        if parsed.has(Meaning::NamesOnly) {
            return Ok(());
        }
        if let Some(repository) = &self.repository
            && parsed.has(Meaning::All)
        {
            let advice = GitNarrowing::Impossible("Name the objects that you need.");
            self.note_sweep(repository.everything(&[]), &[], advice);
        }
        for operand in &parsed.operands {
            self.show_object(&operand.text)?;
        }
        if parsed.has(Meaning::ListOnInput) {
            for line in self.context.input_text()?.lines() {
                self.show_object(line.strip_prefix("contents ").unwrap_or(line))?;
            }
        }
        Ok(())
    }

    /// The file may be gone from the working tree, so that only its position tells it.
    pub fn blame(&mut self) -> Result<()> {
        self.read_last(1)
    }

    pub fn grep(&mut self) -> Result<()> {
        let parsed = self.parsed;
        let (revisions, paths) =
            self.revisions_and_paths(usize::from(!parsed.lacks_first_operand()));
        if self.are_plain_files(&paths) {
            return self.read_last(paths.len());
        }
        let Some(repository) = self.repository.clone() else {
            if parsed.has(Meaning::NoIndex) {
                return self.apply_to([&self.call.program.part(".")], Role::Tree);
            }
            return Ok(());
        };
        let has_untracked =
            parsed.has_any(&[Meaning::Untracked, Meaning::NoIndex]) || self.has_changed();
        let mut options =
            vec!["--cached", if has_untracked { "--others" } else { "--recurse-submodules" }];
        if !parsed.has(Meaning::NoIgnore)
            && (parsed.has(Meaning::ObeyIgnore) || !parsed.has(Meaning::NoIndex))
        {
            options.push("--exclude-standard");
        }
        let mut names = FileNames::from(repository.files(&options, &paths));
        let known: Vec<_> = revisions
            .iter()
            .filter(|revision| !marks::has_marks(revision))
            .take(MOST_SEARCHED_REVISIONS)
            .collect();
        if known.len() < revisions.len() || self.has_changed() {
            names.add(self.foreseen(&repository, None, &paths));
        }
        let mut narrowing = self.by_pathspecs(&[]);
        for revision in known {
            if let Some((_, folder)) = revision.split_once(':') {
                // Pathspecs start from that folder, not from the root.
                narrowing = GitNarrowing::Impossible("Give the folder after `--`, not after `:`.");
                if self.show_object(revision)? && self.are_plain_files(&[folder.to_owned()]) {
                    names.files.retain(|file| file == folder);
                    continue;
                }
                names.files.retain(|file| file.starts_with(folder));
            }
            match repository.files(&[&format!("--with-tree={revision}")], &paths) {
                Ok(files) => names.files.extend(files),
                Err(_) => names.add(repository.everything(&paths)),
            }
        }
        self.note_sweep(names, &paths, narrowing);
        Ok(())
    }

    pub fn archive(&mut self) -> Result<()> {
        let (Some(repository), Some((tree, paths))) =
            (&self.repository, self.parsed.operands.split_first())
        else {
            return Ok(());
        };
        let paths = known_texts(paths);
        let mut names = FileNames::from(repository.files(&[], &paths));
        match repository.files(&[&format!("--with-tree={}", tree.text)], &paths) {
            Ok(files) => names.files.extend(files),
            Err(_) => names.add(repository.everything(&paths)),
        }
        if let Some((_, folder)) = tree.text.split_once(':') {
            names.files.retain(|file| file.starts_with(folder));
        }
        let advice = "Name the paths to archive, or leave these out with `':!PATH'`.";
        self.note_sweep(names, &[], GitNarrowing::Impossible(advice));
        Ok(())
    }

    /// `bundle create` and `fast-export` copy the whole history.
    pub fn export(&mut self) -> Result<()> {
        if let Some(repository) = &self.repository {
            let advice = GitNarrowing::Impossible("Ask the user to export the repository.");
            self.note_sweep(repository.everything(&[]), &[], advice);
        }
        Ok(())
    }

    /// `status` and `commit` can print a diff.
    pub fn verbose(&mut self) -> Result<()> {
        let is_shown = self.command == GitCommand::Status || self.parsed.has(Meaning::DryRun);
        if is_shown && self.parsed.has(Meaning::Verbose) || self.parsed.has(Meaning::Patch) {
            self.show_uncommitted(
                &[],
                "Leave out -v and -p, and use `git diff`, which readignore narrows.",
            );
        }
        Ok(())
    }
}
