//! Factory Droid: Claude-style hooks that cannot replace an output, and never see a failed call's.

use std::borrow::Cow;
use std::path::PathBuf;

use serde_json::Value;

use super::agent::Agent;
use super::alias::{self, Alias};
use super::claude_style::{self, ClaudeStyle, Refusal, Replacement, Settings};
use super::failure::Failure;
use super::payload::Fields;
use super::plan::{Condition, Entry, Plan, PlannedFile, Scope, Target, Tolerance, Trial, key};
use super::profile::{
    Capabilities, Detection, Folder, Launch, Store, StoreKind, SystemFolder, variables,
};
use super::shells::Shell;
use super::tools::Tool;
use super::{actions, registration};
use crate::guard::{Action, HookFile, HookFileKind, Rewrite};

const USER_FOLDER: Folder = Folder::Home(".factory");

const GUARDED: HookFileKind = HookFileKind::Json(&[
    "allowManagedHooksOnly",
    "hooksDisabled",
    "hooks.hooksDisabled",
    "hooks.PreToolUse",
]);
const GUARDED_HOOKS: HookFileKind =
    HookFileKind::Json(&["hooksDisabled", "PreToolUse", "PostToolUse", "UserPromptSubmit"]);

pub static AGENT: Agent = Agent {
    id: "droid",
    name: "Factory Droid",
    detection: Detection { project: &[".factory"], home: &[".factory"], variables: &[] },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "all, MCP included",
        mentions: "prompt refused; `droid exec` sends its prompt with no hook",
        narrowing: "shell and Grep rewritten",
        mask: Some(
            "commands, if started through our alias; else a secret ends the turn, and no hook sees \
             a failed call",
        ),
        on_failure: "refused",
        needs_sandbox: Some("a project's hook can rewrite a call after ours has passed it"),
        tested_with: Some("0.225.2"),
    },
    launch: Launch {
        programs: &["droid"],
        environment: &[],
        logins: &[
            ".factory/auth.v2.file",
            ".factory/auth.v2.key",
            ".factory/auth.v2.keyring",
            ".factory/auth.encrypted",
        ],
        checkout_paths: &[".factory"],
        daemon: None,
        key_variables: |_| variables("FACTORY_API_KEY"),
    },
    hook_files: &[
        HookFile { path: ".factory/settings*.json", kind: GUARDED },
        HookFile { path: ".factory/hooks.json", kind: GUARDED_HOOKS },
        HookFile { path: ".factory/hooks/hooks.json", kind: GUARDED_HOOKS },
        HookFile { path: ".factory/readignore/", kind: HookFileKind::Ours },
        HookFile { path: "/etc/factory/settings.json", kind: GUARDED },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, USER_FOLDER, "sessions"),
        Store::new(StoreKind::History, USER_FOLDER, "history.json"),
        Store::new(StoreKind::Log, USER_FOLDER, "logs"),
        Store::new(StoreKind::Overflow, USER_FOLDER, "artifacts"),
    ],
    plan,
    protocol: &STYLE,
};

static SETTINGS: Settings = Settings {
    project: ".factory",
    user: USER_FOLDER,
    system: SystemFolder {
        linux: "/etc/factory",
        macos: "Factory",
        windows: r"C:\Program Files\Factory",
    },
    events: &["PreToolUse", "PostToolUse", "UserPromptSubmit"],
    switch: &["hooks", "hooksDisabled"],
    project_note: "Factory Droid's shell wrapper, which masks commands, needs `readignore install \
                   droid --global`.",
    trials: &[(
        "PreToolUse",
        Trial::Guard {
            payload: |cwd, file| STYLE.reading(cwd, file),
            refuses: claude_style::is_denial,
        },
    )],
};

