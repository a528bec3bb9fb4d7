//! Hooks that are `[[hooks]]` tables in a TOML file, each of which names its own event.

use std::path::PathBuf;

use serde_json::Value;

use super::plan::{Entry, Invocation, Plan, PlannedFile, Probe, Trial, key};

/// The install of these tables, which all run the same command.
pub fn plan(file: PathBuf, tables: impl IntoIterator<Item = Value>, trials: [Trial; 2]) -> Plan {
    let list = key(&["hooks"]);
    let entries = tables.into_iter().map(|element| Entry::Hook { list: list.clone(), element });
    let invocation = Invocation::Handler { file: file.clone(), list: list.clone() };
    let probe = |trial| Probe { invocation: invocation.clone(), trial, environment: Vec::new() };
    Plan {
        probes: trials.map(probe).into(),
        files: vec![PlannedFile::settings(file, entries.collect())],
        ..Plan::default()
    }
}
