//! The files in which install records are kept.
//!
//! The record of a committed file is committed beside it, so that uninstalling in a teammate's
//! clone can tell our rules from the user's.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::changes::{Changes, Phase, real_path};
use super::error::{Error, Malformation};
use super::git_ignore;
use super::record::FileRecord;
use crate::agents::plan::{Scope, Target};

const LEDGER_VERSION: u32 = 1;
const SHARED_NAME: &str = ".readignore.installed";
const LOCAL_NAME: &str = ".readignore.installed.local";
const ABOUT: &str =
    "What readignore added to the agents' settings, so that it can take out exactly that.";

type FileRecords = BTreeMap<String, FileRecord>;

#[derive(Clone, Default, Serialize, Deserialize)]
struct LedgerText {
    version: u32,
    #[serde(default)]
    about: String,
    /// By install, then by file.
    #[serde(default)]
    installs: BTreeMap<String, FileRecords>,
}

struct Ledger {
    path: PathBuf,
    /// What file names are relative to. A ledger outside the project has absolute names.
    base: Option<PathBuf>,
    install: String,
    stored: LedgerText,
    records: FileRecords,
}

/// The records of one agent's install at one scope.
pub struct Ledgers {
    outside: Ledger,
    /// The committed ledger and the one for this machine.
    project: Option<[Ledger; 2]>,
}

impl Ledgers {
    pub fn open(agent: &str, target: &Target, changes: &Changes) -> Result<Self, Error> {
        let (places, root) = (&target.places, &target.root);
        let (folder, install) = match target.scope {
            Scope::Project => (&places.state, format!("{agent} in {}", root.display())),
            Scope::User => (&places.state, agent.to_owned()),
            Scope::System => (&places.system_config, agent.to_owned()),
        };
        let inside =
            |name| Ledger::open(root.join(name), Some(root.clone()), agent.to_owned(), changes);
        let is_project = target.scope == Scope::Project;
        Ok(Self {
            outside: Ledger::open(folder.join("installed.json"), None, install, changes)?,
            project: if is_project {
                Some([inside(SHARED_NAME)?, inside(LOCAL_NAME)?])
            } else {
                None
            },
        })
    }

    fn all(&mut self) -> impl Iterator<Item = &mut Ledger> {
        self.project.iter_mut().flatten().chain([&mut self.outside])
    }

    /// Every file that has a record.
    pub fn files(&mut self) -> Vec<PathBuf> {
        let files = |ledger: &mut Ledger| {
            let base = ledger.base.clone().unwrap_or_default();
            let paths = ledger.records.keys().map(|name| base.join(name));
            paths.filter(|path| ledger.name_of(path).is_some()).collect::<Vec<_>>()
        };
        self.all().flat_map(files).collect()
    }

    pub fn take(&mut self, file: &Path) -> FileRecord {
        let taken = |ledger: &mut Ledger| {
            ledger.name_of(file).and_then(|name| ledger.records.remove(&name))
        };
        self.all().find_map(taken).unwrap_or_default()
    }

    pub fn put(&mut self, file: &Path, machine_specific: bool, record: FileRecord) {
        let inside =
            self.project.as_mut().map(|ledgers| &mut ledgers[usize::from(machine_specific)]);
        let ledger =
            inside.filter(|ledger| ledger.name_of(file).is_some()).unwrap_or(&mut self.outside);
        if !record.is_empty()
            && let Some(name) = ledger.name_of(file)
        {
            ledger.records.insert(name, record);
        }
    }

    pub fn save(mut self, target: &Target, changes: &mut Changes) -> Result<(), Error> {
        if let Some([_, local]) = &self.project {
            let is_kept = local.text_with(&local.records).is_some();
            git_ignore::set(target, &local.path, is_kept, changes)?;
        }
        self.all().try_for_each(|ledger| ledger.save(changes))
    }
}

impl Ledger {
    fn open(
        path: PathBuf,
        base: Option<PathBuf>,
        install: String,
        changes: &Changes,
    ) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Version {
            version: u32,
        }
        let malformed = |error: serde_json::Error| {
            Error::malformed(&path)(Malformation {
                line: error.line(),
                cause: "not an install record".into(),
            })
        };
        let stored: LedgerText = match changes.read(&path)? {
            None => LedgerText::default(),
            Some(text)
                if serde_json::from_str::<Version>(&text).map_err(malformed)?.version
                    > LEDGER_VERSION =>
            {
                return Err(Error::LaterFormat(path));
            }
            Some(text) => serde_json::from_str(&text).map_err(malformed)?,
        };
        let records = stored.installs.get(&install).cloned().unwrap_or_default();
        Ok(Self { path, base, install, stored, records })
    }

    /// A checkout may be hostile, so its ledger speaks only for files that really lie in it.
    fn name_of(&self, file: &Path) -> Option<String> {
        let Some(base) = &self.base else { return Some(file.to_string_lossy().into_owned()) };
        let name = file.strip_prefix(base).ok()?;
        let is_inside = name.components().all(|part| matches!(part, Component::Normal(_)))
            && real_path(file).starts_with(real_path(base));
        is_inside.then(|| name.to_string_lossy().replace('\\', "/"))
    }

    fn text_with(&self, records: &FileRecords) -> Option<String> {
        let mut stored =
            LedgerText { version: LEDGER_VERSION, about: ABOUT.into(), ..self.stored.clone() };
        stored.installs.insert(self.install.clone(), records.clone());
        stored.installs.retain(|_, records| !records.is_empty());
        (!stored.installs.is_empty()).then(|| format!("{:#}\n", serde_json::json!(stored)))
    }

    /// The record grows before the settings change and shrinks after, so that it lists ours
    /// wherever the process is killed.
    fn save(&self, changes: &mut Changes) -> Result<(), Error> {
        changes.visit(&self.path);
        let old = self.stored.installs.get(&self.install).cloned().unwrap_or_default();
        let mut both = old.clone();
        for (file, record) in &self.records {
            both.entry(file.clone()).or_default().absorb(record);
        }
        if both != old {
            changes.write_record(&self.path, self.text_with(&both), Phase::Prepare)?;
        }
        if both != self.records {
            changes.write_record(&self.path, self.text_with(&self.records), Phase::Conclude)?;
        }
        Ok(())
    }
}
