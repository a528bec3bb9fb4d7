//! The events around Claude Code's tool calls: prompts, failed commands and changed settings.
//!
//! A failed command's output cannot be replaced, so the run is stopped before its next request.
//! The output is then in the conversation's memory and its transcript. An empty marker file holds
//! back every further request until the session has ended and the transcript has been masked.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{block, plan};
use crate::agents::judge::Judge;
use crate::agents::payload::Fields;
use crate::agents::plan::{key, value_at};
use crate::agents::registration::{registers_hook, settings_in};
use crate::agents::{Failure, Reply};
use crate::guard::Action;
use crate::host::{Places, read_text};

const HOW_TO_GO_ON: &str = "To go on, leave Claude Code and start it with `claude --continue`, which masks the \
    value in the conversation; or use /clear.";

/// Whose history holds a secret. A subagent's never reaches its parent.
#[derive(Debug, Clone, Copy)]
pub enum History {
    Session,
    Subagent,
}

impl History {
    fn of(payload: &Value) -> Self {
        if payload.has("agent_id") { Self::Subagent } else { Self::Session }
    }

    fn marker(self, payload: &Value) -> Option<PathBuf> {
        let session = payload["session_id"].as_str()?;
        let is_name = session.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        is_name.then(|| {
            Places::from_environment().state.join("stopped").join(format!("{session}.{self:?}"))
        })
    }

    fn mark(self, payload: &Value) -> Option<()> {
        let marker = self.marker(payload)?;
        fs::create_dir_all(marker.parent()?).and_then(|()| fs::write(&marker, "")).ok()
    }

    /// Why this history may not be sent, if there is a reason.
    pub fn objection(self, payload: &Value) -> Option<String> {
        self.marker(payload).filter(|marker| marker.exists())?;
        let cause = "holds a secret that a failed command printed";
        Some(match self {
            Self::Session => {
                format!("readignore held this back: the conversation {cause}. {HOW_TO_GO_ON}")
            }
            Self::Subagent => {
                format!(
                    "readignore refused this call: a subagent's history {cause}. Start a new one."
                )
            }
        })
    }
}

/// Stops the run if a result that is about to be sent still holds a secret.
pub fn check_batch(payload: &Value, judge: Result<Judge, Failure>) -> Result<Reply, Failure> {
    let calls = payload.field("tool_calls")?.as_array().ok_or(Failure::Missing("tool_calls"))?;
    let results = calls.iter().map(|call| &call["tool_response"]);
    let found = judge.and_then(|judge| judge.mask(&mut results.clone().cloned().collect()));
    // Other results were withheld when they could not be checked, but these are as they were.
    if found.is_err()
        && results.filter_map(Value::as_str).any(|result| result.starts_with("Exit code"))
    {
        History::of(payload).mark(payload);
    }
    let Some(file) = found? else { return Ok(Reply::default()) };
    Ok(stop(
        payload,
        &format!(
            "readignore stopped the run: a failed command printed a secret from {file}, and Claude Code cannot mask \
         a failed command's output. It was not sent to the model."
        ),
    ))
}

/// Ends the run ahead of its next request, and marks its history as unfit to be sent.
fn stop(payload: &Value, reason: &str) -> Reply {
    let advice = History::of(payload)
        .mark(payload)
        .map_or("Do not go on with this conversation; use /clear.", |()| HOW_TO_GO_ON);
    Reply::exit_2(&format!("{reason} {advice}"))
}

pub fn check_prompt(judge: &Judge, payload: &Value) -> Result<Reply, Failure> {
    let prompt = payload.text("prompt")?;
    let refusal = if let Some(reason) = History::Session.objection(payload) {
        Some(reason)
    } else if prompt.trim_start().starts_with("<task-notification>") {
        // Not the user's words, but a background command's output.
        let file = judge.mask(&mut prompt.into())?;
        file.map(|file| {
            format!("readignore held back a background task's output: it has a secret from {file}.")
        })
    } else {
        None
    };
    let refusal = refusal.or_else(|| judge.refusal(vec![Action::Mentions(prompt.to_owned())]));
    Ok(refusal.map(|reason| block(&reason)).unwrap_or_default())
}

