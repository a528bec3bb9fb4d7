//! The settings merger, with each input taken as JSON and as TOML.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use readignore::agents::plan::{
    Content, Entry, NativeRules, Scope, Target, key, our_handlers, value_at,
};
use readignore::install::{FileRecord, SettingsFormat};
use readignore_fuzz::{PROJECT, policy_at};
use serde_json::Value;

/// What each agent merges into each of its files.
static MERGES: LazyLock<Vec<(SettingsFormat, Vec<Entry>)>> = LazyLock::new(|| {
    let (policy, scope) = (policy_at(&PROJECT), Scope::Project);
    let target = Target {
        scope,
        root: PROJECT.clone(),
        git_root: None,
        places: policy.places().clone(),
        binary: "/bin/readignore".into(),
        rules: NativeRules { unreadable: vec![PROJECT.join(".env")], as_typed: Vec::new() },
    };
    let files = readignore::agents::ALL.iter().flat_map(|agent| (agent.plan)(&target).files);
    let planned = files.filter_map(|file| match file.content {
        Content::Settings(entries) => Some((SettingsFormat::of(&file.path), entries)),
        _ => None,
    });
    let trust = Entry::Pin {
        key: key(&["hooks", "state", "/a b/hooks.json:0", "trusted_hash"]),
        value: "1".into(),
    };
    let switch = Entry::Pin { key: key(&["features", "hooks"]), value: true.into() };
    planned.chain([(SettingsFormat::Toml, vec![trust, switch])]).collect()
});

/// Whether a merge may change what the user wrote: our own old entries go, and so does a pinned string.
fn takes_over(text: &str, settings: &Value, entries: &[Entry]) -> bool {
    let is_pinned = |entry: &Entry| match entry {
        Entry::Pin { key, value } => {
            value_at(settings, key).is_some_and(|own| !own.is_boolean() || !value.is_boolean())
        }
        Entry::Superseded(values) => {
            values.iter().all(|(key, value)| value_at(settings, key) == Some(value))
        }
        _ => false,
    };
    text.contains("readignore")
        || settings.to_string().contains("readignore")
        || entries.iter().any(is_pinned)
}

fn check(format: SettingsFormat, text: &str, entries: &[Entry]) {
    let mut record = FileRecord::default();
    let Ok(merged) = format.merge(text, entries, &mut record) else { return };
    let before = format.parse(text).expect("a text that does not parse was merged into");
    let after = format.parse(&merged).expect("the merged text does not parse");
    for entry in entries {
        let is_there = match entry {
            Entry::Hook { list, .. } => {
                let is_for_list =
                    |it: &&Entry| matches!(it, Entry::Hook { list: own, .. } if own == list);
                let planned = entries.iter().filter(is_for_list).count();
                value_at(&after, list).is_some_and(|list| our_handlers(list).count() == planned)
            }
            Entry::Pin { key, value } => value_at(&after, key) == Some(value),
            _ => true,
        };
        assert!(is_there, "{entry:?} is missing from {merged}");
    }
    assert_eq!(
        format.merge(&merged, entries, &mut record.clone()).unwrap(),
        merged,
        "a second merge changed it"
    );
    let restored =
        format.retract(&merged, entries, &record).expect("the merge cannot be taken back");
    // A last lone CR and the LF that a merge adds make one line break.
    if !takes_over(text, &before, entries) && !text.ends_with('\r') {
        assert_eq!(restored, text, "the text did not come back from {merged:?}");
    }
}

fuzz_target!(|text: &str| MERGES
    .iter()
    .for_each(|(format, entries)| check(*format, text, entries)));
