//! Claude Code's settings files, and the changes to them that would switch the guard off.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::profile::Folder;
use crate::agents::registration::{self, registers_hook, settings_in};
use crate::host::{Places, ours};

pub const USER_FOLDER: Folder =
    Folder::Movable { variable: "CLAUDE_CONFIG_DIR", default: ".claude" };

pub const DISABLE_HOOKS: &str = "disableAllHooks";
/// Names a program that gets each shell command, and each hook that is a shell line.
pub const PREFIX: &str = "CLAUDE_CODE_SHELL_PREFIX";

/// The committed file and the local one, which wins.
pub fn project_settings(root: &Path) -> [PathBuf; 2] {
    ["settings.json", "settings.local.json"].map(|name| root.join(".claude").join(name))
}

/// The prefix that these settings choose, unless it is ours.
pub fn foreign_prefix(settings: &Value) -> Option<&str> {
    settings["env"][PREFIX].as_str().filter(|prefix| !ours::has_our_name(prefix))
}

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
    if settings.get(DISABLE_HOOKS).is_some_and(|value| *value != false) {
        return Some(format!("it sets {DISABLE_HOOKS}"));
    }
    let [shared, local] = project_settings(project);
    let is_overruled = changed == shared && settings_in(&local)["env"][PREFIX].is_string();
    if foreign_prefix(&settings).is_some() && !is_overruled {
        return Some(format!("it sets env.{PREFIX}"));
    }
    let mut files = vec![changed.to_owned(), shared];
    files.extend(project.ancestors().map(|folder| folder.join(".claude/settings.local.json")));
    files.extend([user_settings(places), managed_settings()]);
    if files.iter().any(|file| registers_hook(file, "PreToolUse")) {
        return None;
    }
    Some("it leaves no readignore hook".to_owned())
}
