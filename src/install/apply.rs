//! Turns one agent's plan into changes, and back.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::changes::{Changes, Phase, read_bytes, read_text};
use super::error::{Error, Malformation};
use super::git_ignore;
use super::ledger::Ledgers;
use super::record::FileRecord;
use super::settings::{SettingsFormat, intolerable};
use super::target::{SYSTEM_BINARY_CURE, system_binary_weakness};
use crate::agents::Agent;
use crate::agents::plan::{
    Content, Entry, MARKER, PlannedFile, Target, handlers, runs_readignore, value_at,
};
use crate::host::files::is_executable;
use crate::host::ours;

/// What an install or uninstall comes to. Nothing is written until the changes are committed.
pub struct Prepared {
    pub changes: Changes,
    pub notes: Vec<String>,
}

/// Registers with an agent. `force` replaces a foreign file that has one of our names.
pub fn install(agent: &Agent, target: &Target, force: bool) -> Result<Prepared, Error> {
    let plan = (agent.plan)(target);
    let mut work = Installer::new(agent, target)?;
    work.clear_leftovers(&plan.files)?;
    for file in &plan.files {
        work.install(file, force)?;
    }
    work.note_moved_hooks(&plan.files);
    work.notes.extend(plan.notes);
    let weakness = system_binary_weakness(target);
    work.notes.extend(
        weakness.map(|why| format!("{}: {why}; {SYSTEM_BINARY_CURE}.", target.binary.display())),
    );
    work.finish()
}

/// As [`install`], for one file of the plan.
pub(super) fn install_only(agent: &Agent, target: &Target, path: &Path) -> Result<Prepared, Error> {
    let mut work = Installer::new(agent, target)?;
    for file in (agent.plan)(target).files.iter().filter(|file| file.path == path) {
        work.install(file, false)?;
    }
    work.finish()
}

/// Takes out what we or the Go tool put in, and nothing else.
pub fn uninstall(agent: &Agent, target: &Target) -> Result<Prepared, Error> {
    uninstall_except(agent, target, &[])
}

/// As [`uninstall`], but the `kept` files stay as they are.
pub fn uninstall_except(
    agent: &Agent,
    target: &Target,
    kept: &[PathBuf],
) -> Result<Prepared, Error> {
    let plan = (agent.plan)(target);
    let mut work = Installer::new(agent, target)?;
    work.clear_leftovers(&plan.files)?;
    for file in plan.files.iter().filter(|file| !kept.contains(&file.path)) {
        work.uninstall(file)?;
    }
    work.note_moved_hooks(&plan.files);
    work.finish()
}

struct Installer<'a> {
    target: &'a Target,
    changes: Changes,
    ledgers: Ledgers,
    notes: Vec<String>,
}

impl<'a> Installer<'a> {
    fn new(agent: &Agent, target: &'a Target) -> Result<Self, Error> {
        let changes = Changes::new(target);
        Ok(Self {
            target,
            ledgers: Ledgers::open(agent.id, target, &changes)?,
            changes,
            notes: Vec::new(),
        })
    }

    fn finish(mut self) -> Result<Prepared, Error> {
        self.ledgers.save(self.target, &mut self.changes)?;
        Ok(Prepared { changes: self.changes, notes: self.notes })
    }

    /// Clears up after a killed run, and leaves the files that only an earlier plan used.
    fn clear_leftovers(&mut self, planned: &[PlannedFile]) -> Result<(), Error> {
        for file in planned {
            self.changes.visit(&file.path);
            if let Content::Whole { moves_aside_to: Some(aside), .. } = &file.content {
                self.changes.visit(aside);
            }
        }
        for path in self
            .ledgers
            .files()
            .iter()
            .filter(|&path| planned.iter().all(|file| file.path != *path))
        {
            let record = self.ledgers.take(path);
            if !record.added.is_empty() || !record.pinned.is_empty() {
                self.retract(path, &[], &record)?;
            }
        }
        Ok(())
    }

