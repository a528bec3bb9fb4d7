//! Kilo Code, a fork of opencode with the same plugin interface.

use super::agent::Agent;
use super::plan::{Plan, Target};
use super::profile::{Capabilities, Detection, Folder, Launch, Store, StoreKind, any_provider};
use super::{native_rules, opencode_style};
use crate::guard::{HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "kilocode",
    name: "Kilo Code",
    detection: Detection {
        project: &["kilo.json", "kilo.jsonc", ".kilo", ".kilocode"],
        home: &[".config/kilo", ".kilo", ".kilocode"],
        variables: &["KILO"],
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
        tested_with: Some("7.7.7"),
    },
    launch: Launch {
        programs: &["kilo", "kilocode"],
        environment: &[("KILO_NO_DAEMON", "1")],
        logins: &[".local/share/kilo/auth.json"],
        checkout_paths: &[".kilo", ".kilocode", "kilo.json", "kilo.jsonc"],
        daemon: None,
        key_variables: any_provider,
    },
    hook_files: &[
        HookFile { path: ".kilo/plugins/readignore.js", kind: HookFileKind::Ours },
        HookFile { path: "kilo/plugins/readignore.js", kind: HookFileKind::Ours },
        HookFile { path: "kilo.json*", kind: HookFileKind::Json(&["plugin"]) },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, Folder::XDG_DATA, "kilo/storage"),
        Store::new(StoreKind::Database, Folder::XDG_DATA, "kilo/*.db*"),
        Store::new(StoreKind::Log, Folder::XDG_DATA, "kilo/log"),
        Store::new(StoreKind::Overflow, Folder::XDG_DATA, "kilo/tool-output"),
        Store::new(StoreKind::History, Folder::XDG_STATE, "kilo/prompt-history.jsonl"),
    ],
    plan,
    protocol: &opencode_style::Plugin,
};

fn plan(target: &Target) -> Plan {
    opencode_style::plan(&AGENT, "kilo", native_rules::kilo(target), target)
}
