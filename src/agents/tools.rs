//! An agent's tools as a table: what each does, and which of its arguments say to what.

use std::path::Path;

use serde_json::Value;

use super::failure::Failure;
use super::payload::Fields;
use super::shells::Shell;
use super::{actions, patch};
use crate::guard::{Action, Change};

/// Each text names an argument.
#[derive(Debug, Clone, Copy)]
pub enum Tool {
    Read(&'static str),
    Write {
        path: &'static str,
        content: &'static str,
    },
    /// `texts` are the old and the new one.
    Edit {
        path: &'static str,
        texts: [&'static str; 2],
    },
    /// Adds `text` at a place that the call does not show plainly.
    Insert {
        path: &'static str,
        text: &'static str,
    },
    /// In the `*** Begin Patch` format.
    Patch(&'static str),
    /// Runs the line in `command`.
    Shell {
        shell: Shell,
        cwd: Option<&'static str>,
    },
    /// Runs the line in `command` if there is one.
    MaybeShell {
        shell: Shell,
        cwd: Option<&'static str>,
    },
    /// As `rg --hidden`.
    Search {
        roots: &'static str,
        globs: &'static str,
    },
    /// Its arguments are names or prose.
    Harmless,
    Other(fn(input: &Value, cwd: &Path) -> Result<Vec<Action>, Failure>),
}

/// Whether `tool` is one of `names`, which `|` separates.
pub fn is_named(names: &str, tool: &str) -> bool {
    names.split('|').any(|name| name == tool)
}

/// What a call does. A tool that the table lacks, such as an MCP server's, may do anything.
pub fn actions(
    table: &[(&str, Tool)],
    tool: &str,
    input: &Value,
    cwd: &Path,
) -> Result<Vec<Action>, Failure> {
    let Some(&(_, kind)) = table.iter().find(|(names, _)| is_named(names, tool)) else {
        return Ok(vec![Action::Unknown(input.clone())]);
    };
    let action = match kind {
        Tool::Read(path) => actions::read(input, path)?,
        Tool::Write { path, content } => actions::write(input, path, content)?,
        Tool::Edit { path, texts } => actions::edit(input, path, texts)?,
        Tool::Insert { path, text } => {
            let change = Change::Insert(input.filled(text)?.unwrap_or_default());
            Action::Write { path: input.string(path)?, change }
        }
        Tool::Patch(text) => return patch::actions(input.text(text)?),
        Tool::MaybeShell { .. } if !input.has("command") => Action::Unknown(input.clone()),
        Tool::Shell { shell, cwd } | Tool::MaybeShell { shell, cwd } => {
            actions::shell(input, shell.dialect(), cwd)?
        }
        Tool::Search { roots, globs } => Action::Search(actions::search(input, roots, globs)?),
        Tool::Harmless => return Ok(Vec::new()),
        Tool::Other(actions) => return actions(input, cwd),
    };
    Ok(vec![action])
}
