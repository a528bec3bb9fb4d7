//! What every check knows.

use std::rc::Rc;

use super::call::Masking;
use super::hook_file::HookFile;
use crate::inventory::Inventory;
use crate::policy::Policy;

/// Judges calls by one policy. Its checks are spread over this module's files by subject.
#[derive(Clone)]
pub struct Guard<'a> {
    pub(super) policy: &'a Policy,
    pub(super) inventory: Rc<Inventory<'a>>,
    pub(super) hook_files: &'a [HookFile],
    /// The environment variable in which an agent's users limit commands.
    pub(super) command_variable: Option<&'static str>,
    /// Of the call that is being judged.
    pub(super) masking: Masking,
}

impl<'a> Guard<'a> {
    /// `hook_files` are the agents' files that keep the guard switched on.
    pub fn new(policy: &'a Policy, hook_files: &'a [HookFile]) -> Self {
        Self {
            policy,
            inventory: Rc::new(Inventory::new(policy)),
            hook_files,
            command_variable: None,
            masking: Masking::Off,
        }
    }

    pub fn with_command_variable(self, name: &'static str) -> Self {
        Self { command_variable: Some(name), ..self }
    }

    pub fn policy(&self) -> &'a Policy {
        self.policy
    }

    pub(super) fn with_masking(&self, masking: Masking) -> Self {
        Self { masking, ..self.clone() }
    }
}
