//! Which files below a folder a program would really open, by its own rules.

use std::path::{Path, PathBuf};

use super::file_types::names_of_type;
use crate::host::files::{self, Kind};
use crate::host::git_root;
use crate::host::paths::slashed;
use crate::policy::IgnoreList;
use crate::shell::glob;

const LARGEST_IGNORE_FILE: usize = 16 << 20;

/// The default selects everything. Where a rule is not understood, more is selected, never less.
#[derive(Debug, Default)]
pub struct Selection {
    pub follows_links: bool,
    pub deepest: Option<usize>,
    pub skips_hidden: bool,
    /// Ignore files that are obeyed, the strongest first.
    pub ignore_files: Vec<&'static str>,
    pub obeys_ignore_files_above: bool,
    /// As for `rg --glob`, relative to `globs_base`.
    pub globs: Option<Globs>,
    /// File names as for `rg --type`. None means any.
    pub types: Vec<&'static str>,
    /// As for grep's `--include` (true) and `--exclude`: the last match wins.
    pub file_names: Vec<(String, bool)>,
    pub skipped_folders: Vec<String>,
    /// As for tar, rsync and zip: a name, or the end of a path.
    pub skipped_paths: Vec<String>,
}

#[derive(Debug)]
pub struct Globs {
    list: IgnoreList,
    only_listed: bool,
    base: PathBuf,
}

impl Globs {
    pub fn new(globs: &[String], base: &Path, ignore_case: bool) -> Option<Self> {
        // With a glob that is too large to follow, every file may be taken.
        let lists = globs.iter().map(|glob| glob::expand_braces(glob.clone()).ok());
        let expanded = lists.collect::<Option<Vec<_>>>()?.concat();
        if expanded.is_empty() {
            return None;
        }
        let only_listed = expanded.iter().any(|glob| !glob.starts_with('!'));
        let list = IgnoreList::new(expanded.iter().map(String::as_str), ignore_case);
        Some(Self { list, only_listed, base: base.to_owned() })
    }
}

impl Selection {
    /// Ripgrep's defaults.
    pub fn of_ripgrep() -> Self {
        let ignore_files = vec![".rgignore", ".ignore", ".gitignore", ".git/info/exclude"];
        Self { skips_hidden: true, ignore_files, obeys_ignore_files_above: true, ..Self::default() }
    }

    pub fn add_type(&mut self, name: &str) {
        self.types.extend(names_of_type(name));
    }

    /// Whether grep would open a file that its command line names.
    pub fn takes_operand(&self, text: &str, is_folder: bool) -> bool {
        let text = text.trim_end_matches('/');
        let tails =
            || [text].into_iter().chain(text.match_indices('/').map(|(at, _)| &text[at + 1..]));
        self.takes_name(is_folder, |pattern| {
            tails().any(|tail| glob::matches(pattern, tail, false))
        })
    }

    fn takes_name(&self, is_folder: bool, matches: impl Fn(&str) -> bool) -> bool {
        if is_folder {
            return !self
                .skipped_folders
                .iter()
                .any(|pattern| matches(pattern.trim_end_matches('/')));
        }
        let last = self.file_names.iter().rev().find(|(pattern, _)| matches(pattern));
        last.map_or_else(
            || self.file_names.first().is_none_or(|(_, includes)| !includes),
            |(_, includes)| *includes,
        )
    }

    /// Starts to follow a walk of `root`.
    pub fn below<'a>(&'a self, root: &'a Path) -> Selector<'a> {
        let mut selector = Selector { selection: self, root, levels: Vec::new(), above: 0 };
        if !self.ignore_files.is_empty() {
            let mut folders: Vec<_> = root
                .ancestors()
                .take(if self.obeys_ignore_files_above { usize::MAX } else { 1 })
                .collect();
            selector.above = folders.len() - 1;
            let in_git = folders.last().is_some_and(|top| git_root(top).is_some());
            while let Some(folder) = folders.pop() {
                selector.load_level(folder, in_git);
            }
        }
        selector
    }
}

/// The ignore files of one folder.
struct Level {
    folder_length: usize,
    is_repository: bool,
    in_git: bool,
    lists: Vec<Option<IgnoreList>>,
}

/// A [`Selection`] part-way through a walk.
pub struct Selector<'a> {
    selection: &'a Selection,
    root: &'a Path,
    levels: Vec<Level>,
    /// How many of `levels` lie above the root.
    above: usize,
}

