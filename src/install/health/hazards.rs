//! Whether a state in which an install does not hold has come about.

use std::fs;

use serde_json::Value;

use crate::agents::plan::{Condition, Hazard, Target, handlers, runs_readignore, value_at};
use crate::install::apply::is_ours;
use crate::install::changes::{read_bytes, read_text};
use crate::install::settings::SettingsFormat;

pub fn has_arisen(hazard: &Hazard, target: &Target) -> bool {
    // An agent passes over a file that it cannot parse, so such a file switches nothing off.
    let text = read_text(&hazard.path).ok().flatten().unwrap_or_default();
    let settings = SettingsFormat::of(&hazard.path).parse(&text).unwrap_or_default();
    let listed = |key| {
        let value = value_at(&settings, key).into_iter();
        value.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
    };
    match &hazard.condition {
        Condition::Is(key, value) => value_at(&settings, key) == Some(value),
        Condition::Mentions(key, text) => {
            listed(key).filter_map(Value::as_str).any(|item| item.contains(text))
        }
        Condition::ForeignHooks(key) => {
            listed(key).flat_map(handlers).any(|handler| !runs_readignore(handler))
        }
        Condition::ForeignFiles(start) => {
            fs::read_dir(&hazard.path).into_iter().flatten().flatten().any(|entry| {
                let (path, name) =
                    (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
                name.starts_with(&start.to_lowercase())
                    && !read_bytes(&path)
                        .is_ok_and(|bytes| is_ours(&path, &bytes.unwrap_or_default()))
            })
        }
        Condition::Other(test) => test(&settings, target),
    }
}
