//! Chooses the secrets that one call's output is searched for.

use std::path::Path;

use serde_json::Value;

use crate::agents::Failure;
use crate::guard::Action;
use crate::policy::Policy;
use crate::secrets::Mask;

/// Masks every text in `output`, and names each place that a secret came from.
pub fn mask_json(
    policy: &Policy,
    agent_folder: Option<&Path>,
    _actions: &[Action],
    output: &mut Value,
) -> Result<Vec<String>, Failure> {
    if is_blank(output) {
        return Ok(Vec::new());
    }
    let other = agent_folder.filter(|folder| !policy.cwd().starts_with(folder));
    let other = other.map(|folder| Policy::open(folder, policy.places())).transpose()?;
    let mut files = Vec::new();
    for policy in [policy].into_iter().chain(&other) {
        let mask = Mask::for_policy(policy).map_err(|error| Failure::Mask(error.to_string()))?;
        files.extend(mask.apply_json(output).into_iter().map(|source| source.origin));
    }
    files.sort();
    files.dedup();
    Ok(files)
}

/// An output without text needs no secrets read.
fn is_blank(output: &Value) -> bool {
    match output {
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(fields) => fields.values().all(is_blank),
        _ => true,
    }
}
