//! What an agent's own settings say of the policy, for the routes that no hook sees.
//!
//! No deny rule is written. Agents apply those to `ls -l .env`, to an append and to the mask in
//! their own sandboxes, and a rule outlives the policy line that it came from.

use std::path::Path;

use serde_json::{Map, Value};

use super::plan::{Entry, Scope, Target, key};
use crate::host::paths::slashed;
use crate::policy::Section;

/// The setting that keeps Claude Code from loading a file as instructions.
pub const EXCLUDED_IMPORTS: &str = "claudeMdExcludes";

/// Whether a settings file of Claude Code may hold this machine's paths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    /// It is committed.
    Project,
    Absolute,
}

/// Makes Claude Code pass over `@.env` in an instruction file. Without this, the hook has to
/// refuse the prompt.
pub fn claude_code(target: &Target, anchor: Anchor) -> Vec<Entry> {
    if anchor == Anchor::Project || target.scope != Scope::Project {
        return Vec::new();
    }
    let items = target.rules.unreadable.iter().map(|path| import_pattern(path)).collect();
    vec![Entry::Items { list: key(&[EXCLUDED_IMPORTS]), items }]
}

/// A path as a pattern of [`EXCLUDED_IMPORTS`], which has no escapes: `?` stands in for a sign.
pub fn import_pattern(path: &Path) -> String {
    let is_sign = |character: char| r#"\*[]{}()!+@|^$""#.contains(character);
    String::from_utf8_lossy(&slashed(path)).replace(is_sign, "?")
}

/// Takes the Go tool's rules out of a project's `opencode.json`.
pub fn opencode(target: &Target) -> Vec<Entry> {
    go_tools_rules(target, "https://opencode.ai/config.json", |pattern| pattern)
}

/// Takes the Go tool's rules out of a project's `kilo.json`.
pub fn kilo(target: &Target) -> Vec<Entry> {
    go_tools_rules(target, "https://app.kilo.ai/config.json", |pattern| {
        pattern.strip_prefix("**/").unwrap_or(pattern)
    })
}

/// The Go tool copied the policy's lines without translating them.
fn go_tools_rules(target: &Target, schema: &str, spelling: fn(&str) -> &str) -> Vec<Entry> {
    let lines = &target.rules.as_typed;
    if !lines.iter().any(|(section, _)| matches!(section, Section::Read | Section::Edit)) {
        return Vec::new();
    }
    let copy_of = |section: Section| {
        let rules = lines.iter().filter(|(theirs, _)| *theirs == section).map(|(_, line)| {
            let (pattern, action) =
                line.strip_prefix('!').map_or((line.as_str(), "deny"), |rest| (rest, "allow"));
            (spelling(pattern).to_owned(), action.into())
        });
        (key(&["permission", section.name()]), Value::Object(rules.collect::<Map<_, _>>()))
    };
    let maps = vec![copy_of(Section::Read), copy_of(Section::Edit)];
    let with_schema = [maps.clone(), vec![(key(&["$schema"]), schema.into())]].concat();
    vec![Entry::Superseded(with_schema), Entry::Superseded(maps)]
}
