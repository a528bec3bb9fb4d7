//! Turns the arguments of the tools that most agents have into actions, and rewrites back.

use std::borrow::Cow;

use serde_json::Value;

use super::failure::Failure;
use super::payload::Fields;
use crate::guard::{Action, Change, Dialect, Rewrite, Search};

/// The shell of an agent that takes whatever the system has.
pub const SYSTEM_SHELL: Dialect = if cfg!(windows) { Dialect::Windows } else { Dialect::Posix };

pub fn read(input: &Value, key: &'static str) -> Result<Action, Failure> {
    input.string(key).map(Action::Read)
}

/// A whole file's text. A call without the text is still a write.
pub fn write(input: &Value, path: &'static str, content: &'static str) -> Result<Action, Failure> {
    let change = input
        .optional(content)?
        .map_or_else(unseen_change, |text| Change::Content(text.to_owned()));
    Ok(Action::Write { path: input.string(path)?, change })
}

/// The change made by edits that each hold an old and a new text under these keys.
pub fn replacements<'a>(
    edits: impl IntoIterator<Item = &'a Value>,
    [old, new]: [&'static str; 2],
) -> Result<Change, Failure> {
    let text = |edit: &Value, key| edit.filled(key).map(Option::unwrap_or_default);
    let pairs = edits.into_iter().map(|edit| Ok((text(edit, old)?, text(edit, new)?)));
    Ok(change_of(pairs.collect::<Result<_, Failure>>()?))
}

/// An empty old text does not show where the new one goes.
pub fn change_of(pairs: Vec<(String, String)>) -> Change {
    if pairs.is_empty() || pairs.iter().any(|(old, _)| old.is_empty()) {
        return Change::Insert(pairs.into_iter().map(|(_, new)| new).collect());
    }
    Change::Replace(pairs)
}

/// One replacement in the file at `path`.
pub fn edit(
    input: &Value,
    path: &'static str,
    texts: [&'static str; 2],
) -> Result<Action, Failure> {
    Ok(Action::Write { path: input.string(path)?, change: replacements([input], texts)? })
}

pub fn unseen_change() -> Change {
    Change::Insert(String::new())
}

/// The line in `command`, run in the folder that `cwd` names if the tool has such an argument.
pub fn shell(
    input: &Value,
    dialect: Dialect,
    cwd: Option<&'static str>,
) -> Result<Action, Failure> {
    let cwd = cwd.map_or(Ok(None), |key| input.filled(key))?;
    Ok(Action::Shell { command: input.string("command")?, dialect, cwd })
}

/// A search by `rg --hidden`.
pub fn search(input: &Value, roots: &'static str, globs: &'static str) -> Result<Search, Failure> {
    let (roots, globs) = (input.strings(roots)?, input.strings(globs)?);
    Ok(Search { roots, globs, obeys_gitignore: true, ..Search::default() })
}

/// Applies a shell command's rewrite, and no other.
pub fn rewrite_command(input: &mut Value, _index: usize, rewrite: &Rewrite) -> bool {
    let Rewrite::Command(command) = rewrite else { return false };
    set(input, "command", command.clone())
}

/// For a search tool that takes a single glob, and whose results are filtered anyway. Excluding
/// files up front keeps them from using up the tool's limit on matches.
pub fn rewrite_command_or_glob(input: &mut Value, rewrite: &Rewrite, glob: &'static str) -> bool {
    match rewrite {
        Rewrite::Exclude(_) if !input.strings(glob).is_ok_and(|globs| globs.is_empty()) => true,
        Rewrite::Exclude(globs) => {
            let alternatives: Vec<_> = globs.iter().map(|glob| in_braces(glob)).collect();
            set(input, glob, format!("!{{{}}}", alternatives.join(",")))
        }
        _ => rewrite_command(input, 0, rewrite),
    }
}

/// Inside braces, ripgrep no longer takes a slash at either end, or the lack of one, as git does.
fn in_braces(glob: &str) -> String {
    let glob = glob.trim_end_matches('/');
    if glob.contains('/') { glob.trim_start_matches('/').to_owned() } else { format!("**/{glob}") }
}

/// Sets a field; false if `input` is no object.
pub fn set(input: &mut Value, key: &str, text: String) -> bool {
    input.as_object_mut().map(|fields| fields.insert(key.to_owned(), text.into())).is_some()
}

/// An output as the one text that some agents take in its place.
pub fn as_text(output: Value) -> String {
    match output {
        Value::String(text) => text,
        structured => structured.to_string(),
    }
}

/// A list or object that was sent as JSON text; any other value as it is.
pub fn decoded(value: &Value) -> Cow<'_, Value> {
    let text = value.as_str().filter(|text| text.trim_start().starts_with(['[', '{']));
    text.and_then(|text| serde_json::from_str(text).ok()).map_or(Cow::Borrowed(value), Cow::Owned)
}
