//! Keeps the native rules in step with the policy, without the user.

use std::path::Path;

use super::apply::install_only;
use super::commit::lock;
use super::status::{FileState, InstallStatus};
use super::target;
use crate::agents;
use crate::agents::plan::{PlannedFile, Scope};
use crate::host::trace;

/// Rewrites the native rules of the project around `cwd`, in files that git does not track.
/// A failure is only traced: the hook refuses whatever stale rules let through.
pub fn refresh_native_rules(cwd: &Path) {
    if let Err(error) = refresh(cwd) {
        trace!("native rules were not refreshed: {error}");
    }
}

fn refresh(cwd: &Path) -> anyhow::Result<()> {
    let place = target::locate_from(cwd, Scope::Project)?;
    let is_installed = |file: &PlannedFile| file.refreshes_itself() && file.path.exists();
    for agent in agents::ALL {
        if !(agent.plan)(&place).files.iter().any(is_installed) {
            continue;
        }
        let target = target::with_known_rules(&place, &target::open_policy(&place)?);
        let status = InstallStatus::of(agent, &target);
        for file in &status.files {
            if file.refreshes_itself && file.state == FileState::StaleRules {
                let _lock = lock(&place.places);
                install_only(agent, &status.target, &file.path)?.changes.commit()?;
            }
        }
    }
    Ok(())
}
