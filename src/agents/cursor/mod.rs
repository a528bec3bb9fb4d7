//! Cursor: hooks, and a rule that tells the model about the policy.

mod plan;
mod protocol;

use super::agent::Agent;
use super::profile::{Capabilities, Detection, Folder, Launch, Store, StoreKind, variables};
use crate::guard::{HookFile, HookFileKind};

const SETTINGS: HookFileKind = HookFileKind::Json(&["version", "hooks.preToolUse"]);

pub static AGENT: Agent = Agent {
    id: "cursor",
    name: "Cursor",
    detection: Detection {
        project: &[".cursor", ".cursorrules", ".cursorignore"],
        home: &[".cursor"],
        variables: &["CURSOR_AGENT"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: Some("soft"),
        scopes: &["project", "user", "system"],
        tools: "all, MCP and Tab included",
        mentions: "prompt refused",
        narrowing: "shell rewritten; Grep refused if it would match",
        mask: Some("MCP tools only"),
        on_failure: "refused",
        needs_sandbox: Some("a project's hook can rewrite a call after ours has passed it"),
        tested_with: Some("SDK 1.5.3 (its hook executor and tools; the editor never ran)"),
    },
    launch: Launch {
        programs: &["cursor-agent", "cursor"],
        environment: &[],
        logins: &[".config/cursor/auth.json"],
        checkout_paths: &[".cursor", ".claude/settings.json", ".claude/settings.local.json"],
        daemon: None,
        key_variables: |_| variables("CURSOR_API_KEY"),
    },
    hook_files: &[
        HookFile { path: ".cursor/hooks.json", kind: SETTINGS },
        HookFile { path: "/etc/cursor/hooks.json", kind: SETTINGS },
        HookFile { path: ".cursor/hooks/readignore*", kind: HookFileKind::Ours },
        HookFile { path: ".cursor/rules/readignore.mdc", kind: HookFileKind::Ours },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, Folder::Home(".cursor"), "projects/*/agent-transcripts"),
        Store::new(StoreKind::Overflow, Folder::Home(".cursor"), "projects/*/agent-tools"),
        Store::new(StoreKind::Database, Folder::Home(".cursor"), "chats"),
    ],
    plan: |target| plan::plan(&AGENT, target),
    protocol: &protocol::Cursor,
};
