//! Turns one folder's listing into its records and its subfolders' roles.

use std::cell::{OnceCell, RefCell};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::area::{Area, Extent};
use super::data_files::{DataFiles, is_surplus};
use super::tree::{Record, Role, Tag};
use crate::host::files::{self, Kind, Listed};
use crate::host::paths::{below, resolve, slashed};
use crate::host::read_text;
use crate::policy::{Generated, IgnoreList, Marks, POLICY_FILE_NAMES, Protection, Scope, Section};

/// Linux's `PATH_MAX`. Nothing can be opened by a longer path.
const LONGEST_PATH: usize = 4095;
const SETTINGS_ENDINGS: [&str; 5] = ["json", "jsonc", "toml", "js", "ts"];
const KERNEL_FOLDERS: [&str; 3] = ["/proc", "/sys", "/dev"];

/// A folder that has just been listed.
pub struct Opened<'a> {
    pub path: &'a Path,
    pub depth: usize,
    pub role: Role,
    pub scope: &'a Scope,
    pub marks: Marks,
}

#[derive(Default)]
pub struct Contents {
    /// Those that a stamp depends on come first.
    pub records: Vec<u8>,
    /// In the order of their names.
    pub subfolders: Vec<(OsString, Role)>,
    /// Whether it holds a protected file whose path is too long to open.
    pub is_too_deep: bool,
}

impl Contents {
    pub fn of_fault() -> Self {
        let mut contents = Self::default();
        Record::new(Tag::Fault, b"").write(&mut contents.records);
        contents
    }
}

/// Sorts the entries of the folders in one area.
pub struct Sorter<'a> {
    area: &'a Area,
    git_ignored: OnceCell<IgnoreList>,
    data_files: RefCell<DataFiles>,
}

impl<'a> Sorter<'a> {
    pub fn new(area: &'a Area) -> Self {
        Self { area, git_ignored: OnceCell::new(), data_files: RefCell::default() }
    }

    pub fn sort(&self, folder: &Opened, mut entries: Vec<Listed>) -> Contents {
        let mut contents = Contents::default();
        let is_apart = self.area.extent == Extent::OutsideRepositories && folder.depth > 0;
        if is_apart && folder.marks.is_repository {
            return contents;
        }
        entries.sort_unstable_by(|a, b| a.name.as_encoded_bytes().cmp(b.name.as_encoded_bytes()));
        let is_all_masked = folder.scope.inherited().masked_as().is_some();
        let mut data_files = self.data_files.borrow_mut();
        let mut data_count = is_all_masked.then(|| data_files.count_for(folder.path));
        let (mut records, mut path) = (Vec::new(), PathBuf::new());
        for Listed { name, kind, .. } in entries {
            folder.path.clone_into(&mut path);
            path.push(&name);
            let protection = folder.scope.protection(&slashed(&path), kind == Kind::Folder);
            let record =
                Record { kind, protection, ..Record::new(Tag::Protected, name.as_encoded_bytes()) };
            if folder.marks.has_policy && POLICY_FILE_NAMES.iter().any(|known| name == *known) {
                Record::new(Tag::PolicyFile, record.name).write(&mut records);
            }
            if path.as_os_str().len() > LONGEST_PATH && kind != Kind::Folder {
                contents.is_too_deep |= protection.masked_as().is_some();
            } else if kind == Kind::Link {
                write_link(folder, &path, record, &mut records);
            } else if kind == Kind::File
                && data_count.as_mut().is_some_and(|it| is_surplus(&path, it))
            {
                Record { tag: Tag::Data, ..record }.write(&mut records);
            } else if is_of_note(folder, protection) {
                record.write(&mut records);
            }
            if kind == Kind::Folder && self.enters(folder, &path, protection) {
                let role = self.role_of(folder, &path, protection);
                contents.subfolders.push((name, role));
            }
        }
        let has_own_rules =
            folder.marks.has_policy || folder.marks.is_repository || folder.depth == 0;
        if contents.is_too_deep || has_own_rules && folder.scope.sound().is_err() {
            Record::new(Tag::Fault, b"").write(&mut contents.records);
        }
        let is_masked = |record: Record| record.protection.masked_as().is_some();
        write_dependencies(folder, Record::all_in(&records).any(is_masked), &mut contents.records);
        contents.records.append(&mut records);
        contents
    }

    fn enters(&self, folder: &Opened, path: &Path, protection: Protection) -> bool {
        let is_within = match self.area.extent {
            Extent::Depth(deepest) => folder.depth + 1 < deepest,
            Extent::Whole | Extent::OutsideRepositories => true,
        };
        let is_kernels = KERNEL_FOLDERS.iter().any(|known| path.as_os_str() == *known);
        !is_kernels && (is_within || protection.masked_as().is_some())
    }

