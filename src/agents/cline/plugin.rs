//! What the CLI's plugin asks. It runs after every hook file, and so sees their rewrites.

use std::borrow::Cow;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::roll_call;
use super::tools::{self, actions_in_workspace, inlined_files};
use crate::agents::failure::Failure;
use crate::agents::payload::Fields;
use crate::agents::protocol::{
    Answer, Call, Event, Output, Reply, Request, SearchFilter, working_folder,
};
use crate::agents::search_results::Blocks;
use crate::agents::shim;
use crate::guard::{Action, Rewrite};
use crate::host::Places;

/// The key of the input that a hook file puts in a refused call's place.
pub const REFUSED: &str = "readignore_refused";

/// A match is `PATH:LINE:COLUMN`, with the lines around it below.
const SEARCH_RESULT: Blocks =
    Blocks { heading: match_path, is_match: |line| match_path(line).is_some() };

fn match_path(line: &str) -> Option<&str> {
    let mut parts = line.rsplitn(3, ':');
    let has_position = parts.by_ref().take(2).all(|part| part.parse::<u32>().is_ok());
    parts.next().filter(|path| has_position && !is_numbered_line(path))
}

/// As in `> 12: text`.
fn is_numbered_line(line: &str) -> bool {
    let rest = line.strip_prefix(['>', ' ']).map(str::trim_start);
    rest.and_then(|rest| rest.split_once(": "))
        .is_some_and(|(number, _)| number.parse::<u32>().is_ok())
}

pub fn is_sender(payload: &Value) -> bool {
    matches!(payload["hookName"].as_str(), Some("beforeTool" | "afterTool" | "beforeModel"))
}

pub fn read<'a>(payload: &'a Value, places: &Places) -> Result<Request<'a>, Failure> {
    let tool = payload.optional("tool")?.unwrap_or("prompt");
    let cwd = working_folder(payload.optional("cwd")?)?;
    if payload["hookName"] == "beforeTool" {
        roll_call::answer(&cwd, places);
    }
    let event = match payload.text("hookName")? {
        "beforeTool" if earlier_refusal(payload).is_some() => Event::Nothing,
        "beforeTool" => {
            let input = payload.field("input")?;
            let actions = actions_in_workspace(payload, tool, input, &cwd)?;
            Event::Call(Call::new(actions, Cow::Borrowed(input)).rewritten_by(rewrite))
        }
        "afterTool" => {
            let actions = actions_in_workspace(payload, tool, &payload["input"], &cwd);
            let mut output = Output::new(payload["output"].clone(), actions);
            if tool == "search_codebase" {
                output.filter = Some(search_filter(cwd.clone()));
            }
            Event::Output(output)
        }
        _ => Event::Attachments(payload.items("parts").iter().map(attached_files).collect()),
    };
    Ok(Request::new(tool, cwd, event))
}

pub fn reply(payload: &Value, answer: Answer) -> Reply {
    shim::reply(match (earlier_refusal(payload), answer) {
        (Some(message), _) => Answer::Refuse(message.to_owned()),
        (_, Answer::Replace(Value::Array(reasons))) if payload["hookName"] == "beforeModel" => {
            let part = |reason| match reason {
                Value::Null => Value::Null,
                reason => json!({ "type": "text", "text": reason }),
            };
            Answer::Replace(reasons.into_iter().map(part).collect())
        }
        (_, answer) => answer,
    })
}

/// A search is left as it is, since its result is filtered.
pub fn rewrite(input: &mut Value, index: usize, rewrite: &Rewrite) -> bool {
    matches!(rewrite, Rewrite::Exclude(_)) || tools::rewrite(input, index, rewrite)
}

fn earlier_refusal(payload: &Value) -> Option<&str> {
    if payload["hookName"] == "beforeTool" { payload["input"][REFUSED].as_str() } else { None }
}

fn search_filter<'a>(cwd: PathBuf) -> SearchFilter<'a> {
    SearchFilter::new(vec![cwd.clone()], move |output, withholds| {
        for query in output.as_array_mut().into_iter().flatten() {
            let result = query["result"].as_str().unwrap_or_default();
            if let Some(kept) = SEARCH_RESULT.filter(withholds, |path| cwd.join(path), result) {
                query["result"] = kept.into();
            }
        }
    })
}

fn attached_files(part: &Value) -> Vec<Action> {
    let mut files = inlined_files(part["text"].as_str().unwrap_or_default());
    files.extend(part["path"].as_str().map(|path| Action::Read(path.to_owned())));
    files
}
