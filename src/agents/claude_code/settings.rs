//! Claude Code's settings files, and the changes to them that would switch the guard off.

use std::path::{Path, PathBuf};

use crate::agents::plan::{key, value_at};
use crate::agents::profile::Folder;
use crate::agents::registration::{self, registers_hook, settings_in};
use crate::host::Places;

pub const USER_FOLDER: Folder =
    Folder::Movable { variable: "CLAUDE_CONFIG_DIR", default: ".claude" };

/// The settings that switch hooks off, if they are there and not false.
pub const SWITCHES: [&[&str]; 2] = [&["disableAllHooks"], &["env", "CLAUDE_CODE_SHELL_PREFIX"]];

pub fn user_settings(places: &Places) -> PathBuf {
    USER_FOLDER.locate(places).join("settings.json")
}

pub fn managed_settings() -> PathBuf {
    let folder = if cfg!(windows) { r"C:\Program Files\ClaudeCode" } else { "ClaudeCode" };
    registration::system_folder("claude-code", folder).join("managed-settings.json")
}

/// Why a changed file must not take effect in a session in `project`, if there is a reason.
pub fn problem_in(changed: &Path, project: &Path, places: &Places) -> Option<String> {
    let settings = settings_in(changed);
    let is_set =
        |names: &&[&str]| value_at(&settings, &key(names)).is_some_and(|value| *value != false);
    if let Some(names) = SWITCHES.into_iter().find(is_set) {
        return Some(format!("it sets {}", names.join(".")));
    }
    let mut files = vec![changed.to_owned(), project.join(".claude/settings.json")];
    files.extend(project.ancestors().map(|folder| folder.join(".claude/settings.local.json")));
    files.extend([user_settings(places), managed_settings()]);
    if files.iter().any(|file| registers_hook(file, "PreToolUse")) {
        return None;
    }
    Some("it leaves no readignore hook".to_owned())
}
