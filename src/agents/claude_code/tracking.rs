//! The files for which Claude Code sends a "changed on disk" notice.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agents::claude_style;
use crate::agents::payload::Fields;
use crate::agents::protocol::{Stage, Tracking};

/// Commands that it takes for a read of their files. It does not if the output was masked, so one
/// that shows a whole file needs no care.
const VIEWERS: [&str; 6] = ["egrep", "grep", "head", "rg", "sed", "tail"];
const EDITORS: [&str; 3] = ["Edit", "MultiEdit", "Write"];
const ADVICE: &str = "To go on, move the value to a file that the policy lists, or leave Claude \
    Code and start it with `claude --continue`.";

pub fn of(payload: &Value, cwd: &Path) -> Option<Tracking> {
    let (session, agent) = (payload["session_id"].as_str()?, payload["agent_id"].as_str());
    let input = &payload["tool_input"];
    let files = match (claude_style::event(payload), payload["tool_name"].as_str()) {
        // It looks at an edited file again after this hook, in case the hook is a formatter.
        ("PostToolUse", Some(tool)) if EDITORS.contains(&tool) => {
            Vec::from_iter(input["file_path"].as_str().map(|file| cwd.join(file)))
        }
        ("PreToolUse", Some("Bash")) => viewed_files(input["command"].as_str()?, cwd),
        // A resumed session notes the files that its transcript has edited.
        ("SessionStart", _) => edited_files(payload["transcript_path"].as_str()?.as_ref()),
        // It may come in the middle of a call.
        ("ConfigChange", _) => return None,
        _ => Vec::new(),
    };
    let stage = match claude_style::event(payload) {
        "UserPromptSubmit" | "PostToolBatch" => Stage::Compares(ADVICE),
        "SessionStart" | "SessionEnd" => Stage::Forgets,
        _ => Stage::Keeps,
    };
    Some(Tracking { watcher: format!("{session}{}", agent.unwrap_or_default()), files, stage })
}

/// The files of a line that does nothing but show some, so that it cannot notice their times.
fn viewed_files(line: &str, cwd: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    if !VIEWERS.iter().any(|viewer| line.contains(viewer)) {
        return files;
    }
    for command in line.split([';', '&', '\n']).filter(|command| !command.trim().is_empty()) {
        match shlex::split(command).as_deref() {
            Some([program, ..]) if matches!(&**program, "cat" | "echo" | "ls" | "printf") => {}
            Some([program, words @ ..]) if VIEWERS.contains(&&**program) => {
                files.extend(words.iter().map(|word| cwd.join(word)));
            }
            _ => return Vec::new(),
        }
    }
    files.retain(|file| file.is_file());
    files
}

/// A new session has no transcript yet.
fn edited_files(transcript: &Path) -> Vec<PathBuf> {
    let Ok(transcript) = File::open(transcript) else { return Vec::new() };
    let mut files = BTreeSet::new();
    let lines = BufReader::new(transcript).lines().map_while(Result::ok);
    for line in lines.filter(|line| line.contains(r#""type":"tool_use""#)) {
        let Ok(record) = serde_json::from_str::<Value>(&line) else { continue };
        let calls = record["message"].items("content").iter();
        let edits = calls.filter(|call| EDITORS.iter().any(|tool| call["name"] == *tool));
        files.extend(
            edits.filter_map(|edit| edit["input"]["file_path"].as_str().map(PathBuf::from)),
        );
    }
    files.into_iter().collect()
}
