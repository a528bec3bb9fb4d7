//! What the CLI's plugin asks. It runs after every hook file, and so sees their rewrites.

use serde_json::{Value, json};

use super::{REFUSED, actions, inlined_files, tools};
use crate::agents::judge::Judge;
use crate::agents::payload::Fields;
use crate::agents::search_results::Blocks;
use crate::agents::{Agent, Failure, Reply, shim};
use crate::guard::{Action, Rewrite};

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

pub fn answer(agent: &'static Agent, payload: &Value) -> Result<Reply, Failure> {
    let tool = payload.optional("tool")?.unwrap_or("prompt");
    let judge = Judge::open(agent, payload, tool, payload.optional("cwd")?)?;
    match payload.text("hookName")? {
        "beforeTool" => {
            let input = payload.field("input")?;
            if let Some(message) = input[REFUSED].as_str() {
                return Ok(shim::refuse(payload, message));
            }
            let apply = |input: &mut Value, index, rewrite: &Rewrite| {
                matches!(rewrite, Rewrite::Exclude(_)) || tools::rewrite(input, index, rewrite)
            };
            Ok(shim::before(judge.decide(actions(&judge, payload, tool, input)?, input, apply)))
        }
        "afterTool" => {
            let mut filtered = payload["output"].clone();
            for query in
                filtered.as_array_mut().into_iter().flatten().filter(|_| tool == "search_codebase")
            {
                let result = query["result"].as_str().unwrap_or_default();
                if let Some(kept) =
                    SEARCH_RESULT.filter(&judge, judge.cwd(), |path| judge.cwd().join(path), result)
                {
                    query["result"] = kept.into();
                }
            }
            Ok(shim::after(judge.replacement(&payload["output"], filtered)?))
        }
        _ => Ok(shim::after(Some(
            payload.items("parts").iter().map(|part| without_protected(&judge, part)).collect(),
        ))),
    }
}

/// A note to take the place of a message part that holds a protected file, or else null.
fn without_protected(judge: &Judge, part: &Value) -> Value {
    let mut files = inlined_files(part["text"].as_str().unwrap_or_default());
    files.extend(part["path"].as_str().map(|path| Action::Read(path.to_owned())));
    judge.refusal(files).map_or(Value::Null, |reason| json!({ "type": "text", "text": reason }))
}
