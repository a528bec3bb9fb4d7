//! Kilo Code, a fork of opencode with the same plugin interface.

use super::plan::{Plan, Target};
use super::{Agent, Capabilities, Detection, Launch, native_rules, opencode};
use crate::guard::{HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "kilocode",
    name: "Kilo Code",
    detection: Detection {
        project: &["kilo.json", "kilo.jsonc", ".kilo", ".kilocode"],
        home: &[".config/kilo", ".kilo", ".kilocode"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: Some("config"),
        scopes: &["project", "user", "system"],
        tools: "all, MCP and subagents included",
        mentions: "attachments left out, task refused",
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
    },
    hook_files: &[
        HookFile { path: ".kilo/plugins/readignore.js", kind: HookFileKind::Ours },
        HookFile { path: "kilo/plugins/readignore.js", kind: HookFileKind::Ours },
        HookFile { path: "kilo.json*", kind: HookFileKind::Json(&["plugin"]) },
    ],
    plan,
    protocol: opencode::PROTOCOL,
};

fn plan(target: &Target) -> Plan {
    opencode::plan_for(&AGENT, "kilo", native_rules::kilo(target), target)
}
