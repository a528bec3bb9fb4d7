//! Windsurf (Cascade): hooks that answer by exit status. Built from its docs.

use super::{Agent, Capabilities, Detection, Launch};
use crate::guard::{HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "windsurf",
    name: "Windsurf",
    detection: Detection {
        project: &[".windsurf", ".windsurfrules", ".devin", ".codeiumignore"],
        home: &[".codeium/windsurf"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "read, write, shell and MCP; not its search or delete",
        mentions: "prompt refused",
        narrowing: "shell refused, with the narrowed command",
        mask: None,
        on_failure: "refused",
        needs_sandbox: Some("its hooks were built from docs and never run"),
        tested_with: None,
    },
    launch: Launch {
        programs: &["windsurf"],
        environment: &[],
        logins: &[],
        checkout_paths: &[".windsurf", ".devin"],
    },
    hook_files: &[
        HookFile { path: ".windsurf/hooks.json", kind: HookFileKind::Json(&[]) },
        HookFile { path: ".devin/hooks.json", kind: HookFileKind::Json(&[]) },
        HookFile { path: "windsurf/hooks.json", kind: HookFileKind::Json(&[]) },
    ],
};
