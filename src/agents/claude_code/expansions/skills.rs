//! Skills and slash commands, whose `@path` mentions and inline commands are expanded.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::found::{ExpansionError, Expansions, Folders, markdown_below, mentioned_path, text_of};
use super::markdown::{field, inline_commands, mentions};
use crate::guard::{Action, Dialect};
use crate::inventory::Inventory;
use crate::policy::Policy;

/// A skill, a command or a subagent.
struct Definition {
    path: PathBuf,
    text: String,
}

/// What a prompt expands to, if it starts with `/name`.
pub fn of_prompt(
    policy: &Policy,
    folders: &Folders,
    prompt: &str,
) -> Result<Expansions, ExpansionError> {
    let Some(call) = prompt.trim().strip_prefix('/') else { return Ok(Expansions::default()) };
    let (name, arguments) = call.split_once(char::is_whitespace).unwrap_or((call, ""));
    expand(policy, folders, &[name], arguments)
}

/// What a tool call expands to: a skill, or the skills that a subagent starts with.
pub fn of_tool(
    policy: &Policy,
    folders: &Folders,
    tool: &str,
    input: &Value,
) -> Result<Expansions, ExpansionError> {
    match (tool, input["skill"].as_str(), input["subagent_type"].as_str()) {
        ("Skill", Some(name), _) => {
            expand(policy, folders, &[name], input["args"].as_str().unwrap_or(""))
        }
        ("Agent" | "Task", _, Some(name)) => {
            let subagents = definitions(folders, &["agents"], &[name])?;
            let skills = subagents.iter().flat_map(|it| field(&it.text, "skills"));
            expand(policy, folders, &skills.collect::<Vec<_>>(), "")
        }
        _ => Ok(Expansions::default()),
    }
}

fn expand(
    policy: &Policy,
    folders: &Folders,
    names: &[&str],
    arguments: &str,
) -> Result<Expansions, ExpansionError> {
    let (inventory, mut expansions) = (Inventory::new(policy), Expansions::default());
    for skill in definitions(folders, &["skills", "commands"], names)? {
        expansions.take_in(&inventory, policy, &skill.path, &skill.path)?;
        let text = filled_in(&skill, folders, arguments);
        for mention in mentions(&text) {
            let path = mentioned_path(&mention, policy.cwd(), policy);
            expansions.take_in(&inventory, policy, &path, &skill.path)?;
        }
        let is_powershell = field(&skill.text, "shell") == ["powershell"];
        let dialect = if is_powershell { Dialect::Windows } else { Dialect::Posix };
        for command in inline_commands(&text) {
            expansions.commands.push(Action::Shell { command: command.into(), dialect, cwd: None });
        }
    }
    Ok(expansions)
}

/// Every definition in folders of these kinds that goes by one of the names. Which of several
/// Claude Code takes is not worked out.
fn definitions(
    folders: &Folders,
    kinds: &[&str],
    names: &[&str],
) -> Result<Vec<Definition>, ExpansionError> {
    // A plugin or a subfolder stands before a colon.
    let names: Vec<_> = names.iter().filter_map(|name| name.rsplit([':', '/']).next()).collect();
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let nested: Vec<_> = kinds.iter().map(|kind| format!(".claude/{kind}/**/*.md")).collect();
    let mut paths = folders.tracked(&nested.iter().map(String::as_str).collect::<Vec<_>>());
    for folder in folders.settings_folders() {
        for kind in kinds {
            paths.extend(markdown_below(&folder.join(kind))?);
        }
    }
    paths.extend(markdown_below(&folders.user.join("plugins"))?);
    paths.sort();
    paths.dedup();

    let mut found = Vec::new();
    for path in paths {
        let Some(file_name) = name_by_path(&path, kinds) else { continue };
        let Some(text) = text_of(&path)? else { continue };
        let is_sought = |name: &str| names.iter().any(|sought| sought.eq_ignore_ascii_case(name));
        if is_sought(file_name) || field(&text, "name").into_iter().any(is_sought) {
            found.push(Definition { path, text });
        }
    }
    Ok(found)
}

/// `None` for a file that defines nothing of these kinds, such as a skill's reference page.
fn name_by_path<'a>(path: &'a Path, kinds: &[&str]) -> Option<&'a str> {
    let stem = path.file_stem()?.to_str()?;
    if stem.eq_ignore_ascii_case("SKILL") && kinds.contains(&"skills") {
        return path.parent()?.file_name()?.to_str();
    }
    let is_below = |kind: &&str| *kind != "skills" && path.iter().any(|part| part == *kind);
    kinds.iter().any(is_below).then_some(stem)
}

/// A skill's text with its placeholders replaced, as it is when Claude Code expands it.
fn filled_in(skill: &Definition, folders: &Folders, arguments: &str) -> String {
    let words: Vec<_> =
        arguments.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect();
    let mut text = skill.text.clone();
    for (name, word) in field(&skill.text, "arguments").into_iter().zip(&words) {
        text = text.replace(&format!("${name}"), word);
    }
    for (index, word) in words.iter().enumerate().take(10) {
        text = text.replace(&format!("$ARGUMENTS[{index}]"), word);
        text = text.replace(&format!("${index}"), word);
    }
    let own_folder = skill.path.parent().unwrap_or(&skill.path);
    text.replace("$ARGUMENTS", arguments)
        .replace("${CLAUDE_SKILL_DIR}", &own_folder.to_string_lossy())
        .replace("${CLAUDE_PROJECT_DIR}", &folders.launch.to_string_lossy())
}