impl Selector<'_> {
    /// Whether the program opens this file, or enters this folder. Entries come in walk order.
    pub fn takes(&mut self, path: &Path, kind: Kind, depth: usize) -> bool {
        let Selection { deepest, follows_links, ignore_files, .. } = self.selection;
        if kind == Kind::Other
            || kind == Kind::Link && !follows_links
            || deepest.is_some_and(|deepest| depth > deepest)
        {
            return false;
        }
        self.levels.truncate(self.above + depth);
        let is_folder =
            kind == Kind::Folder || kind == Kind::Link && files::is_folder(path).unwrap_or(true);
        let is_taken = self.is_selected(path, is_folder);
        if is_taken && is_folder && !ignore_files.is_empty() {
            self.load_level(path, false);
        }
        is_taken
    }

    fn is_selected(&self, path: &Path, is_folder: bool) -> bool {
        let selection = self.selection;
        let bytes = slashed(path);
        let name = String::from_utf8_lossy(
            &bytes[memchr::memrchr(b'/', &bytes).map_or(0, |slash| slash + 1)..],
        );
        if !selection.takes_name(is_folder, |pattern| glob::matches(pattern, &name, false))
            || self.is_skipped_path(path, is_folder)
        {
            return false;
        }
        if let Some(globs) = &selection.globs {
            let relative = path.strip_prefix(&globs.base).map_or_else(|_| bytes.clone(), slashed);
            match globs.list.last_match(&relative, is_folder) {
                Some(is_listed) => return is_listed,
                // Agents differ in which folder their search tool's globs start from.
                None if globs.only_listed && !is_folder => {
                    return path.strip_prefix(self.root).is_ok_and(|inside| {
                        globs.list.last_match(&slashed(inside), false) == Some(true)
                    });
                }
                None => {}
            }
        }
        let is_ignored = self.is_ignored(&bytes, is_folder);
        if is_ignored == Some(true) {
            return false;
        }
        if !is_folder && !selection.types.is_empty() {
            return selection.types.iter().any(|pattern| glob::matches(pattern, &name, false));
        }
        is_ignored == Some(false) || !selection.skips_hidden || !name.starts_with('.')
    }

    fn is_skipped_path(&self, path: &Path, is_folder: bool) -> bool {
        self.selection.skipped_paths.iter().any(|pattern| {
            let inside = path.strip_prefix(self.root).unwrap_or(path).to_string_lossy();
            let root = self.root.file_name().unwrap_or_default().to_string_lossy();
            // A pattern that ends in a slash leaves out only folders.
            let pattern = if is_folder { pattern.trim_end_matches('/') } else { pattern };
            match pattern.strip_prefix("./").or_else(|| pattern.strip_prefix('/')) {
                Some(anchored) => glob::matches(anchored, &inside, false),
                None => [pattern.to_owned(), format!("*/{pattern}")]
                    .iter()
                    .any(|form| glob::matches(form, &format!("{root}/{inside}"), false)),
            }
        })
    }

    fn is_ignored(&self, path: &[u8], is_folder: bool) -> Option<bool> {
        let outermost_of_git =
            self.levels.iter().rposition(|level| level.is_repository).unwrap_or(0);
        self.selection.ignore_files.iter().enumerate().find_map(|(kind, name)| {
            let levels = if name.starts_with(".git") {
                &self.levels[outermost_of_git..]
            } else {
                &self.levels
            };
            levels.iter().rev().find_map(|level| {
                level.lists[kind]
                    .as_ref()?
                    .last_match(path.get(level.folder_length + 1..)?, is_folder)
            })
        })
    }

    fn load_level(&mut self, folder: &Path, starts_in_git: bool) {
        // Where a look-up fails, nothing is taken to be ignored.
        let is_repository = matches!(files::exists(&folder.join(".git")), Ok(true));
        let in_git =
            is_repository || self.levels.last().map_or(starts_in_git, |level| level.in_git);
        let is_above = self.levels.len() < self.above;
        let load = |name: &&str| {
            let applies = if name.starts_with(".git/") {
                is_repository
            } else {
                in_git || !name.starts_with(".git")
            };
            if !applies {
                return None;
            }
            // Ripgrep reads only plain UTF-8, and before version 15 it misses anchored patterns
            // above its root.
            let text =
                String::from_utf8(files::read(&folder.join(name), LARGEST_IGNORE_FILE).ok()??)
                    .ok()?;
            let is_obeyed = |line: &&str| {
                !is_above || line.starts_with('!') || !line.trim_end_matches('/').contains('/')
            };
            Some(IgnoreList::new(text.lines().filter(is_obeyed), false))
        };
        let lists = self.selection.ignore_files.iter().map(load).collect();
        let folder_length =
            slashed(folder).strip_suffix(b"/").map_or(folder.as_os_str().len(), <[u8]>::len);
        self.levels.push(Level { folder_length, is_repository, in_git, lists });
    }
}
