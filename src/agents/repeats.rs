//! With installs at two scopes, an agent puts each payload to our hook twice. Both give the same
//! decision, but only the first logs it and words it for the model.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Agent;
use super::payload::Fields;
use super::plan::{Scope, Target};
use crate::host::read_text;
use crate::policy::Policy;

/// Fields that tell one call from an equal later one.
const CALL_IDS: [&str; 3] = ["tool_use_id", "timestamp", "prompt_id"];
/// More than the calls that an agent runs at once.
const REMEMBERED: usize = 32;

/// Whether another of our hooks has already had this very payload.
pub fn is_repeat(agent: &Agent, policy: &Policy, payload: &Value) -> bool {
    CALL_IDS.iter().any(|id| payload.has(id))
        && Scope::ALL.into_iter().filter(|scope| is_installed(agent, policy, *scope)).count() > 1
        && remember(&policy.places().state, &hex::encode(Sha256::digest(payload.to_string())))
            .unwrap_or(false)
}

fn is_installed(agent: &Agent, policy: &Policy, scope: Scope) -> bool {
    let (root, places) = (policy.project_root(), policy.places().clone());
    let target = Target {
        scope,
        root,
        places,
        git_root: None,
        binary: Default::default(),
        rules: Default::default(),
    };
    let text = (agent.plan)(&target).files.first().and_then(|file| read_text(&file.path).ok());
    text.is_some_and(|text| text.contains("readignore") && text.contains(agent.id))
}

/// Records a payload's digest, and says whether it was there already.
fn remember(state: &Path, digest: &str) -> io::Result<bool> {
    fs::create_dir_all(state)?;
    let mut file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(state.join("recent"))?;
    file.lock()?;
    let mut recent = String::new();
    file.read_to_string(&mut recent)?;
    let kept: Vec<_> = [digest].into_iter().chain(recent.lines()).take(REMEMBERED).collect();
    file.rewind()?;
    file.write_all(kept.join("\n").as_bytes())?;
    Ok(recent.contains(digest))
}
