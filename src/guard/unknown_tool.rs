//! MCP tools and other tools that we do not know, judged by their names and arguments.
//!
//! Any string that names a protected file is a read. The tool's name tells whether it also writes
//! or removes, and an argument's name tells whether it is a path that need not exist yet.

use std::path::Path;

use serde_json::Value;

use super::call::{Dialect, ToolCall};
use super::context::Guard;
use super::decision::Narrowing;
use super::markers;
use super::refusal::{Judged, Limit, Refusal};
use crate::host::paths::from_file_url;
use crate::programs::{Effect, Selection, Transfer, Way};

/// As Linux has it.
const LONGEST_PLAIN_PATH: usize = 4096;
const DEEPEST_JSON_IN_TEXT: usize = 16;
#[rustfmt::skip]
const WRITES: &[&str] = &[
    "write", "edit", "create", "update", "append", "put", "patch", "save", "replace", "insert",
    "modify", "overwrite", "set", "format", "truncate", "download",
];
/// Other verbs of tools that keep a value which they are given.
const SENDS: &[&str] = &["add", "store", "configure", "deploy", "upsert"];
const REMOVES: &[&str] = &["delete", "remove", "rm", "unlink", "rmdir", "trash"];
const MOVES: &[&str] = &["move", "rename", "mv"];
const COPIES: &[&str] = &["copy", "cp", "duplicate", "link"];
const LISTS: &[&str] = &["list", "ls", "tree", "mkdir"];
const SWEEPS: &[&str] = &["grep", "rg", "ripgrep", "archive", "zip", "pack", "upload"];
#[rustfmt::skip]
const RUNS: &[&str] = &[
    "exec", "execute", "run", "shell", "bash", "command", "cmd", "terminal", "process",
];
#[rustfmt::skip]
const PATH_KEYS: &[&str] = &[
    "path", "paths", "file", "files", "filepath", "filename", "dir", "directory", "folder", "uri",
    "url", "source", "src", "destination", "dest", "dst", "target", "output",
];
const DESTINATION_KEYS: &[&str] = &["destination", "dest", "dst", "target", "to", "new", "output"];

/// A string argument, with the words of the name that it stands under.
struct Argument {
    key: Vec<String>,
    text: String,
}

/// The lower-case words of `read_file`, `fs-readFile` and the like.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    spaced.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase).collect()
}

fn has_any(words: &[String], list: &[&str]) -> bool {
    words.iter().any(|word| list.contains(&word.as_str()))
}

fn collect(value: &Value, key: &[String], depth: usize, found: &mut Vec<Argument>) -> Judged {
    match value {
        Value::String(text) => {
            let may_be_json =
                text.starts_with(['[', '{']) && !has_any(key, &["content", "text", "body"]);
            match may_be_json.then(|| serde_json::from_str(text).ok()).flatten() {
                Some(_) if depth == DEEPEST_JSON_IN_TEXT => {
                    return Err(Refusal::Limit(Limit::NestedJson(DEEPEST_JSON_IN_TEXT)));
                }
                Some(inner) => collect(&inner, key, depth + 1, found)?,
                None => found.push(Argument { key: key.to_vec(), text: text.clone() }),
            }
        }
        Value::Array(items) => {
            items.iter().try_for_each(|item| collect(item, key, depth, found))?
        }
        Value::Object(fields) => {
            for (name, value) in fields {
                // `{"files": {"a.txt": "..."}}`
                if name.contains(['.', '/']) {
                    found.push(Argument { key: key.to_vec(), text: name.clone() });
                }
                collect(value, &words(name), depth, found)?;
            }
        }
        _ => {}
    }
    Ok(())
}

