//! Whether an agent's hook is registered, runs, and cannot be switched off.

use serde::Serialize;

use super::finding::{Finding, Severity};
use super::hazards::has_arisen;
use super::probe::Laboratory;
use crate::agents::Agent;
use crate::agents::plan::{Content, Effect, Invocation, PlannedFile, Probe, Scope, Target, Trial};
use crate::host::environment::programs_named;
use crate::install::error::Malformation;
use crate::install::status::{FileState, FileStatus, InstallStatus};
use crate::install::target;

/// What was proved of one agent.
#[derive(Debug, Serialize)]
pub struct AgentHealth {
    pub id: &'static str,
    /// One for each scope at which it is installed.
    pub scopes: Vec<ScopeHealth>,
    pub in_force: bool,
    /// Whether it would hold in a checkout that an attacker wrote, without the sandbox.
    pub holds_in_hostile_checkout: bool,
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
pub struct ScopeHealth {
    pub scope: Scope,
    /// The hook refused the made-up secret, passed an ordinary file, and is not switched off.
    pub guard: bool,
    /// `None` if the mask was not tried.
    pub mask: Option<bool>,
    /// The shell wrapper masked a failing command. `None` if the agent has none at this scope.
    pub wrapper: Option<bool>,
    /// Something could undo the hook's decision.
    pub weakened: bool,
}

/// What reading the files shows to be wrong with an install.
pub fn registration_findings(agent: &Agent, status: &InstallStatus) -> Vec<Finding> {
    let (id, target) = (agent.id, &status.target);
    let update = update_command(agent, target.scope);
    let mut findings = Vec::new();
    for file in &status.files {
        findings.extend(file.ignored_for.iter().map(|Malformation { line, cause }| Finding {
            line: Some(*line),
            ..Finding::warning(
                &file.path,
                format!("{} ignores this whole file, because it has {cause}", agent.name),
                "remove that",
            )
        }));
        let cause = match &file.state {
            FileState::Unreadable { line, cause } if file.holds_hook || status.is_present() => {
                let cause = format!("{cause}, so {} cannot load it", agent.name);
                findings.push(Finding {
                    line: *line,
                    ..Finding::warning(&file.path, cause, "fix the file")
                });
                continue;
            }
            _ if !status.is_present() => continue,
            FileState::Current | FileState::Unreadable { .. } => continue,
            FileState::StaleRules if file.refreshes_itself => continue,
            FileState::StaleRules => {
                format!("{id}'s native rules are stale, and may refuse what the policy passes")
            }
            FileState::Unwrapped => format!("{id}'s shell commands do not run under the wrapper"),
            FileState::Untrusted => {
                format!("{id} has not trusted the hook, and skips it silently")
            }
            FileState::Unpinned(key) => format!("`{key}` is not as {id}'s hook needs it"),
            FileState::Outdated => format!("{id}'s hook was edited, or written by another version"),
            FileState::Missing => format!("{id}'s hook is not registered here"),
        };
        findings.push(Finding::warning(&file.path, cause, &update));
    }
    if status.is_present() && !target.binary.is_file() {
        let cause = format!("{id}'s hook calls this binary, which has been moved or removed");
        findings.push(Finding::error(&target.binary, cause, update));
    }
    findings
}

fn update_command(agent: &Agent, scope: Scope) -> String {
    format!("run `readignore update {}{}`", agent.id, target::flag(scope))
}

/// Tries an agent at each target's scope. `None` if it is neither installed nor in use.
pub fn examine(agent: &Agent, targets: &[Target], laboratory: &Laboratory) -> Option<AgentHealth> {
    let supported = targets.iter().filter(|target| target::supports(agent, target));
    let statuses: Vec<InstallStatus> =
        supported.map(|target| InstallStatus::of(agent, target)).collect();
    let mut findings: Vec<Finding> =
        statuses.iter().flat_map(|status| registration_findings(agent, status)).collect();
    let mut disabling = Vec::new();
    let present = statuses.iter().filter(|status| status.is_present());
    let scopes: Vec<_> = present
        .map(|status| examine_scope(agent, status, laboratory, &mut findings, &mut disabling))
        .collect();

    let holding = scopes.iter().rfind(|scope| scope.guard).map(|scope| scope.scope.name());
    let in_force = holding.is_some();
    findings.extend(disabling.into_iter().map(|finding: Finding| match holding {
        Some(scope) => Finding {
            cure: format!("optional, as the {scope} install holds: {}", finding.cure),
            ..finding
        },
        None => Finding { severity: Severity::Error, ..finding },
    }));
    if scopes.is_empty() {
        findings.push(absence(agent, targets)?);
    } else if !in_force && !findings.iter().any(Finding::is_error) {
        findings.iter_mut().for_each(|finding| finding.severity = Severity::Error);
    }
    let holds =
        |scope: &ScopeHealth| scope.scope == Scope::System && scope.guard && !scope.weakened;
    let holds_in_hostile_checkout =
        agent.capabilities.needs_sandbox.is_none() && scopes.iter().any(holds);
    Some(AgentHealth { id: agent.id, scopes, in_force, holds_in_hostile_checkout, findings })
}

fn examine_scope(
    agent: &Agent,
    status: &InstallStatus,
    laboratory: &Laboratory,
    findings: &mut Vec<Finding>,
    disabling: &mut Vec<Finding>,
) -> ScopeHealth {
    let target = &status.target;
    let is_pinned = !status.files.iter().any(|file| match &file.state {
        FileState::Unpinned(_) | FileState::Untrusted => true,
        FileState::Unreadable { .. } => file.holds_pins,
        _ => false,
    });
    let (mut is_enabled, mut weakened) = (is_pinned && target.binary.is_file(), false);
    if is_enabled && let Some(weakness) = target::system_binary_weakness(target) {
        findings.push(Finding::warning(&target.binary, weakness, target::SYSTEM_BINARY_CURE));
        weakened = true;
    }
    let lacks_wrapper =
        |file: &FileStatus| matches!(file.state, FileState::Unwrapped | FileState::Outdated);
    let mut is_wrapped = !status.files.iter().any(lacks_wrapper);
    for hazard in status.plan.hazards.iter().filter(|hazard| has_arisen(hazard, target)) {
        let finding = Finding::warning(
            &hazard.path,
            format!("{} [{}]", hazard.problem, agent.id),
            &hazard.cure,
        );
        is_enabled &= hazard.effect != Effect::Disables;
        is_wrapped &= hazard.effect != Effect::Unwraps;
        weakened |= hazard.effect == Effect::Weakens;
        if hazard.effect == Effect::Disables {
            disabling.push(finding)
        } else {
            findings.push(finding)
        }
    }

    let (mut guard, mut mask, mut wrapper) = (None, None, None);
    for probe in &status.plan.probes {
        if matches!(probe.trial, Trial::Wrapper) {
            let is_tried = is_wrapped && target.binary.is_file();
            let failure = if is_tried { laboratory.try_wrapper(probe).err() } else { None };
            wrapper = Some(wrapper.unwrap_or(true) && is_tried && failure.is_none());
            findings.extend(failure.map(|failure| {
                let cause = format!("{}'s shell wrapper {failure}", agent.id);
                Finding::error(&target.binary, cause, update_command(agent, target.scope))
            }));
            continue;
        }
        if !is_enabled || !is_registered(probe, status) {
            // Each trial of the guard stands for a way in which the agent calls it.
            if matches!(probe.trial, Trial::Guard { .. }) {
                guard = Some(false);
            }
            continue;
        }
        let outcome = laboratory.try_hook(agent.id, status, probe);
        let layer = if matches!(probe.trial, Trial::Guard { .. }) { &mut guard } else { &mut mask };
        *layer = Some(layer.unwrap_or(true) && outcome.is_ok());
        if let Err(failure) = outcome {
            let cure = match programs_named("readignore").first() {
                None if target.scope == Scope::Project => {
                    "put readignore on PATH: a project's hook calls it by name".into()
                }
                _ => format!("fix what it names, or else {}", update_command(agent, target.scope)),
            };
            findings.push(Finding::error(
                file_of(probe),
                format!("{}'s hook {failure}", agent.id),
                cure,
            ));
            break;
        }
    }
    ScopeHealth { scope: target.scope, guard: guard == Some(true), mask, wrapper, weakened }
}

fn file_of(probe: &Probe) -> &std::path::Path {
    let (Invocation::Handler { file, .. }
    | Invocation::HereDocument { file, .. }
    | Invocation::Script(file)
    | Invocation::Command { program: file, .. }
    | Invocation::Plugin { file, .. }) = &probe.invocation;
    file
}

fn is_registered(probe: &Probe, status: &InstallStatus) -> bool {
    // The user's and the system's hooks are trusted, so one that differs is tried as it stands.
    let is_trusted = status.target.scope != Scope::Project;
    let may_run = |file: &FileStatus| {
        file.state.is_registered() || is_trusted && file.state == FileState::Outdated
    };
    // An agent may have the same hook in two files, and need only one to load.
    let is_loaded =
        |file: &FileStatus| file.holds_hook && may_run(file) && file.ignored_for.is_none();
    let own = status.files.iter().find(|file| file.path == file_of(probe) && may_run(file));
    let is_twin = |file: &&FileStatus| file.path.extension() == file_of(probe).extension();
    // The handler may call a script of ours, and a checkout may have changed that.
    let is_changed_script = |file: &FileStatus| {
        let is_script = |planned: &PlannedFile| {
            planned.path == file.path
                && !planned.is_for_wrapper
                && matches!(planned.content, Content::Whole { executable: true, .. })
        };
        !may_run(file) && status.plan.files.iter().any(is_script)
    };
    let may_call_script =
        matches!(probe.invocation, Invocation::Handler { .. } | Invocation::HereDocument { .. });
    if may_call_script && status.files.iter().any(is_changed_script) {
        return false;
    }
    own.is_some() && status.files.iter().filter(is_twin).any(is_loaded)
}

/// An agent with settings in the project is surely used there; one on this machine may be.
fn absence(agent: &Agent, targets: &[Target]) -> Option<Finding> {
    let cause = format!("{} is in use, and nothing guards it", agent.name);
    let cure = |scope| format!("run `readignore install {}{}`", agent.id, target::flag(scope));
    let user = targets.iter().find(|target| target.scope == Scope::User)?;
    match target::own_settings(agent, user) {
        Some(path) if !user.places.home.starts_with(&user.root) => {
            Some(Finding::error(&path, cause, cure(Scope::Project)))
        }
        _ if target::is_detected(agent, user) => {
            Some(Finding::warning(agent.id.as_ref(), cause, cure(Scope::User)))
        }
        _ => None,
    }
}
