//! opencode: a plugin that forwards to the binary, and `permission` rules behind it.

use super::{Agent, Capabilities, Detection, Launch};
use crate::guard::{HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "opencode",
    name: "opencode",
    detection: Detection {
        project: &["opencode.json", "opencode.jsonc", ".opencode"],
        home: &[".config/opencode", ".opencode"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: Some("config"),
        scopes: &["project", "user", "system"],
        tools: "all, MCP and subagents included",
        mentions: "message or task refused",
        narrowing: "shell and grep rewritten, results filtered",
        mask: Some("all tools, but not the error of one that throws"),
        on_failure: "refused",
        needs_sandbox: Some("a project's plugins run in the same process as ours"),
        tested_with: Some("1.19.5"),
    },
    launch: Launch {
        programs: &["opencode"],
        environment: &[],
        logins: &[".local/share/opencode/auth.json"],
        checkout_paths: &[".opencode", "opencode.json", "opencode.jsonc"],
    },
    hook_files: &[
        HookFile { path: ".opencode/plugins/readignore.js", kind: HookFileKind::Ours },
        HookFile { path: "opencode/plugins/readignore.js", kind: HookFileKind::Ours },
        HookFile { path: "opencode.json*", kind: HookFileKind::Json(&["plugin"]) },
    ],
};
