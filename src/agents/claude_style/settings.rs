//! The install of an agent that keeps its hooks in a `settings.json`, as Claude Code does.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::agents::agent::Agent;
use crate::agents::plan::{Entry, Plan, PlannedFile, Probe, Scope, Target, Tolerance, Trial, key};
use crate::agents::profile::{Folder, SystemFolder};
use crate::agents::{hook_line, registration};

const FILE: &str = "settings.json";

#[derive(Debug)]
pub struct Settings {
    /// Relative to the project's root.
    pub project: &'static str,
    pub user: Folder,
    pub system: SystemFolder,
    pub events: &'static [&'static str],
    /// The key that switches all hooks off when it is true. A system install pins it.
    pub switch: &'static [&'static str],
    /// Printed after a project's install.
    pub project_note: &'static str,
    /// What `doctor` tries, by event.
    pub trials: &'static [(&'static str, Trial)],
}

impl Settings {
    pub fn folder(&self, scope: Scope, target: &Target) -> PathBuf {
        match scope {
            Scope::Project => target.root.join(self.project),
            Scope::User => self.user.locate(&target.places),
            Scope::System => self.system.locate(),
        }
    }

    pub fn plan(&self, agent: &Agent, target: &Target) -> Plan {
        let file = self.folder(target.scope, target).join(FILE);
        let mut entries = self.hooks(agent, target);
        let mut plan = Plan { probes: self.probes(&file), ..Plan::default() };
        if target.scope == Scope::System {
            entries.push(Entry::Pin { key: key(self.switch), value: false.into() });
        } else {
            let files = Scope::ALL.map(|scope| self.folder(scope, target).join(FILE));
            plan.hazards.extend(files.map(|file| registration::switch(file, self.switch, true)));
        }
        if target.scope == Scope::Project {
            plan.notes.push(self.project_note.to_owned());
        }
        plan.files.push(PlannedFile::settings(file, entries).tolerating(Tolerance::Comments));
        plan
    }

    pub fn hooks(&self, agent: &Agent, target: &Target) -> Vec<Entry> {
        let handler = json!({
            "type": "command",
            "command": hook_line::for_system_shell(agent, target),
            "timeout": registration::TIMEOUT_SECONDS,
        });
        registration::hooks(self.events, &json!({ "matcher": "*", "hooks": [handler] }))
    }

    fn probes(&self, file: &Path) -> Vec<Probe> {
        self.trials.iter().map(|&(event, trial)| registration::probe(file, event, trial)).collect()
    }
}