/// Masks the transcripts of a stopped session, so that it can be resumed.
pub fn end<'a>(
    payload: &Value,
    judge: impl FnOnce() -> Result<Judge<'a>, Failure>,
) -> Result<Reply, Failure> {
    let markers = [History::Session, History::Subagent]
        .into_iter()
        .filter_map(|history| history.marker(payload));
    let markers: Vec<_> = markers.filter(|marker| marker.exists()).collect();
    if markers.is_empty() {
        return Ok(Reply::default());
    }
    let (judge, main) = (judge()?, Path::new(payload.text("transcript_path")?));
    let others =
        fs::read_dir(main.with_extension("").join("subagents")).into_iter().flatten().flatten();
    let others = others
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|end| end == "jsonl"));
    // A session need not be saved at all.
    for transcript in others.chain([main.to_owned()]).filter(|path| path.exists()) {
        mask_transcript(&judge, &transcript)?;
    }
    // Our hook at another scope may have been quicker, and then tells the user itself.
    if markers.iter().filter(|marker| fs::remove_file(marker).is_ok()).count() == 0 {
        return Ok(Reply::default());
    }
    // With `-p`, a failure of this hook is the only message that Claude Code prints.
    Ok(Reply::exit_2(
        "readignore stopped a run in this session before a failed command's output, which held a secret, could \
         reach the model. The value is now masked in the transcript, so `claude --continue` can go on.",
    ))
}

fn masking_failed(error: io::Error) -> Failure {
    Failure::Mask(error.to_string())
}

fn mask_transcript(judge: &Judge, path: &Path) -> Result<(), Failure> {
    let text = read_text(path).map_err(masking_failed)?;
    // A line that does not parse is masked as one text.
    let records =
        text.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|_| Value::from(line)));
    let mut records: Value = records.collect();
    if judge.mask(&mut records)?.is_some() {
        replace_lines(path, records.as_array().map_or(&[], Vec::as_slice))
            .map_err(masking_failed)?;
    }
    Ok(())
}

fn replace_lines(path: &Path, records: &[Value]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    let line =
        |record: &Value| record.as_str().map_or_else(|| record.to_string(), str::to_owned) + "\n";
    file.write_all(records.iter().map(line).collect::<String>().as_bytes())?;
    file.persist(path)?;
    Ok(())
}

/// Keeps a change of settings from taking effect in this session if it would switch the guard off.
pub fn check_settings(judge: &Judge, payload: &Value) -> Result<Reply, Failure> {
    if payload["source"] == "skills" {
        return Ok(Reply::default());
    }
    let changed = judge.cwd().join(payload.text("file_path")?);
    let settings = settings_in(&changed);
    let is_set =
        |names: &&[&str]| value_at(&settings, &key(names)).is_some_and(|value| *value != false);
    let problem = match plan::SWITCHES.iter().find(|names| is_set(names)) {
        Some(names) => format!("it sets {}", names.join(".")),
        None if registered_nowhere(judge, &changed) => "it leaves no readignore hook".to_owned(),
        None => return Ok(Reply::default()),
    };
    judge.log_refusal(&changed, &problem);
    Ok(Reply::exit_2(&format!(
        "readignore kept a change of settings from taking effect: {problem}. If you meant it, start Claude Code again."
    )))
}

fn registered_nowhere(judge: &Judge, changed: &Path) -> bool {
    let project = std::env::var_os("CLAUDE_PROJECT_DIR")
        .map_or_else(|| judge.cwd().to_owned(), PathBuf::from);
    let mut files = vec![changed.to_owned(), project.join(".claude/settings.json")];
    files.extend(project.ancestors().map(|folder| folder.join(".claude/settings.local.json")));
    files.extend([plan::user_settings(judge.places()), plan::managed_settings()]);
    !files.iter().any(|file| registers_hook(file, "PreToolUse"))
}