    fn install(&mut self, file: &PlannedFile, force: bool) -> Result<(), Error> {
        let path = &file.path;
        let mut record = self.ledgers.take(path);
        if !path.exists() {
            if file.only_if_present {
                return Ok(());
            }
            record = FileRecord {
                empty_folder: record.empty_folder.or(empty_folder_above(path)),
                ..<_>::default()
            };
        }
        match &file.content {
            Content::Obsolete => return self.remove_if_ours(path, None, &FileRecord::default()),
            Content::Whole { text, executable, moves_aside_to } => {
                self.write_whole(path, text, *executable, moves_aside_to.as_deref(), force)?;
            }
            Content::Settings(_) | Content::Derived { .. } => {
                let entries = entries_of(file, &self.changes)?;
                self.merge(path, &entries, &mut record)?;
                let fault = self.changes.read(path)?.and_then(|text| intolerable(file, &text));
                self.notes.extend(fault.map(|Malformation { line, cause }| {
                    format!(
                        "{}:{line} has {cause}. Until it goes, the agent ignores that whole file.",
                        path.display()
                    )
                }));
            }
        }
        if self.changes.read(path).is_ok_and(|text| text.is_none()) {
            return Ok(());
        }
        self.ledgers.put(path, file.machine_specific, record);
        if file.machine_specific {
            git_ignore::set(self.target, path, true, &mut self.changes)?;
        }
        Ok(())
    }

    fn uninstall(&mut self, file: &PlannedFile) -> Result<(), Error> {
        let record = self.ledgers.take(&file.path);
        match &file.content {
            Content::Obsolete => self.remove_if_ours(&file.path, None, &record)?,
            Content::Whole { moves_aside_to, .. } => {
                self.remove_if_ours(&file.path, moves_aside_to.as_deref(), &record)?;
            }
            Content::Settings(entries) => self.retract(&file.path, entries, &record)?,
            Content::Derived { .. } if record.is_empty() && file.fixed.is_empty() => {}
            Content::Derived { .. } => self.retract(&file.path, &file.fixed, &record)?,
        }
        if file.machine_specific {
            git_ignore::set(self.target, &file.path, false, &mut self.changes)?;
        }
        Ok(())
    }

    fn merge(
        &mut self,
        path: &Path,
        entries: &[Entry],
        record: &mut FileRecord,
    ) -> Result<(), Error> {
        let old = self.changes.read(path)?;
        record.was_empty |= old.as_deref() == Some("");
        self.disclose(entries, record);
        let old = old.unwrap_or_default();
        let new = SettingsFormat::of(path)
            .merge(&old, entries, record)
            .map_err(Error::malformed(path))?;
        self.save(path, &old, new, record)
    }

    fn retract(
        &mut self,
        path: &Path,
        entries: &[Entry],
        record: &FileRecord,
    ) -> Result<(), Error> {
        let Some(old) = self.changes.read(path)? else { return Ok(()) };
        self.disclose(entries, record);
        let format = SettingsFormat::of(path);
        let new = format.retract(&old, entries, record).map_err(Error::malformed(path))?;
        if new != old
            && record.is_empty()
            && holds_planned_items(&format.parse(&new).unwrap_or_default(), entries)
        {
            self.notes.push(format!(
                "{} keeps its native rules: no install record says that they are ours.",
                path.display()
            ));
        }
        self.save(path, &old, new, record)
    }

    fn save(
        &mut self,
        path: &Path,
        old: &str,
        new: String,
        record: &FileRecord,
    ) -> Result<(), Error> {
        match new.is_empty() {
            true if old.is_empty() => Ok(()),
            true if !record.was_empty && !path.is_symlink() => {
                self.changes.remove(path, record.empty_folder)
            }
            _ => self.changes.edit(path, new, Phase::Main),
        }
    }

    fn write_whole(
        &mut self,
        path: &Path,
        text: &str,
        executable: bool,
        aside: Option<&Path>,
        force: bool,
    ) -> Result<(), Error> {
        match (read_bytes(path)?, aside) {
            (Some(old), _) if old == text.as_bytes() && (!executable || is_executable(path)) => {
                return Ok(());
            }
            (Some(old), Some(aside)) if !is_ours(path, &old) => match read_bytes(aside)? {
                None => {
                    self.changes.rename(path, aside)?;
                    self.notes
                        .push(format!("Your own hook is now {}, and still runs.", aside.display()));
                }
                Some(moved) if moved == old => {}
                Some(_) => {
                    return Err(Error::NoRoomAside { from: path.to_owned(), to: aside.to_owned() });
                }
            },
            (Some(old), None) if !is_ours(path, &old) && !force => {
                return Err(Error::Taken(path.to_owned()));
            }
            _ => {}
        }
        self.changes.write(path, text, executable)
    }

