//! `CLAUDE.md`, its like, and the files that they import.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::found::{ExpansionError, Expansions, Folders, markdown_below, mentioned_path, text_of};
use super::markdown::{mentions, without_code};
use crate::agents::native_rules::EXCLUDED_IMPORTS;
use crate::host::paths::slashed;
use crate::host::{Places, files, git_root, glob, trace};
use crate::inventory::Inventory;
use crate::policy::Policy;

const NAMES: [&str; 3] = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"];
const RESTART: &str = "It is loaded already, so then start Claude Code again, or use /clear.";

/// What a session's instructions hold. Claude Code loads them before the first prompt, so once
/// they have asked for a protected file, every later prompt of that session is refused too.
pub fn of_instructions(
    policy: &Policy,
    folders: &Folders,
    session: &str,
) -> Result<Expansions, ExpansionError> {
    let mut expansions = follow_imports(policy, folders)?;
    let marker = marker(policy.places(), session);
    if let Some(refusal) = &mut expansions.refusal {
        *refusal = format!("{refusal} {RESTART}");
        let folder = marker.parent().unwrap_or(&marker);
        if let Err(error) = fs::create_dir_all(folder).and_then(|()| fs::write(&marker, "")) {
            trace!("the session was not marked: {error}");
        }
    } else if files::exists(&marker)? {
        expansions.refusal = Some(
            "readignore refused this: the session has loaded a protected file with its \
             instructions. Start Claude Code again, or use /clear."
                .to_owned(),
        );
    }
    Ok(expansions)
}

/// A session that is resumed loads its instructions anew.
pub fn end_session(places: &Places, session: &str) {
    let _ = fs::remove_file(marker(places, session));
}

fn marker(places: &Places, session: &str) -> PathBuf {
    let name: String = session.chars().filter(char::is_ascii_alphanumeric).take(64).collect();
    places.state.join("stopped").join(name + ".Instructions")
}

fn follow_imports(policy: &Policy, folders: &Folders) -> Result<Expansions, ExpansionError> {
    let (inventory, excluded) = (Inventory::new(policy), excluded_patterns(folders)?);
    let is_excluded = |path: &Path| {
        let path = slashed(path);
        excluded.iter().any(|pattern| glob::matches_path(pattern.as_bytes(), &path, false))
    };
    let (mut expansions, mut seen) = (Expansions::default(), HashSet::new());
    let mut pending: Vec<_> =
        instruction_files(folders)?.into_iter().map(|file| (file.clone(), file)).collect();
    while let Some((path, source)) = pending.pop() {
        if is_excluded(&path) || !seen.insert(path.clone()) {
            continue;
        }
        let Some(text) = expansions.take_in(&inventory, policy, &path, &source)? else { continue };
        // A linked file's imports start from where it really is.
        let real = dunce::canonicalize(&path).unwrap_or_else(|_| path.clone());
        for mention in mentions(&without_code(&text)) {
            let imported = mentioned_path(&mention, real.parent().unwrap_or(&real), policy);
            pending.push((imported, path.clone()));
        }
    }
    Ok(expansions)
}

fn instruction_files(folders: &Folders) -> Result<Vec<PathBuf>, ExpansionError> {
    let mut found = folders.tracked(&[&NAMES[..], &[".claude/rules/**/*.md"]].concat());
    for folder in folders.launch.ancestors().chain([folders.managed.as_path()]) {
        found.extend(NAMES.map(|name| folder.join(name)));
    }
    for folder in folders.settings_folders() {
        found.extend(NAMES.map(|name| folder.join(name)));
        found.extend(markdown_below(&folder.join("rules"))?);
    }
    Ok(found)
}

/// The patterns by which the settings in force keep files from being loaded.
fn excluded_patterns(folders: &Folders) -> Result<Vec<String>, ExpansionError> {
    let top = git_root(&folders.launch).unwrap_or_else(|| folders.launch.clone());
    let mut patterns = Vec::new();
    for file in [
        top.join(".claude/settings.local.json"),
        folders.launch.join(".claude/settings.local.json"),
        folders.launch.join(".claude/settings.json"),
        folders.user.join("settings.json"),
    ] {
        // Claude Code passes over a file that is not plain JSON.
        if let Some(Ok(settings)) = text_of(&file)?.map(|text| serde_json::from_str::<Value>(&text))
        {
            let listed = settings[EXCLUDED_IMPORTS].as_array().into_iter().flatten();
            patterns.extend(listed.filter_map(Value::as_str).map(str::to_owned));
        }
    }
    Ok(patterns)
}
