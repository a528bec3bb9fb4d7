//! opencode: a plugin that forwards to the binary, and `permission` rules behind it.

use super::agent::Agent;
use super::plan::{Plan, Target};
use super::profile::{Capabilities, Detection, Folder, Launch, Store, StoreKind, any_provider};
use super::{native_rules, opencode_style};
use crate::guard::{HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "opencode",
    name: "opencode",
    detection: Detection {
        project: &["opencode.json", "opencode.jsonc", ".opencode"],
        home: &[".config/opencode", ".opencode"],
        variables: &["OPENCODE"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "all, MCP and subagents included",
        mentions: "message replaced, task refused",
        narrowing: "shell and grep rewritten, results filtered",
        mask: Some("all tools"),
        on_failure: "refused",
        needs_sandbox: Some("a project's plugins run in the same process as ours"),
        tested_with: Some("1.19.5"),
    },
    launch: Launch {
        programs: &["opencode"],
        environment: &[],
        logins: &[".local/share/opencode/auth.json"],
        checkout_paths: &[".opencode", "opencode.json", "opencode.jsonc"],
        daemon: None,
        key_variables: any_provider,
    },
    hook_files: &[
        HookFile { path: ".opencode/plugins/readignore.js", kind: HookFileKind::Ours },
        HookFile { path: "opencode/plugins/readignore.js", kind: HookFileKind::Ours },
        HookFile { path: "opencode.json*", kind: HookFileKind::Json(&["plugin"]) },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, Folder::XDG_DATA, "opencode/storage"),
        Store::new(StoreKind::Database, Folder::XDG_DATA, "opencode/*.db*"),
        Store::new(StoreKind::Log, Folder::XDG_DATA, "opencode/log"),
        Store::new(StoreKind::Overflow, Folder::XDG_DATA, "opencode/tool-output"),
        Store::new(StoreKind::History, Folder::XDG_STATE, "opencode/prompt-history.jsonl"),
    ],
    plan,
    protocol: &opencode_style::Plugin,
};

fn plan(target: &Target) -> Plan {
    opencode_style::plan(&AGENT, "opencode", native_rules::opencode(target), target)
}
