//! Devin Desktop, which was Windsurf: hooks for its default agent and for Cascade.

mod cascade;
mod devin;
mod plan;

use serde_json::Value;

pub use devin::is_sender;

use super::agent::Agent;
use super::claude_style;
use super::failure::Failure;
use super::profile::{Capabilities, Detection, Folder, Launch, Store, StoreKind};
use super::protocol::{Answer, Protocol, Reply, Request};
use crate::guard::{HookFile, HookFileKind};
use crate::host::Places;

pub static AGENT: Agent = Agent {
    id: "windsurf",
    name: "Devin Desktop (Windsurf)",
    detection: Detection {
        project: &[".windsurf", ".windsurfrules", ".devin", ".codeiumignore"],
        home: &[".codeium/windsurf", ".config/devin", "AppData/Roaming/devin"],
        variables: &[],
    },
    capabilities: Capabilities {
        strength: "hard",
        also: None,
        scopes: &["project", "user", "system"],
        tools: "all, MCP included; on Cascade not its search or delete",
        mentions: "prompt refused",
        narrowing: "shell refused, with the narrowed command; grep refused if it would match",
        mask: None,
        on_failure: "refused",
        needs_sandbox: Some("its hooks were built from docs and never run"),
        tested_with: None,
    },
    launch: Launch {
        programs: &["windsurf", "devin"],
        environment: &[],
        logins: &[],
        checkout_paths: &[".windsurf", ".devin"],
        daemon: None,
        key_variables: |_| Vec::new(),
    },
    hook_files: &[
        HookFile { path: ".windsurf/hooks.json", kind: HookFileKind::Json(&[]) },
        HookFile { path: ".devin/hooks.json", kind: HookFileKind::Json(&[]) },
        HookFile { path: "windsurf/hooks.json", kind: HookFileKind::Json(&[]) },
        HookFile { path: ".devin/hooks.v1.json", kind: HookFileKind::Json(&[]) },
        HookFile { path: ".config/devin/config.json", kind: HookFileKind::Json(&[]) },
        HookFile { path: "AppData/Roaming/devin/config.json", kind: HookFileKind::Json(&[]) },
        HookFile { path: "/etc/devin/hooks.json", kind: HookFileKind::Json(&[]) },
    ],
    stores: &[
        Store::new(StoreKind::Transcript, Folder::Home(".windsurf"), "transcripts"),
        Store::new(StoreKind::Database, Folder::XDG_DATA, "devin/cli/sessions.db*"),
    ],
    plan: |target| plan::plan(&AGENT, target),
    protocol: &DevinDesktop,
};

#[derive(Debug)]
struct DevinDesktop;

impl Protocol for DevinDesktop {
    fn read<'a>(&self, payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
        if cascade::is_sender(payload) {
            cascade::read(payload)
        } else {
            devin::read(payload, places)
        }
    }

    /// Both agents obey status 2. The default one takes its reason from standard output.
    fn reply(&self, payload: &Value, answer: Answer) -> Reply {
        match answer.refusal() {
            None => Reply::default(),
            Some(message) if cascade::is_sender(payload) => Reply::exit_2(message),
            Some(message) => {
                Reply { stdout: claude_style::block(message).stdout, ..Reply::exit_2(message) }
            }
        }
    }
}
