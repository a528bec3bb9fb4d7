//! Stores the git ref whose policy is enforced too.

use super::changes::{Changes, Phase};
use super::error::Error;
use super::record::FileRecord;
use super::settings::SettingsFormat;
use crate::agents::plan::{Entry, Scope, Target, key};

pub fn write_policy_ref(target: &Target, reference: &str) -> Result<Changes, Error> {
    let (mut changes, places) = (Changes::new(target), &target.places);
    let is_system = target.scope == Scope::System;
    let path = if is_system { &places.system_config } else { &places.user_config };
    let path = path.join("config.toml");
    let entry = Entry::Pin { key: key(&["policy_ref"]), value: reference.into() };
    let old = changes.read(&path)?.unwrap_or_default();
    let new = SettingsFormat::Toml
        .merge(&old, &[entry], &mut FileRecord::default())
        .map_err(Error::malformed(&path))?;
    changes.disclose(&format!("policy_ref {reference}"));
    changes.edit(&path, new, Phase::Main)?;
    Ok(changes)
}
