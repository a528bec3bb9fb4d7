//! How much of an agent's plan really stands in its files.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::apply::{entries_of, is_ours};
use super::changes::{Changes, read_bytes, read_text, real_path};
use super::error::{Error, Malformation};
use super::ledger::Ledgers;
use super::record::FileRecord;
use super::settings::{SettingsFormat, intolerable};
use crate::agents::Agent;
use crate::agents::plan::{Content, Entry, Plan, PlannedFile, Target, our_handlers, value_at};
use crate::host::files::is_executable;
use crate::host::ours;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileState {
    Current,
    /// All but the native rules, which no longer say what the policy says.
    StaleRules,
    /// All that the hooks need, but not what the shell wrapper needs.
    Unwrapped,
    /// A setting that the hook depends on is not as planned.
    Unpinned(String),
    /// The agent's record of the hooks that it may run lacks ours.
    Untrusted,
    /// Ours or the Go tool's, but not what this version writes.
    Outdated,
    Missing,
    Unreadable {
        line: Option<usize>,
        cause: String,
    },
}

impl FileState {
    fn may_name_another_binary(&self) -> bool {
        matches!(self, Self::Outdated | Self::Unwrapped)
    }

    /// Whether all that the hook needs of this file is there.
    pub fn is_registered(&self) -> bool {
        matches!(self, Self::Current | Self::StaleRules | Self::Unwrapped)
    }
}

#[derive(Debug, Clone)]
pub struct FileStatus {
    pub path: PathBuf,
    pub state: FileState,
    /// Whether the hook is registered here, and not just supported.
    pub holds_hook: bool,
    /// Whether a setting that the hook depends on stands here.
    pub holds_pins: bool,
    pub refreshes_itself: bool,
    /// Why the agent passes over the file, although all of ours is in it.
    pub ignored_for: Option<Malformation>,
}

/// One agent's install at one scope.
#[derive(Debug, Clone)]
pub struct InstallStatus {
    pub files: Vec<FileStatus>,
    /// With the binary that the files name, which may be another than this one.
    pub target: Target,
    pub plan: Plan,
    has_leftovers: bool,
}

impl InstallStatus {
    pub fn of(agent: &Agent, target: &Target) -> Self {
        let status = Self::assuming(agent, target.clone());
        let outdated = status.files.iter().filter(|file| file.state.may_name_another_binary());
        let mut others = outdated.flat_map(|file| binaries_named_in(&file.path, target));
        let fits = |other: &Self| other.misfits() < status.misfits();
        let other = others.find_map(|binary| {
            Some(Self::assuming(agent, Target { binary, ..target.clone() })).filter(fits)
        });
        other.unwrap_or_else(|| status.clone())
    }

    fn assuming(agent: &Agent, target: Target) -> Self {
        let (plan, changes) = ((agent.plan)(&target), Changes::new(&target));
        let mut ledgers = Ledgers::open(agent.id, &target, &changes).ok();
        let mut has_leftovers = ledgers.as_mut().is_some_and(|ledgers| !ledgers.files().is_empty());
        let mut files = Vec::new();
        for file in plan.files.iter().filter(|file| !file.only_if_present || file.path.exists()) {
            let record =
                ledgers.as_mut().map(|ledgers| ledgers.take(&file.path)).unwrap_or_default();
            let state =
                examine(file, record, &changes, &mut has_leftovers).unwrap_or_else(|error| {
                    match error {
                        Error::Malformed { fault, .. } => {
                            FileState::Unreadable { line: Some(fault.line), cause: fault.cause }
                        }
                        other => FileState::Unreadable { line: None, cause: other.to_string() },
                    }
                });
            let state = match state {
                FileState::Missing | FileState::Outdated if file.is_for_wrapper => {
                    FileState::Unwrapped
                }
                other => other,
            };
            let holds_hook = match &file.content {
                Content::Obsolete => continue,
                Content::Whole { .. } => !file.is_for_wrapper,
                Content::Settings(entries) => entries.iter().any(is_hook),
                Content::Derived { .. } => false,
            };
            let holds_pins = entries_of(file, &changes)
                .is_ok_and(|all| all.iter().any(|it| matches!(it, Entry::Pin { .. })));
            let ignored_for = match read_text(&file.path) {
                Ok(Some(text)) if state.is_registered() => intolerable(file, &text),
                _ => None,
            };
            files.push(FileStatus {
                path: file.path.clone(),
                state,
                holds_hook,
                holds_pins,
                refreshes_itself: file.refreshes_itself(),
                ignored_for,
            });
        }
        Self { files, target, plan, has_leftovers }
    }

    fn misfits(&self) -> usize {
        self.files.iter().filter(|file| file.state.may_name_another_binary()).count()
    }

