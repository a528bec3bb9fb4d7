//! Cursor: hooks, and a rule that tells the model about the policy. Built from its docs.

use super::{Agent, Capabilities, Detection, Launch};
use crate::guard::{HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "cursor",
    name: "Cursor",
    detection: Detection { project: &[".cursor", ".cursorrules", ".cursorignore"], home: &[".cursor"] },
    capabilities: Capabilities {
        strength: "hard",
        also: Some("soft"),
        scopes: &["project", "user", "system"],
        tools: "all, MCP and Tab included",
        mentions: "prompt refused",
        narrowing: "shell rewritten, Grep refused",
        mask: Some("MCP tools only"),
        on_failure: "refused",
        needs_sandbox: Some("its hooks were built from docs and never run"),
        tested_with: None,
    },
    launch: Launch {
        programs: &["cursor-agent", "cursor"],
        environment: &[],
        logins: &[".config/cursor/auth.json"],
        checkout_paths: &[".cursor", ".claude/settings.json", ".claude/settings.local.json"],
    },
    hook_files: &[
        HookFile { path: ".cursor/hooks.json", kind: HookFileKind::Json(&["hooks.preToolUse"]) },
        HookFile { path: "/etc/cursor/hooks.json", kind: HookFileKind::Json(&["hooks.preToolUse"]) },
        HookFile { path: ".cursor/rules/readignore.mdc", kind: HookFileKind::Ours },
    ],
};
