//! Claude Code: hooks in its settings, and deny rules for the reads that no hook sees.

mod expansions;
mod plan;
mod protocol;
mod settings;
mod tracking;
mod unhooked;
pub mod wrapper;

use settings::USER_FOLDER;

use super::agent::Agent;
use super::profile::{Capabilities, Detection, Folder, Launch, Store, StoreKind, variables};
use crate::guard::{HookFile, HookFileKind};

const SETTINGS: HookFileKind = HookFileKind::Json(&[
    "disableAllHooks",
    "allowManagedHooksOnly",
    "hooks.PreToolUse",
    "env.AI_AGENT",
    "env.BASH_ENV",
    "env.CLAUDE_CODE_SHELL",
    "env.CLAUDE_CODE_SHELL_PREFIX",
    "env.CLAUDE_CONFIG_DIR",
    "env.CLAUDE_PROJECT_DIR",
    "env.HOME",
    "env.PATH",
    "env.READIGNORE_*",
    "env.USERPROFILE",
    "env.XDG_*",
    "env.ZDOTDIR",
]);

pub static AGENT: Agent = Agent {
    id: "claude-code",
    name: "Claude Code",
    detection: Detection {
        project: &[".claude", "CLAUDE.md"],
        home: &[".claude", ".claude.json"],
        variables: &["CLAUDECODE"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: Some("config"),
        scopes: &["project", "user", "system"],
        tools: "all, MCP and subagents included",
        mentions: "prompt refused",
        narrowing: "shell and Grep rewritten",
        mask: Some("all tools and `!` commands; a remote MCP server's error stops the run"),
        on_failure: "refused",
        needs_sandbox: None,
        tested_with: Some("2.1.358"),
    },
    launch: Launch {
        programs: &["claude"],
        environment: &[],
        logins: &[".claude/.credentials.json", ".claude.json"],
        checkout_paths: &[
            ".claude/settings.json",
            ".claude/settings.local.json",
            ".claude/hooks",
            ".mcp.json",
        ],
        daemon: None,
        key_variables: |_| {
            variables(
                "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_FOUNDRY_API_KEY \
                 AWS_BEARER_TOKEN_BEDROCK CLAUDE_CODE_OAUTH_TOKEN",
            )
        },
    },
    hook_files: &[
        HookFile { path: ".claude/settings*.json", kind: SETTINGS },
        HookFile { path: "managed-settings.json", kind: SETTINGS },
        HookFile { path: "managed-settings.d/*.json", kind: SETTINGS },
        HookFile { path: "/etc/claude-code/managed-settings.json", kind: SETTINGS },
        HookFile { path: "/etc/claude-code/managed-settings.d/*.json", kind: SETTINGS },
        HookFile { path: ".claude/hooks/readignore.sh", kind: HookFileKind::Ours },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, USER_FOLDER, "projects"),
        Store::new(StoreKind::History, USER_FOLDER, "history.jsonl"),
        Store::new(StoreKind::History, USER_FOLDER, "paste-cache"),
        Store::new(StoreKind::Log, USER_FOLDER, "debug"),
        Store::new(StoreKind::Overflow, Folder::Temporary, "claude-*/*/*/tasks/*.output"),
    ],
    plan: |target| plan::plan(&AGENT, target),
    protocol: &protocol::ClaudeCode,
};
