//! What each `setup` changed, so that `setup --undo` takes back that and no more.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::changes::{Changes, Phase, read_text};
use super::error::{Error, Malformation};
use super::starters::Draft;
use super::status::{FileState, InstallStatus};
use crate::agents::Agent;
use crate::agents::plan::{Scope, Target};
use crate::host::Places;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Journal {
    user: Option<Deeds>,
    /// By root.
    projects: BTreeMap<String, Deeds>,
}

/// What was done at one scope.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Deeds {
    pub policy: Option<Rewritten>,
    /// For each agent, the files in which it was registered before.
    pub agents: BTreeMap<String, Vec<PathBuf>>,
}

/// A policy holds names and no secret, so its texts may be kept.
#[derive(Serialize, Deserialize)]
pub struct Rewritten {
    pub path: PathBuf,
    before: Option<String>,
    after: String,
}

impl Journal {
    pub fn open(places: &Places) -> Result<Self, Error> {
        let path = path(places);
        let Some(text) = read_text(&path)? else { return Ok(Self::default()) };
        serde_json::from_str(&text).map_err(|error| {
            let cause = "not a record of `setup`".into();
            Error::malformed(&path)(Malformation { line: error.line(), cause })
        })
    }

    pub fn is_empty(&self) -> bool {
        self.user.is_none() && self.projects.is_empty()
    }

    pub fn at(&mut self, target: &Target) -> &mut Deeds {
        match target.scope {
            Scope::Project => self.projects.entry(name_of(target)).or_default(),
            Scope::User | Scope::System => self.user.get_or_insert_default(),
        }
    }

    pub fn take(&mut self, target: &Target) -> Option<Deeds> {
        match target.scope {
            Scope::Project => self.projects.remove(&name_of(target)),
            Scope::User | Scope::System => self.user.take(),
        }
    }

    /// The projects that are set up, less those whose folder has gone.
    pub fn living_projects(&mut self) -> Vec<PathBuf> {
        self.projects.retain(|root, _| std::path::Path::new(root).exists());
        self.projects.keys().map(PathBuf::from).collect()
    }

    pub fn save(&self, target: &Target) -> Result<(), Error> {
        let (mut changes, path) = (Changes::new(target), path(&target.places));
        let text = (!self.is_empty()).then(|| format!("{:#}\n", serde_json::json!(self)));
        if text != read_text(&path)? {
            changes.write_record(&path, text, Phase::Main)?;
        }
        changes.commit()
    }
}

impl Deeds {
    pub fn note_policy(&mut self, draft: &Draft) {
        if !draft.changes_anything() {
            return;
        }
        let before = match self.policy.take() {
            Some(earlier) if draft.before.as_ref() == Some(&earlier.after) => earlier.before,
            _ => draft.before.clone(),
        };
        self.policy =
            Some(Rewritten { path: draft.path.clone(), before, after: draft.text.clone() });
    }

    /// Must come before the install.
    pub fn note_agent(&mut self, agent: &Agent, target: &Target) {
        self.agents.entry(agent.id.to_owned()).or_insert_with(|| {
            let status = InstallStatus::of(agent, target);
            let is_new =
                |state: &FileState| matches!(state, FileState::Missing | FileState::Untrusted);
            let earlier =
                status.files.iter().filter(|it| status.is_present() && !is_new(&it.state));
            earlier.map(|file| file.path.clone()).collect()
        });
    }
}

impl Rewritten {
    /// The changes that give the policy back as it was. `None` if it has been edited since.
    pub fn undone(&self, target: &Target) -> Result<Option<Changes>, Error> {
        let mut changes = Changes::new(target);
        match (read_text(&self.path)?, &self.before) {
            (None, _) => {}
            (now, before) if now == *before => {}
            (Some(now), _) if now != self.after => return Ok(None),
            (_, None) => changes.remove(&self.path, None)?,
            (_, Some(before)) => {
                changes.disclose(before);
                changes.disclose(&self.after);
                changes.edit(&self.path, before.clone(), Phase::Main)?;
            }
        }
        Ok(Some(changes))
    }
}

fn path(places: &Places) -> PathBuf {
    places.state.join("setups.json")
}

fn name_of(target: &Target) -> String {
    target.root.to_string_lossy().into_owned()
}