impl Guard<'_> {
    pub(super) fn check_unknown_tool(&self, call: &ToolCall, input: &Value) -> Judged {
        // The server's name says nothing of what one tool does.
        let tool = words(call.tool.rsplit("__").next().unwrap_or_default());
        let mut arguments = Vec::new();
        collect(input, &[], 0, &mut arguments)?;
        let folder = arguments
            .iter()
            .find(|argument| has_any(&argument.key, &["cwd", "workdir", "working", "root", "repo"]))
            .map(|folder| call.cwd.join(&folder.text));
        let folders: Vec<_> =
            [call.cwd.clone()].into_iter().chain(folder.filter(|folder| folder.is_dir())).collect();
        for Argument { key, text } in &arguments {
            let is_command = has_any(key, &["command", "commands", "cmd"]) && has_any(&tool, RUNS);
            if [WRITES, SENDS].iter().any(|verbs| has_any(&tool, verbs)) && !is_command {
                markers::check_text(text)?;
            }
            if is_command {
                self.check_unknown_command(text, &folders[folders.len() - 1])?;
            }
            let is_written_text =
                has_any(&tool, WRITES) && has_any(key, &["content", "text", "string"]);
            let is_path =
                has_any(key, PATH_KEYS) && (!text.contains("://") || from_file_url(text).is_some());
            // A longer path can reach a file only if the tool folds its `.` and `..` first.
            let is_data = text.len() > LONGEST_PLAIN_PATH && !(is_path && text.contains("./"));
            if is_written_text || is_data || text.is_empty() || text.trim().contains('\n') {
                continue;
            }
            for folder in &folders {
                for path in self.spellings(folder, text)? {
                    self.check_unknown_path(
                        &tool,
                        key,
                        &path,
                        is_path || has_any(key, &["from", "to"]) && has_any(&tool, MOVES),
                    )?;
                }
            }
        }
        if has_any(&tool, MOVES) || has_any(&tool, COPIES) {
            let side = |is_destination| {
                arguments
                    .iter()
                    .find(|argument| has_any(&argument.key, DESTINATION_KEYS) == is_destination)
            };
            if let Some((from, to)) =
                side(false).zip(side(true)).filter(|(from, _)| call.cwd.join(&from.text).is_dir())
            {
                let way = if has_any(&tool, MOVES) { Way::Move } else { Way::Copy };
                self.check_transfer(
                    &Transfer {
                        from: call.cwd.join(&from.text),
                        to: call.cwd.join(&to.text),
                        way,
                        selection: Default::default(),
                    },
                    &[],
                )?;
            }
        }
        Ok(())
    }

    fn check_unknown_path(
        &self,
        tool: &[String],
        key: &[String],
        path: &Path,
        is_path: bool,
    ) -> Judged {
        let is_destination = has_any(key, DESTINATION_KEYS);
        let (moves, copies) = (has_any(tool, MOVES), has_any(tool, COPIES));
        if !is_path {
            return if path.is_dir() { Ok(()) } else { self.check(path, &Effect::Named) };
        }
        if has_any(tool, REMOVES) || moves && !is_destination {
            self.check(path, &Effect::RemoveTree)?;
        }
        if path.is_dir() {
            return match has_any(tool, SWEEPS) {
                true => self.check_tree(path, &Selection::default()),
                false if has_any(tool, LISTS) => Ok(()),
                false => self.check(path, &Effect::Named),
            };
        }
        let makes_folder = has_any(tool, &["directory", "folder", "mkdir"]);
        let writes = !makes_folder
            && (has_any(tool, WRITES) && !has_any(key, &["source", "src"])
                || (moves || copies) && is_destination);
        self.check(
            path,
            &if writes {
                Effect::Write(None)
            } else if has_any(tool, &["read", "view", "open", "get", "cat"]) {
                Effect::Show
            } else {
                Effect::Read
            },
        )
    }

    /// The input of an unknown tool cannot be rewritten.
    fn check_unknown_command(&self, command: &str, cwd: &Path) -> Judged {
        let mut left_out = self.judge_command(command, Dialect::Posix, cwd)?;
        match left_out.rewrite.take() {
            Some(rewrite) if left_out.is_required => {
                Err(Narrowing::new(vec![(0, rewrite)], left_out).refusal())
            }
            _ => Ok(()),
        }
    }
}