    fn remove_if_ours(
        &mut self,
        path: &Path,
        aside: Option<&Path>,
        record: &FileRecord,
    ) -> Result<(), Error> {
        let present = read_bytes(path)?;
        let is_users = present.as_ref().is_some_and(|bytes| !is_ours(path, bytes));
        match aside.filter(|aside| aside.exists()) {
            Some(aside) if !is_users => {
                self.changes.rename(aside, path)?;
                self.changes.remove(aside, None)
            }
            // A killed run had it under both names.
            Some(aside) if read_bytes(aside)? == present => self.changes.remove(aside, None),
            _ if is_users || present.is_none() => Ok(()),
            _ => self.changes.remove(path, record.empty_folder),
        }
    }

    /// An agent may trust a hook by its place in a list, so one that moves up is trusted no more.
    fn note_moved_hooks(&mut self, planned: &[PlannedFile]) {
        for file in planned {
            let Content::Derived { source, .. } = &file.content else { continue };
            let places = |text: Result<Option<String>, Error>| {
                foreign_places(
                    &SettingsFormat::of(source)
                        .parse(&text.ok().flatten().unwrap_or_default())
                        .unwrap_or_default(),
                )
            };
            if places(read_text(source)) != places(self.changes.read(source)) {
                let source = source.display();
                self.notes.push(format!(
                    "Your own hooks in {source} have moved up, so tell the agent to trust them \
                     again."
                ));
            }
        }
    }

    /// Lets diffs show the words of our own entries, past and present.
    fn disclose(&mut self, entries: &[Entry], record: &FileRecord) {
        let described = entries.iter().map(|entry| match entry {
            Entry::Hook { element: value, .. }
            | Entry::Default { value, .. }
            | Entry::Pin { value, .. } => value.clone(),
            Entry::Interpose { value, keep_as, .. } => json!([value, keep_as]),
            Entry::Items { items, .. } => json!(items),
            Entry::Superseded(values) => json!(values),
        });
        let keys: Vec<_> = entries.iter().filter_map(Entry::key).collect();
        self.changes.disclose(
            &json!([described.collect::<Value>(), keys, record, true, false]).to_string(),
        );
    }
}

/// The entries that a settings file should hold, once `changes` are made.
pub(super) fn entries_of(file: &PlannedFile, changes: &Changes) -> Result<Vec<Entry>, Error> {
    match &file.content {
        Content::Settings(entries) => Ok(entries.clone()),
        Content::Derived { source, entries } => {
            let text = changes.read(source)?.unwrap_or_default();
            let merged =
                SettingsFormat::of(source).parse(&text).map_err(Error::malformed(source))?;
            Ok([entries(source, &merged), file.fixed.clone()].concat())
        }
        Content::Whole { .. } | Content::Obsolete => Ok(Vec::new()),
    }
}

/// Whether we or the Go tool, whose files all bear the name, wrote a whole file.
pub(super) fn is_ours(path: &Path, bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    text.contains(MARKER) || (ours::has_our_name(path) && ours::is_named_in(&text))
}

/// Where the handlers that are not ours stand in each event's list.
fn foreign_places(settings: &Value) -> Vec<(usize, usize)> {
    let lists = settings["hooks"].as_object().into_iter().flat_map(|events| events.values());
    let elements = lists.filter_map(Value::as_array).flat_map(|list| list.iter().enumerate());
    let places = elements.flat_map(|(outer, element)| {
        let foreign =
            handlers(element).iter().enumerate().filter(|(_, handler)| !runs_readignore(handler));
        foreign.map(move |(inner, _)| (outer, inner))
    });
    places.collect()
}

fn holds_planned_items(settings: &Value, entries: &[Entry]) -> bool {
    entries.iter().any(|entry| match entry {
        Entry::Items { list, items } => {
            value_at(settings, list).and_then(Value::as_array).is_some_and(|present| {
                !items.is_empty() && items.iter().all(|item| present.contains(&json!(item)))
            })
        }
        _ => false,
    })
}

fn empty_folder_above(path: &Path) -> Option<usize> {
    let (level, folder) = path.ancestors().enumerate().find(|(_, folder)| folder.exists())?;
    fs::read_dir(folder).ok()?.next().is_none().then_some(level)
}