    fn role_of(&self, folder: &Opened, path: &Path, protection: Protection) -> Role {
        let generated = |path: &Path| Generated::of(path.file_name()?.as_encoded_bytes());
        // Of git's own folder only the top, with `config`, is the user's.
        let is_foreign = folder.role >= Role::Spelled
            || generated(path) == Some(Generated::Packages)
            || generated(folder.path) == Some(Generated::VersionControl);
        if is_foreign {
            let is_wanted = folder.role != Role::Foreign
                && (protection.masked_as().is_some() || folder.scope.names_something_below(path));
            return if is_wanted { Role::Spelled } else { Role::Foreign };
        }
        let is_bulk = folder.role == Role::Bulk
            || generated(path).is_some()
            || protection.has(Section::Hide)
            || self.is_git_ignored(path);
        if is_bulk { Role::Bulk } else { Role::Source }
    }

    /// By the project's top `.gitignore`. It only decides what is looked at last.
    fn is_git_ignored(&self, path: &Path) -> bool {
        let list = self.git_ignored.get_or_init(|| {
            let file = self.area.root.join(".gitignore");
            let text = match files::kind(&file) {
                Ok(Some(Kind::File)) => read_text(&file).ok(),
                _ => None,
            };
            IgnoreList::new(text.iter().flat_map(|text| text.lines()), false)
        });
        let (path, root) = (slashed(path), slashed(&self.area.root));
        below(&path, &root, false).is_some_and(|it| list.last_match(it, true) == Some(true))
    }
}

/// A folder under `[edit]`, `[delete]` or `[hide]` stands for what it holds.
fn is_of_note(folder: &Opened, protection: Protection) -> bool {
    let is_new = |section| !folder.scope.inherited().has(section);
    protection.masked_as().is_some() || protection.sections().any(is_new)
}

/// Most links matter to no rule, and cost no look-up.
fn write_link(folder: &Opened, path: &Path, record: Record, records: &mut Vec<u8>) {
    let as_folder = folder.scope.protection(&slashed(path), true);
    let is_protected =
        [record.protection, as_folder].iter().any(|it| !it.without_noise().is_empty());
    if !is_protected
        && !may_be_settings(folder, path)
        && !folder.scope.leads_through(&slashed(path))
    {
        return Record::new(Tag::PlainLink, record.name).write(records);
    }
    let target = resolve(path, folder.path, true);
    let kind = target.metadata.map_or(Kind::Link, |metadata| metadata.file_type().into());
    let protection = if kind == Kind::Folder { as_folder } else { record.protection };
    let target = target.path.as_os_str().as_encoded_bytes();
    Record { tag: Tag::Link, kind, protection, target, ..record }.write(records);
}

/// The guard must know what a policy file or an agent's settings are a link to.
fn may_be_settings(folder: &Opened, link: &Path) -> bool {
    let mut hidden = link.iter().rev().take(3.min(folder.depth + 1));
    let is_in_hidden_folder = hidden.clone().skip(1).any(is_hidden);
    let has_ending = link.extension().is_some_and(|it| SETTINGS_ENDINGS.iter().any(|e| it == *e));
    hidden.next().is_some_and(is_hidden)
        || has_ending && (folder.depth == 0 || is_in_hidden_folder)
        || is_in_hidden_folder && folder.depth == 1
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// A policy file can be edited, and git can begin to track a file, while no folder changes.
fn write_dependencies(folder: &Opened, has_masked: bool, records: &mut Vec<u8>) {
    let mut write = |path: &Path| {
        Record::new(Tag::Dependency, path.as_os_str().as_encoded_bytes()).write(records);
    };
    let begins_rules = folder.marks.has_policy || folder.marks.is_repository;
    // The root's rules are read by every call anyway.
    if begins_rules && folder.depth > 0 {
        let own = folder.scope.files().filter(|it| *it.base == *folder.path && !it.is_starter());
        own.flat_map(|file| file.includes.iter().chain([&file.path])).for_each(|path| write(path));
    }
    if has_masked && let Some(index) = folder.scope.git_index() {
        write(&index);
    }
    let is_starters = folder.scope.files().any(|it| it.is_starter() && *it.base == *folder.path);
    if begins_rules || is_starters || folder.depth == 0 {
        let fingerprint = format!("{:x}", folder.scope.fingerprint());
        Record::new(Tag::Rules, fingerprint.as_bytes()).write(records);
    }
}
