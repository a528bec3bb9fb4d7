//! GitHub Copilot CLI: hooks of its own, and the project's Claude Code hooks, which it also runs.

use super::{Agent, Capabilities, Detection, Launch};
use crate::guard::{HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "copilot",
    name: "Copilot CLI",
    detection: Detection {
        project: &[".github/copilot-instructions.md", ".github/copilot", ".github/hooks"],
        home: &[".copilot"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "all, MCP and subagents included",
        mentions: "prompt refused",
        narrowing: "shell and grep rewritten, results filtered",
        mask: Some("all tools"),
        on_failure: "refused",
        needs_sandbox: None,
        tested_with: Some("1.0.102"),
    },
    launch: Launch {
        programs: &["copilot"],
        environment: &[],
        logins: &[".copilot/config.json"],
        checkout_paths: &[
            ".github/hooks",
            ".github/copilot",
            ".github/mcp.json",
            ".claude/settings.json",
            ".claude/settings.local.json",
            ".mcp.json",
        ],
    },
    hook_files: &[
        HookFile {
            path: ".github/hooks/*.json",
            kind: HookFileKind::Json(&[
                "disableAllHooks",
                "hooks.preToolUse",
                "hooks.PreToolUse",
                "hooks.postToolUse",
            ]),
        },
        HookFile {
            path: ".copilot/hooks/*.json",
            kind: HookFileKind::Json(&[
                "disableAllHooks",
                "hooks.preToolUse",
                "hooks.PreToolUse",
                "hooks.postToolUse",
            ]),
        },
        HookFile {
            path: ".github/copilot/settings*.json",
            kind: HookFileKind::Json(&["disableAllHooks", "hooks"]),
        },
        HookFile {
            path: ".copilot/*.json",
            kind: HookFileKind::Json(&["disableAllHooks", "hooks", "trustedFolders"]),
        },
        HookFile { path: "/etc/github-copilot/policy.d/", kind: HookFileKind::Ours },
    ],
};
