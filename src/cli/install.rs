//! `readignore install`.

pub(super) mod findings;
pub(super) mod policies;
pub(super) mod report;
pub(super) mod selection;

use std::process::ExitCode;

use anyhow::ensure;

use self::policies::USER_POLICY_NOTE;
use self::report::{ChangeReport, Mode};
use self::selection::ScopeArgs;
use crate::agents::plan::{Scope, Target};
use crate::host::files;
use crate::install::{self, target};
use crate::policy::Policy;

/// Register the hook in an agent's settings, beside what is there
#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("which").args(["agent", "all"]).required(true)))]
pub struct Args {
    #[arg(value_parser = selection::agent_ids())]
    agent: Option<String>,
    /// Every agent that is detected; with --system, every agent that has managed settings
    #[arg(long)]
    all: bool,
    /// Replace a foreign file that has the name of one of readignore's. Settings are always merged
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    scope: ScopeArgs,
    /// With --global or --system: also enforce the policy as it stands at this git ref
    #[arg(long, value_name = "REF")]
    policy_ref: Option<String>,
    #[command(flatten)]
    mode: Mode,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let place = target::locate(args.scope.scope())?;
    let agents = match &args.agent {
        Some(id) => vec![selection::named(id, &place)?],
        None => selection::those(&place, |agent| target::is_detected(agent, &place)),
    };
    if let Some(reference) = &args.policy_ref {
        check_policy_ref(reference, &place)?;
    }

    let _lock = install::lock(&place.places);
    let mut report = ChangeReport::new(args.mode);
    if place.scope == Scope::User && !files::exists(&place.places.user_config.join("policy"))? {
        let first_policy = policies::draft(&place)?.changes(&place);
        report.apply_policy(&place, first_policy, Some(USER_POLICY_NOTE));
    }
    if let Some(reference) = &args.policy_ref {
        let note = format!(
            "From now on, agents are refused in any repository that lacks the ref {reference}."
        );
        report.apply_policy(&place, install::write_policy_ref(&place, reference), Some(&note));
    }
    let target = selection::with_policy(&place)?;
    for agent in &agents {
        report.apply(agent.id, &target, install::install(agent, &target, args.force));
    }
    if agents.is_empty() && !args.mode.json {
        let (example, flag) = (crate::agents::ALL[0].id, target::flag(place.scope));
        anstream::println!(
            "No agent was detected. Name one, as in `readignore install {example}{flag}`."
        );
    }
    report.finish("installed", "already installed")
}

/// A mistyped ref would refuse every call, so it is tried first where there is a repository.
fn check_policy_ref(reference: &str, place: &Target) -> anyhow::Result<()> {
    ensure!(
        place.scope != Scope::Project,
        "--policy-ref needs --global or --system, since a branch could undo a project install"
    );
    let is_name = !reference.is_empty() && !reference.starts_with('-');
    ensure!(
        is_name && !reference.contains(|c: char| c.is_whitespace() || c.is_control()),
        "--policy-ref takes a branch, tag or commit, such as origin/main"
    );
    // The checkout's own policy may be broken, and an earlier ref gone: this ref is not at fault.
    if let Ok(mut policy) = Policy::open(&place.root, &place.places) {
        policy.add_policy_ref(reference).map_err(|error| match error.problems.first() {
            Some(problem) => {
                anyhow::anyhow!("--policy-ref: {}: {}", problem.file.display(), problem.cause)
            }
            None => error.into(),
        })?;
    }
    Ok(())
}
