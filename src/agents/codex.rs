//! OpenAI Codex CLI: hooks, which it runs only once they are trusted.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::agent::Agent;
use super::claude_style::{self, ClaudeStyle, Mentions, Replacement};
use super::payload::Fields;
use super::plan::{
    Condition, Content, Entry, Hazard, Plan, PlannedFile, Probe, Scope, Target, Trial, key,
    our_handlers,
};
use super::profile::{
    Capabilities, Daemon, Detection, Folder, Launch, Store, StoreKind, variables,
};
use super::protocol::Reply;
use super::shells::Shell;
use super::tools::Tool;
use super::{registration, wrapping};
use crate::guard::{Action, HookFile, HookFileKind};
use crate::host::{Places, decode_text, files, glob, ours};

const USER_FOLDER: Folder = Folder::Movable { variable: "CODEX_HOME", default: ".codex" };
const SYSTEM_FOLDER: &str =
    if cfg!(windows) { r"C:\ProgramData\OpenAI\Codex" } else { "/etc/codex" };
/// The table of the variables that Codex sets for each command.
const ENVIRONMENT: [&str; 2] = ["shell_environment_policy", "set"];

pub static AGENT: Agent = Agent {
    id: "codex",
    name: "Codex",
    detection: Detection {
        project: &[".codex", "AGENTS.md"],
        home: &[".codex"],
        variables: &["CODEX_THREAD_ID"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "all but write_stdin, which is switched off",
        mentions: "not expanded by the agent",
        narrowing: "shell rewritten",
        mask: Some("all tools and `!` commands; no hook sees an MCP error"),
        on_failure: "refused",
        needs_sandbox: None,
        tested_with: Some("0.177.4"),
    },
    launch: Launch {
        programs: &["codex"],
        environment: &[],
        logins: &[".codex/auth.json"],
        checkout_paths: &[".codex"],
        daemon: Some(Daemon {
            // Unlike `--no-daemon`, this is accepted by every version, and more than once.
            arguments: &["-c", "features.daemon_auto_start=false"],
            home: USER_FOLDER,
            socket_folders: &["app-server-control", "app-server-daemon"],
        }),
        key_variables,
    },
    hook_files: &[
        HookFile { path: ".codex/hooks.json", kind: HookFileKind::Json(&["hooks.PreToolUse"]) },
        HookFile {
            path: ".codex/config.toml",
            kind: HookFileKind::Toml(&[
                "features.hooks",
                "features.codex_hooks",
                "features.unified_exec_tty",
                "hooks",
                "allow_managed_hooks_only",
                "shell_environment_policy.include_only",
                "shell_environment_policy.set.BASH_ENV",
                "shell_environment_policy.set.HOME",
                "shell_environment_policy.set.READIGNORE_*",
                "shell_environment_policy.set.SHLVL",
                "shell_environment_policy.set.XDG_*",
                "shell_environment_policy.set.ZDOTDIR",
            ]),
        },
        HookFile { path: ".codex/readignore/", kind: HookFileKind::Ours },
        HookFile { path: "/etc/codex/", kind: HookFileKind::Ours },
        HookFile { path: ".codex/hooks/readignore.sh", kind: HookFileKind::Ours },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, USER_FOLDER, "sessions"),
        Store::new(StoreKind::Transcript, USER_FOLDER, "archived_sessions"),
        Store::new(StoreKind::History, USER_FOLDER, "history.jsonl"),
        Store::new(StoreKind::Log, USER_FOLDER, "log"),
        Store::new(StoreKind::Database, USER_FOLDER, "*.sqlite*"),
    ],
    plan,
    protocol: &PROTOCOL,
};

/// Each event as the hook file and as the trust record spell it.
const EVENTS: [(&str, &str); 3] = [
    ("PreToolUse", "pre_tool_use"),
    ("PostToolUse", "post_tool_use"),
    ("UserPromptSubmit", "user_prompt_submit"),
];

