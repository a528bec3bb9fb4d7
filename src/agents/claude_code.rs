//! Claude Code: hooks in its settings, and deny rules for the reads that no hook sees.

use super::{Agent, Capabilities, Detection, Launch};
use crate::guard::{HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "claude-code",
    name: "Claude Code",
    detection: Detection { project: &[".claude", "CLAUDE.md"], home: &[".claude", ".claude.json"] },
    capabilities: Capabilities {
        strength: "hard",
        also: Some("config"),
        scopes: &["project", "user", "system"],
        tools: "all, MCP and subagents included",
        mentions: "prompt refused",
        narrowing: "shell and Grep rewritten",
        mask: Some("all tools; after a failed command the run stops instead"),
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
    },
    hook_files: &[
        HookFile {
            path: ".claude/settings*.json",
            kind: HookFileKind::Json(&[
                "disableAllHooks",
                "allowManagedHooksOnly",
                "hooks.PreToolUse",
                "hooks.PostToolUse",
                "env.CLAUDE_CODE_SHELL_PREFIX",
                "env.PATH",
                "env.BASH_ENV",
            ]),
        },
        HookFile {
            path: "managed-settings.json",
            kind: HookFileKind::Json(&[
                "disableAllHooks",
                "allowManagedHooksOnly",
                "hooks.PreToolUse",
                "hooks.PostToolUse",
                "env.CLAUDE_CODE_SHELL_PREFIX",
                "env.PATH",
                "env.BASH_ENV",
            ]),
        },
        HookFile {
            path: "managed-settings.d/*.json",
            kind: HookFileKind::Json(&[
                "disableAllHooks",
                "allowManagedHooksOnly",
                "hooks.PreToolUse",
                "hooks.PostToolUse",
                "env.CLAUDE_CODE_SHELL_PREFIX",
                "env.PATH",
                "env.BASH_ENV",
            ]),
        },
        HookFile { path: ".claude/hooks/readignore.sh", kind: HookFileKind::Ours },
    ],
};