    /// Whether anything of ours or the Go tool's is there.
    pub fn is_present(&self) -> bool {
        let is_ours = |file: &FileStatus| {
            !matches!(file.state, FileState::Missing | FileState::Unreadable { .. })
        };
        self.has_leftovers || self.files.iter().any(|file| file.holds_hook && is_ours(file))
    }

    /// In the Go tool's words.
    pub fn summary(&self) -> String {
        let is_sound = |file: &&FileStatus| file.state.is_registered();
        match (self.files.iter().filter(is_sound).count(), self.files.len()) {
            _ if !self.is_present() => "not installed".into(),
            (sound, all) if sound == all => "installed".into(),
            (sound, all) => format!("partial ({sound}/{all})"),
        }
    }
}

fn is_hook(entry: &Entry) -> bool {
    matches!(entry, Entry::Hook { .. })
}

fn examine(
    file: &PlannedFile,
    mut record: FileRecord,
    disk: &Changes,
    has_leftovers: &mut bool,
) -> Result<FileState, Error> {
    let path = &file.path;
    if let Content::Whole { .. } | Content::Obsolete = file.content {
        return Ok(match (read_bytes(path)?.filter(|bytes| is_ours(path, bytes)), &file.content) {
            (None, _) => FileState::Missing,
            (Some(bytes), Content::Whole { text, executable, .. }) => {
                // Git may have given a plugin other line endings; a script would not survive them.
                let is_same = bytes == text.as_bytes()
                    || (!executable && bytes == text.replace('\n', "\r\n").as_bytes());
                if is_same && (!executable || is_executable(path)) {
                    FileState::Current
                } else {
                    FileState::Outdated
                }
            }
            (Some(_), _) => {
                *has_leftovers = true;
                FileState::Outdated
            }
        });
    }
    let (entries, format) = (entries_of(file, disk)?, SettingsFormat::of(path));
    let text = disk.read(path)?.unwrap_or_default();
    let settings = format.parse(&text).map_err(Error::malformed(path))?;
    let list = |key: &[String]| value_at(&settings, key).unwrap_or(&Value::Null);
    let (mut any_hook, mut every_hook, mut lacks_trust, mut unpinned) = (false, true, false, None);
    let mut is_wrapped = true;
    for entry in &entries {
        match entry {
            Entry::Hook { list: key, element } => {
                let is_there =
                    list(key).as_array().is_some_and(|elements| elements.contains(element));
                any_hook |= is_there || our_handlers(list(key)).next().is_some();
                every_hook &= is_there;
            }
            Entry::Pin { key, value } if list(key) != value => {
                lacks_trust |= value.is_string() && matches!(file.content, Content::Derived { .. });
                unpinned = Some(key.join("."));
            }
            Entry::Interpose { key, value, .. } => is_wrapped &= list(key) == value,
            // A plugin that the agent loads only because this list names it.
            Entry::Items { list: key, items }
                if items.iter().any(|item| item.starts_with("file:")) =>
            {
                let is_listed = |item: &String| {
                    list(key).as_array().is_some_and(|all| all.contains(&item.as_str().into()))
                };
                unpinned = unpinned.or((!items.iter().all(is_listed)).then(|| key.join(".")));
            }
            Entry::Superseded(values) => {
                *has_leftovers |= values.iter().all(|(key, value)| list(key) == value)
            }
            _ => {}
        }
    }
    Ok(match unpinned {
        _ if !every_hook && any_hook => FileState::Outdated,
        _ if !every_hook => FileState::Missing,
        Some(_) if lacks_trust => FileState::Untrusted,
        Some(key) => FileState::Unpinned(key),
        None if !is_wrapped => FileState::Unwrapped,
        None if format.merge(&text, &entries, &mut record).map_err(Error::malformed(path))?
            == text =>
        {
            FileState::Current
        }
        None => FileState::StaleRules,
    })
}

/// The absolute paths in a file that look like a readignore binary. A checkout may be hostile, so
/// one that lies in the project does not count.
fn binaries_named_in(file: &Path, target: &Target) -> Vec<PathBuf> {
    let text = read_text(file).ok().flatten().unwrap_or_default().replace(r"\\", r"\");
    let quoted = text.split(['"', '\'', '\n']);
    let paths = quoted.clone().chain(quoted.flat_map(str::split_whitespace)).map(PathBuf::from);
    let is_binary = |path: &PathBuf| {
        path.is_absolute()
            && ours::has_our_name(path)
            && !real_path(path).starts_with(real_path(&target.root))
    };
    let mut binaries: Vec<_> = paths.filter(is_binary).take(16).collect();
    binaries.dedup();
    binaries
}