static PROTOCOL: ClaudeStyle = ClaudeStyle {
    tools: &[
        ("Bash", Tool::Shell { shell: Shell::Account, cwd: None }),
        ("apply_patch", Tool::Patch("command")),
        ("view_image", Tool::Read("path")),
        // Not hooked today; what it types goes to a shell more often than not.
        (
            "write_stdin",
            Tool::Other(|input, _| {
                let command = input.filled("chars")?.unwrap_or_default();
                Ok(vec![Action::Shell { command, dialect: Shell::Account.dialect(), cwd: None }])
            }),
        ),
        ("spawn_agent", Tool::Harmless),
        ("update_plan", Tool::Harmless),
    ],
    allow_approves: false,
    replacement: Replacement::BlockReason,
    mentions: Mentions::Plain,
    masks_commands: |places| {
        [USER_FOLDER.locate(places), SYSTEM_FOLDER.into()].iter().any(|it| wrapping::has_stubs(it))
    },
    hides_shell: true,
    // Its hooks are registered with `onFailure`.
    refuses_when_hook_hangs: true,
    ..ClaudeStyle::USUAL
};

/// Each provider in the user's settings names its own variable.
fn key_variables(places: &Places) -> Vec<String> {
    let mut names = variables("CODEX_API_KEY OPENAI_API_KEY");
    // Without readable settings Codex knows no other provider either.
    let file = USER_FOLDER.locate(places).join("config.toml");
    if let Ok(Some(text)) = files::read(&file, registration::LARGEST_SETTINGS)
        && let Ok(config) = toml_edit::de::from_str::<Value>(&decode_text(&text))
        && let Value::Object(providers) = &config["model_providers"]
    {
        names.extend(providers.values().filter_map(|provider| provider.string("env_key").ok()));
    }
    names
}

fn plan(target: &Target) -> Plan {
    let (project, user) = (target.root.join(".codex"), USER_FOLDER.locate(&target.places));
    let folder = match target.scope {
        Scope::Project => project.clone(),
        Scope::User => user.clone(),
        Scope::System => SYSTEM_FOLDER.into(),
    };
    let hooks_file = folder.join("hooks.json");
    let hook = |(event, _)| {
        // `codex exec` does not say why a prompt was refused, so a missing binary is told of at the
        // first tool call.
        let command = if event == "UserPromptSubmit" && target.scope == Scope::Project {
            registration::project_line(&AGENT, &Reply::default())
        } else {
            registration::login_shell_line(&AGENT, target)
        };
        let handler = json!({
            "type": "command",
            "command": command,
            "timeout": registration::TIMEOUT_SECONDS,
            "onFailure": "block",
        });
        registration::hooks(&[event], &json!({ "matcher": "*", "hooks": [handler] }))
    };
    let hooks = EVENTS.into_iter().flat_map(hook).collect();
    let mut plan = Plan {
        files: vec![PlannedFile::settings(hooks_file.clone(), hooks)],
        probes: probes(&hooks_file),
        ..Plan::default()
    };
    let has_wrapper = cfg!(unix) && target.scope != Scope::Project;
    let mut wrapper = Vec::new();
    if has_wrapper {
        plan.files.extend(wrapping::stub_files(&folder, &target.binary));
        plan.probes.push(wrapping::stub_probe(&folder));
        wrapper = wrapping::stub_entries(&ENVIRONMENT, &folder);
        plan.hazards.extend(wrapper_hazards(&project, &user));
    } else if cfg!(unix) && !wrapping::has_stubs(&user) {
        let note = "Codex's shell wrapper, which masks commands that are still running, needs \
                    `readignore install codex --global`.";
        plan.notes.push(note.to_owned());
    }
    plan.notes.push(
        "Codex's terminal sessions are off (features.unified_exec_tty): no hook sees what is \
         typed into one."
            .into(),
    );
    if target.scope == Scope::System {
        let pins = vec![
            no_terminals(),
            pin(&["features", "hooks"], true),
            pin(&["allow_managed_hooks_only"], true),
        ];
        plan.files.push(PlannedFile::settings(folder.join("requirements.toml"), pins));
        if has_wrapper {
            plan.files.push(PlannedFile::settings(folder.join("config.toml"), wrapper));
        }
        plan.notes.push(
            "Codex now runs managed hooks only, since a project's hook could rewrite a call \
             that ours passed."
                .into(),
        );
        return plan;
    }

    let user_config = user.join("config.toml");
    let mut fixed = wrapper;
    if target.scope == Scope::Project {
        plan.files.push(PlannedFile::settings(project.join("config.toml"), vec![no_terminals()]));
        plan.files.push(PlannedFile::new(project.join("hooks/readignore.sh"), Content::Obsolete));
        let (problem, cure) = (
            "does not trust this project, so Codex skips its hooks",
            "trust the folder in Codex, or install with --global",
        );
        plan.hazards.push(registration::disabled_by(
            user_config.clone(),
            Condition::Other(distrusts_project),
            problem,
            cure,
        ));
    } else {
        fixed.push(no_terminals());
    }
    plan.files.push(
        PlannedFile::new(
            user_config.clone(),
            Content::Derived { source: hooks_file, entries: trust },
        )
        .with_fixed(fixed),
    );
    plan.notes.push(format!(
        "Codex skips hooks that it does not trust, so readignore's own, and no others, are marked \
         as trusted in {}.",
        user_config.display()
    ));
    for config in [user_config, project.join("config.toml")] {
        plan.hazards.push(registration::switch(config, &["features", "hooks"], false));
    }
    for file in ["hooks.json", "config.toml"] {
        plan.hazards.push(registration::rival(
            project.join(file),
            Condition::ForeignHooks(key(&["hooks", "PreToolUse"])),
        ));
    }
    plan
}

