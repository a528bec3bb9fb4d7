//! Gemini CLI: hooks in its settings.

use super::{Agent, Capabilities, Detection, Launch};
use crate::guard::{HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "gemini",
    name: "Gemini CLI",
    detection: Detection { project: &[".gemini", "GEMINI.md"], home: &[".gemini"] },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "all, MCP included",
        mentions: "prompt refused",
        narrowing: "shell rewritten, results filtered",
        mask: Some("all tools"),
        on_failure: "refused",
        needs_sandbox: Some("a project's hook can rewrite a call after ours has passed it"),
        tested_with: Some("0.72.0"),
    },
    launch: Launch {
        programs: &["gemini"],
        environment: &[],
        logins: &[".gemini/oauth_creds.json", ".gemini/google_accounts.json", ".gemini/.env"],
        checkout_paths: &[".gemini"],
    },
    hook_files: &[
        HookFile {
            path: ".gemini/settings.json",
            kind: HookFileKind::Json(&["hooksConfig", "hooks.BeforeTool", "hooks.AfterTool"]),
        },
        HookFile {
            path: "/etc/gemini-cli/settings.json",
            kind: HookFileKind::Json(&["hooksConfig", "hooks.BeforeTool", "hooks.AfterTool"]),
        },
    ],
};
