//! All that is known about one agent.

use super::plan::{Plan, Target};
use super::profile::{Capabilities, Detection, Launch, Store};
use super::protocol::Protocol;
use crate::guard::HookFile;

/// A coding agent that readignore can guard.
#[derive(Debug)]
pub struct Agent {
    /// The name used on the command line.
    pub id: &'static str,
    /// The name that its makers use.
    pub name: &'static str,
    pub detection: Detection,
    pub capabilities: Capabilities,
    pub launch: Launch,
    /// The files through which it could switch our hooks or the shell wrapper off.
    pub hook_files: &'static [HookFile],
    /// Where it keeps what it was told and shown.
    pub stores: &'static [Store],
    /// What installing it at one scope takes.
    pub plan: fn(&Target) -> Plan,
    pub protocol: &'static dyn Protocol,
}
