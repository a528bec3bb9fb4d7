//! What the answer to one payload depends on, and the log that it goes to.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::repeats::{self, Turn};
use crate::agents::{self, Agent, Failure};
use crate::audit;
use crate::guard::{Guard, HookFile};
use crate::host::{Places, trace};
use crate::policy::{Policy, Work};

pub struct Context<'a> {
    pub agent: &'static Agent,
    pub payload: &'a Value,
    pub places: &'a Places,
    pub tool: String,
    pub cwd: PathBuf,
    pub work: Work,
    pub hook_files: OnceCell<Vec<HookFile>>,
    pub turn: OnceCell<Turn>,
}

impl Context<'_> {
    pub fn policy(&self) -> Result<Policy, Failure> {
        self.policy_in(&self.cwd)
    }

    pub fn policy_in(&self, cwd: &Path) -> Result<Policy, Failure> {
        Ok(Policy::open(cwd, self.places)?.during(self.work.clone()))
    }

    pub fn guard<'a>(&'a self, policy: &'a Policy) -> Guard<'a> {
        Guard::new(policy, self.hook_files.get_or_init(agents::hook_files))
            .with_command_variable(agents::COMMAND_RULES_VARIABLE)
    }

    /// Ask only once the answer is sure to be no pass.
    pub fn turn(&self) -> Turn {
        *self.turn.get_or_init(|| repeats::take_turn(self.places, self.payload))
    }

    pub fn log(&self, outcome: audit::Outcome, path: Option<&Path>, rule: Option<&str>) {
        trace!("{}: {path:?}", outcome.name());
        let record = audit::Record { agent: self.agent.id, tool: &self.tool, outcome, path, rule };
        if self.turn() == Turn::First {
            audit::record(self.places, &record);
        }
    }
}
