//! Which commands may run at all: `[commands]` in `config.toml`, and an agent's variable.

use super::call::{Action, ToolCall};
use super::context::Guard;
use super::refusal::{CommandBreach, Judged, Refusal};
use crate::policy::CommandRules;
use crate::programs::Analysis;
use crate::shell::{self, SimpleCommand, glob, has_unknown_parts};

impl Guard<'_> {
    /// A command must pass each set, so the variable, which a project can set, only adds limits.
    pub(super) fn command_rules(&self) -> Judged<Vec<CommandRules>> {
        let mut sets = self.policy.settings().commands.clone();
        if let Some(variable) = self.command_variable
            && let Some(json) = std::env::var_os(variable)
            && !json.as_encoded_bytes().trim_ascii().is_empty()
        {
            let object = serde_json::from_slice::<serde_json::Map<_, _>>(json.as_encoded_bytes());
            let rules = object
                .and_then(|object| serde_json::from_value(object.into()))
                .map_err(|_| Refusal::CommandVariable(variable))?;
            sets.push(CommandRules { source: variable.to_owned(), ..rules });
        }
        Ok(sets)
    }

    /// Only a call that is nothing but listed commands, run in the working folder, is approved.
    pub(super) fn is_approved(&self, call: &ToolCall) -> bool {
        let approved = &self.policy.settings().approved_commands;
        let is_listed = |action: &Action| match action {
            Action::Shell { command, cwd, .. } => {
                approved.contains(command)
                    && cwd.as_ref().is_none_or(|cwd| call.cwd.join(cwd) == call.cwd)
            }
            Action::Program(words) => approved.contains(&shell::join(words)),
            _ => false,
        };
        !approved.is_empty() && !call.actions.is_empty() && call.actions.iter().all(is_listed)
    }
}

pub(super) fn check(rules: &CommandRules, command: &str, analysis: &Analysis) -> Judged {
    let refuse = |breach| Err(Refusal::Command { breach, source: rules.source.clone() });
    for simple in &analysis.commands {
        if let Some(pattern) = rules.deny.iter().find(|pattern| may_match(pattern, simple)) {
            return refuse(CommandBreach::Denied(pattern.clone()));
        }
    }
    if rules.exact.iter().flatten().any(|entry| entry == command) {
        return Ok(());
    }
    if rules.exact.is_some() && rules.allow.is_empty() {
        return refuse(CommandBreach::NotExact);
    }
    if analysis.has_redirection && !rules.allow_redirects {
        return refuse(CommandBreach::Redirection);
    }
    let is_allowed = |simple: &&SimpleCommand| {
        let lines = [&simple.typed, &simple.expanded]
            .map(|words| [&simple.assignments[..], words].concat().join(" "));
        rules.allow.is_empty()
            || rules.allow.iter().any(|pattern| lines.iter().any(|line| matches(pattern, line)))
    };
    match analysis.commands.iter().find(|simple| !is_allowed(simple)) {
        Some(simple) => refuse(CommandBreach::NotAllowed {
            program: simple.typed.first().filter(|name| !has_unknown_parts(name)).cloned(),
            patterns: rules.allow.clone(),
        }),
        None => Ok(()),
    }
}

/// With or without its assignments and its program's folder. An unknown program could be any.
fn may_match(pattern: &str, simple: &SimpleCommand) -> bool {
    let forms = |words: &[String]| {
        let by_name = words.split_first().map(|(program, rest)| {
            [&[program.rsplit('/').next().unwrap_or_default().to_owned()], rest].concat()
        });
        [[&simple.assignments[..], words].concat(), words.to_vec(), by_name.unwrap_or_default()]
    };
    let is_unknown = simple
        .expanded
        .first()
        .and_then(|program| program.rsplit('/').next())
        .is_some_and(has_unknown_parts);
    is_unknown
        || [&simple.typed, &simple.expanded]
            .into_iter()
            .flat_map(|words| forms(words))
            .any(|words| matches(pattern, &words.join(" ")))
}

/// `*` is any run of characters, `?` is one, and all else is literal.
fn matches(pattern: &str, line: &str) -> bool {
    let mut escaped = String::new();
    for part in pattern.split_inclusive(['*', '?']) {
        let literal = part.trim_end_matches(['*', '?']);
        glob::push_literal(&mut escaped, literal, true);
        escaped.push_str(&part[literal.len()..]);
    }
    // The matcher's `?` is one byte, so each wider character is stood in for by one.
    let narrow = |text: &str| {
        text.chars()
            .map(|c| if c.is_ascii() || pattern.contains(c) { c } else { '\u{1}' })
            .collect::<String>()
    };
    crate::host::glob::matches_text(escaped.as_bytes(), narrow(line).as_bytes(), false)
}
