//! OpenAI Codex CLI: hooks, which it runs only once they are trusted.

use super::{Agent, Capabilities, Detection, Launch};
use crate::guard::{HookFile, HookFileKind};

pub static AGENT: Agent = Agent {
    id: "codex",
    name: "Codex",
    detection: Detection { project: &[".codex", "AGENTS.md"], home: &[".codex"] },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "all but write_stdin, which is switched off",
        mentions: "not expanded by the agent",
        narrowing: "shell rewritten",
        mask: Some("all tools, once a command has exited"),
        on_failure: "refused",
        needs_sandbox: None,
        tested_with: Some("0.177.4"),
    },
    launch: Launch {
        programs: &["codex"],
        environment: &[],
        logins: &[".codex/auth.json"],
        checkout_paths: &[".codex"],
    },
    hook_files: &[
        HookFile {
            path: ".codex/hooks.json",
            kind: HookFileKind::Json(&["hooks.PreToolUse", "hooks.PostToolUse"]),
        },
        HookFile {
            path: ".codex/config.toml",
            kind: HookFileKind::Toml(&[
                "features.hooks",
                "features.codex_hooks",
                "features.unified_exec_tty",
                "hooks",
                "allow_managed_hooks_only",
            ]),
        },
        HookFile { path: "/etc/codex/", kind: HookFileKind::Ours },
        HookFile { path: ".codex/hooks/readignore.sh", kind: HookFileKind::Ours },
    ],
};