static STYLE: ClaudeStyle = ClaudeStyle {
    tools: &[
        ("Execute", Tool::Shell { shell: Shell::System, cwd: None }),
        ("Read", Tool::Read("file_path")),
        ("Create", Tool::Write { path: "file_path", content: "content" }),
        ("Edit", Tool::Edit { path: "file_path", texts: ["old_str", "new_str"] }),
        ("ApplyPatch", Tool::Patch("input")),
        ("Grep", Tool::Other(|input, _| Ok(vec![grep(input)?]))),
        ("LS|Glob|WebSearch|ToolSearch|Skill|Task|TaskOutput|TaskStop", Tool::Harmless),
        ("TodoWrite|AskUser|ExitSpecMode", Tool::Harmless),
    ],
    // Grep takes one glob, and its result cannot be filtered.
    rewrite: |input, _, rewrite| {
        let has_glob = !input.strings("glob_pattern").is_ok_and(|globs| globs.is_empty());
        !(has_glob && matches!(rewrite, Rewrite::Exclude(_)))
            && actions::rewrite_command_or_glob(input, rewrite, "glob_pattern")
    },
    refusal: Refusal::Status,
    replacement: Replacement::EndOfTurn,
    masks_commands: |_| alias::is_in_force(),
    project_variable: Some("FACTORY_PROJECT_DIR"),
    ..ClaudeStyle::USUAL
};

/// Its script ends a command whose owner has died, and is given the command as an argument.
pub fn typed_command(arguments: &[Cow<str>]) -> Option<String> {
    match arguments {
        [name, _owner, _shell, command, ..] if name == "factory-execute-supervisor" => {
            Some(command.to_string())
        }
        _ => None,
    }
}

fn grep(input: &Value) -> Result<Action, Failure> {
    let mut search = actions::search(input, "path", "glob_pattern")?;
    search.file_type = input.filled("type")?;
    if !search.globs.is_empty() && input["fixed_string"] != true {
        search.patterns = input.strings("pattern")?;
    }
    Ok(Action::Search(search))
}

fn plan(target: &Target) -> Plan {
    let mut plan = SETTINGS.plan(&AGENT, target);
    let folder = SETTINGS.folder(target.scope, target);
    if target.scope != Scope::System {
        plan.files.extend(
            ["hooks.json", "hooks/hooks.json"]
                .into_iter()
                .filter_map(|name| overriding_hooks(folder.join(name), target)),
        );
        for file in [Scope::Project, Scope::User].map(|it| SETTINGS.folder(it, target)) {
            plan.hazards.push(registration::switch(
                file.join("hooks.json"),
                &["hooksDisabled"],
                true,
            ));
        }
    }
    let project = SETTINGS.folder(Scope::Project, target);
    for (file, list) in
        [("settings.json", &["hooks", "PreToolUse"][..]), ("hooks.json", &["PreToolUse"])]
    {
        plan.hazards
            .push(registration::rival(project.join(file), Condition::ForeignHooks(key(list))));
    }
    let alias = Alias {
        folder: USER_FOLDER,
        needed_for: "commands that fail",
        hook_variable: None,
        is_unused: Condition::Other(|_, it| !alias::is_in_profile(USER_FOLDER, &it.places)),
    };
    alias::add_to(&mut plan, &AGENT, target, alias);
    plan
}

/// An event's list in such a file takes the place of the one in the settings, so it needs our hook
/// too. A list that we added there would take the place of the user's.
fn overriding_hooks(file: PathBuf, target: &Target) -> Option<PlannedFile> {
    let present = registration::settings_in(&file);
    let entries = SETTINGS.hooks(&AGENT, target).into_iter().filter_map(|entry| match entry {
        Entry::Hook { list, element } if present.get(&list[1]).is_some() => {
            Some(Entry::Hook { list: list[1..].to_vec(), element })
        }
        _ => None,
    });
    let entries: Vec<_> = entries.collect();
    (!entries.is_empty())
        .then(|| PlannedFile::settings(file, entries).tolerating(Tolerance::Comments))
}
