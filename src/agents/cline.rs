//! Cline: a hook file for the CLI and both extension builds, and a plugin for the CLI.

use super::{Agent, Capabilities, Detection, Launch};
use crate::guard::{HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "cline",
    name: "Cline",
    detection: Detection {
        project: &[".cline", ".clinerules", ".clineignore"],
        home: &[".cline", "Documents/Cline"],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user"],
        tools: "all, MCP and subagents included",
        mentions: "CLI: file left out; extension: run cancelled",
        narrowing: "CLI: shell rewritten, results filtered; extension: refused",
        mask: Some("CLI: all tools; legacy extension: the run stops instead"),
        on_failure: "refused",
        needs_sandbox: Some("it has no system scope, and runs a project's hooks and plugins without asking"),
        tested_with: Some("3.0.76 (CLI; the extensions never ran)"),
    },
    launch: Launch {
        programs: &["cline"],
        environment: &[
            ("CLINE_SESSION_BACKEND_MODE", "local"),
            ("CLINE_SANDBOX", "1"),
            ("CLINE_SANDBOX_DATA_DIR", "~/.cline/data"),
        ],
        logins: &[".cline/data/settings/providers.json", ".cline/data/secrets.json"],
        checkout_paths: &[".cline", ".clinerules/hooks"],
    },
    hook_files: &[
        HookFile { path: ".clinerules/hooks/", kind: HookFileKind::Ours },
        HookFile { path: ".cline/hooks/", kind: HookFileKind::Ours },
        HookFile { path: "Cline/Hooks/", kind: HookFileKind::Ours },
        HookFile { path: ".cline/plugins/readignore.js", kind: HookFileKind::Ours },
    ],
};
