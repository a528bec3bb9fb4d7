//! Judges a command that bash or zsh may run. They split words and index arrays differently.

use std::path::Path;

use super::call::{Dialect, ToolCall};
use super::context::Guard;
use super::decision::{LeftOut, Rewrite};
use super::refusal::Judged;
use crate::host::Account;

impl Guard<'_> {
    pub(super) fn judge_in_each_shell(
        &self,
        call: &ToolCall,
        command: &str,
        likely: Dialect,
        cwd: &Path,
    ) -> Judged<LeftOut> {
        let mut left_out = self.judge_command(command, likely, cwd)?;
        let other = match likely {
            Dialect::Posix if call.may_name_shell => Dialect::Zsh,
            Dialect::Zsh if call.may_name_shell || is_shell_a_guess() => Dialect::Posix,
            _ => return Ok(left_out),
        };
        let mut in_other = match self.judge_command(command, other, cwd) {
            // The command was not written for that shell.
            Err(refusal) if refusal.is_syntax_error() => return Ok(left_out),
            judged => judged?,
        };
        if let Some(Rewrite::Command(narrowed)) = &left_out.rewrite
            && in_other.rewrite.as_ref().is_some_and(|it| Some(it) != left_out.rewrite.as_ref())
        {
            // One text must leave out what either shell would reach.
            in_other = self.judge_command(narrowed, other, cwd)?;
        }
        left_out.rewrite = in_other.rewrite.take().or(left_out.rewrite);
        left_out.append(in_other);
        Ok(left_out)
    }
}

/// Agents take their shell from `SHELL` or from the account, and either may be hidden from us.
fn is_shell_a_guess() -> bool {
    std::env::var_os("SHELL").is_none() || cfg!(target_os = "linux") && Account::own().is_none()
}