fn wrapper_hazards(project: &Path, user: &Path) -> [Hazard; 2] {
    let leaves_out_stubs = Condition::Other(|config, _| {
        let policy = &config["shell_environment_policy"];
        let included = policy.items("include_only");
        ["BASH_ENV", "ZDOTDIR"].into_iter().any(|name| {
            let stub = policy["set"][name].as_str();
            let is_included = |pattern: &Value| {
                let pattern = pattern.as_str().unwrap_or_default();
                glob::matches_text(pattern.as_bytes(), name.as_bytes(), true)
            };
            stub.is_some_and(|stub| !ours::is_named_in(stub))
                || !(included.is_empty() || included.iter().any(is_included))
        })
    });
    [project, user].map(|folder| {
        let problem = "keeps BASH_ENV or ZDOTDIR from commands, and so the shell wrapper";
        let cure = "let both through in shell_environment_policy, and run `readignore update`";
        registration::unwrapped_by(
            folder.join("config.toml"),
            leaves_out_stubs.clone(),
            problem,
            cure,
        )
    })
}

/// With a snapshot of the user's shell, the script ends in `exec 'SHELL' -c 'COMMAND'`.
pub fn typed_command(script: &str) -> Option<String> {
    let (_, last) = script.split_once("\nexec '")?;
    shlex::split(&format!("'{last}"))?.into_iter().nth(2)
}

fn pin(names: &[&str], value: bool) -> Entry {
    Entry::Pin { key: key(names), value: value.into() }
}

/// `write_stdin` fires no hook, and needs a terminal session to write to.
fn no_terminals() -> Entry {
    pin(&["features", "unified_exec_tty"], false)
}

/// The records by which Codex trusts our handlers, wherever they came to stand in the hook file.
fn trust(file: &Path, hooks: &Value) -> Vec<Entry> {
    let mut records = Vec::new();
    for (event, label) in EVENTS {
        let list = &hooks["hooks"][event];
        for (group, index, handler) in our_handlers(list) {
            let name = format!("{}:{label}:{group}:{index}", file.display());
            let value = trust_hash(label, &list[group]["matcher"], handler).into();
            records
                .push(Entry::Pin { key: key(&["hooks", "state", &name, "trusted_hash"]), value });
        }
    }
    records
}

fn trust_hash(event: &str, matcher: &Value, handler: &Value) -> String {
    let mut hashed = json!({ "event_name": event, "hooks": [handler], "matcher": matcher });
    hashed["hooks"][0]["async"] = false.into();
    // Codex drops the matcher of an event that has nothing to match.
    if event == "user_prompt_submit"
        && let Value::Object(fields) = &mut hashed
    {
        fields.shift_remove("matcher");
    }
    hashed.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(hashed.to_string())))
}

fn distrusts_project(config: &Value, target: &Target) -> bool {
    let mut folders = [Some(&target.root), target.git_root.as_ref()].into_iter().flatten();
    !folders
        .any(|folder| config["projects"][&*folder.to_string_lossy()]["trust_level"] == "trusted")
}

fn probes(file: &Path) -> Vec<Probe> {
    let guard = registration::reading(|cwd, it| PROTOCOL.reading(cwd, it), claude_style::is_denial);
    let mask = Trial::Mask { payload: |cwd, output| PROTOCOL.printing(cwd, output) };
    vec![
        registration::probe(file, "PreToolUse", guard),
        registration::probe(file, "PostToolUse", mask),
    ]
}
