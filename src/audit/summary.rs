//! What the user is shown of a refused call, with no secret value in it.

use std::path::{Path, PathBuf};

use crate::guard::{Action, ToolCall};
use crate::policy::Policy;
use crate::secrets::{Judging, LEAST_BYTES, Mask, judge_value};
use crate::{programs, shell};

const MOST_BYTES: usize = 4000;
const HIDDEN: &str = "[hidden]";

pub(super) fn summary(policy: &Policy, call: &ToolCall, refused: Option<&Path>) -> String {
    let text = call.actions.iter().map(describe).collect::<Vec<_>>().join("\n");
    // Building the mask would double the cost of the commonest refusals.
    let is_public = |word: &str| {
        word.len() < LEAST_BYTES
            || refused.is_some_and(|path| path.ends_with(word))
            || programs::spec::index::find(word).is_some()
            || call.actions.iter().any(|action| action.name() == word)
    };
    if text.len() <= MOST_BYTES && text.split_whitespace().all(is_public) {
        return text;
    }
    let named: Vec<PathBuf> =
        call.actions.iter().flat_map(Action::paths).map(|path| call.cwd.join(path)).collect();
    let Ok(mask) = Mask::for_call(policy, &named) else {
        return "(not shown, since it could not be masked)".to_owned();
    };
    let masked = mask.apply(&text).map_or(text, |masked| masked.text);
    let end = masked.floor_char_boundary(MOST_BYTES);
    let shown = without_named_secrets(&masked[..end]);
    match masked.len() - end {
        0 => shown,
        rest => format!("{shown} ... and {rest} more bytes"),
    }
}

/// Neither a prompt nor the text for a file is kept.
fn describe(action: &Action) -> String {
    match action {
        Action::Shell { command, cwd: None, .. } => command.clone(),
        Action::Shell { command, cwd: Some(cwd), .. } => format!("(in {cwd}) {command}"),
        Action::Program(words) => shell::join(words),
        Action::Unknown(arguments) => {
            let fields = arguments.as_object().into_iter().flatten();
            let short = fields.map(|(name, value)| match value.as_str() {
                Some(text) if !text.contains('\n') => format!("{name}={text}"),
                _ => format!("{name}=..."),
            });
            short.collect::<Vec<_>>().join(" ")
        }
        _ => format!("{} {}", action.name(), action.paths().join(" ")).trim_end().to_owned(),
    }
}

/// A secret that the call would add is in no file yet, so the mask does not know it. Its name
/// gives it away: `KEY=value`, `--password value`.
fn without_named_secrets(text: &str) -> String {
    let is_secret = |name: &str, value: &str| {
        let name = name.trim_start_matches(|c: char| !c.is_alphanumeric());
        !value.starts_with(['$', '['])
            && judge_value(name, value, Judging::NamesAndShapes).holds_secret()
    };
    let (mut shown, mut rest, mut previous) = (String::new(), text, "");
    while !rest.is_empty() {
        let word = &rest[..rest.find(char::is_whitespace).unwrap_or(rest.len())];
        let (name, start) = match word.split_once('=') {
            Some((name, _)) => (name, name.len() + 1),
            None if previous.starts_with("--") || !previous.contains(char::is_lowercase) => {
                (previous, 0)
            }
            None => ("", 0),
        };
        let value = value_at(&rest[start..]);
        let length = if !name.is_empty() && is_secret(name, value.trim_matches(['"', '\''])) {
            shown.extend([&word[..start], HIDDEN]);
            start + value.len()
        } else {
            shown.push_str(word);
            word.len()
        };
        let next = rest[length..].trim_start();
        shown.push_str(&rest[length..rest.len() - next.len()]);
        (previous, rest) = (if start == 0 { word } else { "" }, next);
    }
    shown
}

/// A quoted text, or else a word.
fn value_at(text: &str) -> &str {
    let quoted = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.find(quote));
    match quoted {
        Some(length) => &text[..length + 2],
        None => text.split(char::is_whitespace).next().unwrap_or(text),
    }
}
