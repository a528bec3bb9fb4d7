//! What an agent is about to do, in terms that belong to no agent.

use std::path::PathBuf;

use serde_json::Value;

pub use crate::shell::Dialect;

/// One tool call or prompt.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolCall {
    /// The agent's own name for the tool.
    pub tool: String,
    /// The absolute folder that relative paths start from.
    pub cwd: PathBuf,
    /// Everything the call does. A call with no actions touches no file's contents.
    pub actions: Vec<Action>,
    pub masking: Masking,
    /// Whether the model may have asked for bash or for zsh, which the agent does not tell.
    pub may_name_shell: bool,
}

impl ToolCall {
    pub fn new(tool: &str, cwd: PathBuf, actions: Vec<Action>, masking: Masking) -> Self {
        Self { tool: tool.to_owned(), cwd, actions, masking, may_name_shell: false }
    }
}

/// Whether the mask sees everything that a call prints, when it fails too, before the model does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Masking {
    On,
    /// Only what a command prints that succeeds, and has ended.
    Partial,
    #[default]
    Off,
}

/// Paths are given as the model typed them; the guard tries each spelling that agents repair.
#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// Shows a file. On a folder this is a listing, which passes.
    Read(String),
    /// Shows a file, or the files below a folder, with no way to leave some out.
    ReadTree(String),
    Write {
        path: String,
        change: Change,
    },
    /// Edits the file below the working folder whose path ends like this, if `path` is missing.
    WriteFoundByName {
        path: String,
        change: Change,
    },
    Delete(String),
    Move {
        from: String,
        to: String,
    },
    Search(Search),
    /// A command line. `cwd` may be relative to the call's.
    Shell {
        command: String,
        dialect: Dialect,
        cwd: Option<String>,
    },
    /// A program and its arguments, run without a shell.
    Program(Vec<String>),
    /// Text whose `@path` mentions the agent will replace by the files' contents.
    Mentions(String),
    /// The arguments of an MCP tool, or of one that we do not know.
    Unknown(Value),
}

impl Action {
    /// For the debug trace, which never shows a call's text.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Read(_) | Self::ReadTree(_) => "read",
            Self::Write { .. } | Self::WriteFoundByName { .. } => "write",
            Self::Delete(_) => "delete",
            Self::Move { .. } => "move",
            Self::Search(_) => "search",
            Self::Shell { .. } | Self::Program(_) => "command",
            Self::Mentions(_) => "prompt",
            Self::Unknown(_) => "unknown tool",
        }
    }

    /// The paths that a file tool names, as typed.
    pub fn paths(&self) -> Vec<&str> {
        match self {
            Self::Read(path)
            | Self::ReadTree(path)
            | Self::Delete(path)
            | Self::Write { path, .. }
            | Self::WriteFoundByName { path, .. } => vec![path],
            Self::Move { from, to } => vec![from, to],
            Self::Search(search) => search.roots.iter().map(String::as_str).collect(),
            Self::Shell { cwd, .. } => cwd.as_deref().into_iter().collect(),
            Self::Program(_) | Self::Mentions(_) | Self::Unknown(_) => Vec::new(),
        }
    }
}

/// What a write puts in the file, as far as the call shows it.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    /// The file's whole new text.
    Content(String),
    /// Pairs of old and new text, applied in order.
    Replace(Vec<(String, String)>),
    /// Text added at a place that the call does not show plainly; it may remove text too.
    Insert(String),
    /// Text added straight after the file's last byte.
    Append(String),
    /// Whole lines added at the end, by a tool that first ends the last line.
    AppendLines(String),
}

/// A search of file contents by an agent's own tool, which behaves as ripgrep does.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Search {
    /// Files or folders; none means the working folder.
    pub roots: Vec<String>,
    /// As for `rg --glob`: `!` excludes, and a match overrides `.gitignore`.
    pub globs: Vec<String>,
    /// As for `rg --type`.
    pub file_type: Option<String>,
    pub skips_hidden: bool,
    pub obeys_gitignore: bool,
    pub ignores_glob_case: bool,
    pub follows_links: bool,
    /// What it looks for, given if it cannot be narrowed: it passes if no protected file matches.
    pub patterns: Vec<String>,
}
