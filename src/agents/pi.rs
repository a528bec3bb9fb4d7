//! pi: an extension that forwards to the binary.

use super::{Agent, Capabilities, Detection, Launch};
use crate::guard::{HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "pi",
    name: "pi",
    detection: Detection { project: &[".pi"], home: &[".pi"] },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user"],
        tools: "all, MCP and codemode included",
        mentions: "prompt refused",
        narrowing: "shell and grep rewritten, results filtered",
        mask: Some("all tools"),
        on_failure: "refused",
        needs_sandbox: Some("it has no system scope, and a trusted project can drop the user's extensions"),
        tested_with: Some("1.11.0"),
    },
    launch: Launch {
        programs: &["pi"],
        environment: &[],
        logins: &[".pi/agent/auth.json", ".pi/agent/models.json"],
        checkout_paths: &[".pi"],
    },
    hook_files: &[
        HookFile { path: ".pi/extensions/readignore.ts", kind: HookFileKind::Ours },
        HookFile { path: ".pi/agent/extensions/readignore.ts", kind: HookFileKind::Ours },
        HookFile { path: ".pi/settings.json", kind: HookFileKind::Json(&["extensions"]) },
        HookFile { path: ".pi/agent/settings.json", kind: HookFileKind::Json(&["extensions"]) },
        HookFile { path: ".pi/agent/trust.json", kind: HookFileKind::Ours },
    ],
};
