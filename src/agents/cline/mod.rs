//! Cline: a hook file for the CLI and both extension builds, and a plugin for the CLI.

mod hook_files;
mod plan;
mod plugin;
mod roll_call;
mod tools;

use plan::USER_FOLDER;

use super::agent::Agent;
use super::profile::{Capabilities, Detection, Folder, Launch, Store, StoreKind, any_provider};
use crate::guard::{HookFile, HookFileKind};

/// Holds the commands that may run, as JSON. The guard applies it on every agent.
pub const COMMAND_RULES_VARIABLE: &str = "CLINE_COMMAND_PERMISSIONS";

pub static AGENT: Agent = Agent {
    id: "cline",
    name: "Cline",
    detection: Detection {
        project: &[".cline", ".clinerules", ".clineignore"],
        home: &[".cline", "Documents/Cline"],
        variables: &["CLINE_ACTIVE"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user"],
        tools: "all, MCP and subagents included",
        mentions: "CLI: file left out; extension: run cancelled",
        narrowing: "CLI: shell rewritten, results filtered; extension: refused",
        mask: Some("CLI: all tools; legacy extension: the run stops instead"),
        on_failure: "refused",
        needs_sandbox: Some(
            "it has no system scope, and runs a project's hooks and plugins without asking",
        ),
        tested_with: Some("3.0.76 (CLI; the extensions never ran)"),
    },
    launch: Launch {
        programs: &["cline"],
        environment: &[
            ("CLINE_SESSION_BACKEND_MODE", "local"),
            ("CLINE_SANDBOX", "1"),
            ("CLINE_SANDBOX_DATA_DIR", "~/.cline/data"),
        ],
        logins: &[".cline/data/settings/providers.json", ".cline/data/secrets.json"],
        checkout_paths: &[".cline", ".clinerules/hooks"],
        daemon: None,
        key_variables: any_provider,
    },
    hook_files: &[
        HookFile { path: ".cline*/hooks/P*ToolUse*", kind: HookFileKind::Ours },
        HookFile { path: ".cline*/hooks/UserPromptSubmit*", kind: HookFileKind::Ours },
        HookFile { path: "Cline/Hooks/P*ToolUse*", kind: HookFileKind::Ours },
        HookFile { path: "Cline/Hooks/UserPromptSubmit*", kind: HookFileKind::Ours },
        HookFile { path: "Documents/Cline/Hooks/P*ToolUse*", kind: HookFileKind::Ours },
        HookFile { path: "Documents/Cline/Hooks/UserPromptSubmit*", kind: HookFileKind::Ours },
        HookFile { path: ".cline/plugins/readignore.js", kind: HookFileKind::Ours },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, USER_FOLDER, "data/sessions"),
        Store::new(StoreKind::Transcript, USER_FOLDER, "data/tasks"),
        Store::new(StoreKind::Log, USER_FOLDER, "data/logs"),
        Store::new(StoreKind::Database, USER_FOLDER, "data/db"),
        Store::new(
            StoreKind::Transcript,
            Folder::Home(".config"),
            "*/User/globalStorage/saoudrizwan.claude-dev/tasks",
        ),
        Store::new(
            StoreKind::Transcript,
            Folder::Home("Library/Application Support"),
            "*/User/globalStorage/saoudrizwan.claude-dev/tasks",
        ),
    ],
    plan: |target| plan::plan(&AGENT, target),
    protocol: &hook_files::Cline,
};
