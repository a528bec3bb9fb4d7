//! The arguments that say which agents a command is about, and at which scope.

use anyhow::{Context, ensure};

use crate::agents::plan::{Scope, Target};
use crate::agents::{self, Agent};
use crate::install::target;

#[derive(clap::Args)]
pub struct ScopeArgs {
    /// For every project of this user, outside any checkout
    #[arg(long, conflicts_with = "system")]
    global: bool,
    /// For every user of this machine, in the agents' managed settings (needs root)
    #[arg(long)]
    system: bool,
}

impl ScopeArgs {
    pub fn scope(&self) -> Scope {
        match (self.global, self.system) {
            (_, true) => Scope::System,
            (true, _) => Scope::User,
            _ => Scope::Project,
        }
    }
}

/// Every agent's id, for help and completion.
pub fn agent_ids() -> clap::builder::PossibleValuesParser {
    agents::ALL.map(|agent| agent.id).into()
}

/// The agent with an id, if it has the target's scope.
pub fn named(id: &str, target: &Target) -> anyhow::Result<&'static Agent> {
    let agent = agents::find(id).with_context(|| format!("no agent is called {id}"))?;
    let also =
        if target.scope == Scope::System { ", and start it with `readignore run`" } else { "" };
    ensure!(
        target::supports(agent, target),
        "{} has no {} scope. Install with --global{also}",
        agent.name,
        target.scope.name()
    );
    Ok(agent)
}

/// The agents that have the target's scope and pass a test.
pub fn those(target: &Target, is_chosen: impl Fn(&Agent) -> bool) -> Vec<&'static Agent> {
    agents::ALL
        .into_iter()
        .filter(|agent| target::supports(agent, target) && is_chosen(agent))
        .collect()
}

/// The target with the rules of its policy, which must be sound, and in a project must exist.
pub fn with_policy(target: &Target) -> anyhow::Result<Target> {
    let policy = target::open_policy(target)?.without_starter();
    if target.scope == Scope::Project {
        ensure!(
            policy.files_above(&target.root)?.iter().any(|file| !file.is_global),
            "no .readignore in {} or above it. `readignore init` writes one",
            target.root.display()
        );
    }
    Ok(target::with_rules(target, &policy))
}
