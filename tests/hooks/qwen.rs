//! Qwen Code: the failed calls in a batch, and searches that cannot be rewritten.

use serde_json::{Value, json};

use crate::captured::payloads;
use crate::dialects::{after, call, is_neutral, is_refusal, shell};
use crate::{MARKER, SECRET, hook, project, reply};

fn failed_batch() -> Value {
    payloads("qwen")["PostToolBatch-run_shell_command-run.sh_1"].take()
}

#[test]
fn a_refusal_outweighs_another_hooks_allow() {
    assert_eq!(reply(&hook(&project(), "qwen", &shell("qwen", "cat .env")))["continue"], false);
}

#[test]
fn a_batchs_last_failure_is_masked_and_the_run_goes_on() {
    let project = project();
    let reply = reply(&hook(&project, "qwen", &failed_batch()));
    let shown = reply["stopReason"].as_str().unwrap();
    assert!(shown.contains(MARKER) && shown.contains("Exit Code: 1"), "{shown}");
    let sending = &payloads("qwen")["UserPromptSubmit-empty"];
    assert!(is_neutral("qwen", &hook(&project, "qwen", sending)));
}

#[test]
fn an_earlier_failure_holds_the_request_back_until_the_transcript_is_masked() {
    let (project, mut payloads, mut batch) = (project(), payloads("qwen"), failed_batch());
    let success = payloads["PostToolBatch-read_file-a.txt"]["tool_calls"][0].take();
    batch["tool_calls"].as_array_mut().unwrap().push(success);
    assert!(hook(&project, "qwen", &batch).stdout.contains("stopped the run"));
    let sending = &payloads["UserPromptSubmit-empty"];
    assert!(is_refusal("qwen", &hook(&project, "qwen", sending)));

    project.write("../chat.jsonl", json!({ "error": SECRET }).to_string());
    let mut end = sending.clone();
    end["hook_event_name"] = "SessionEnd".into();
    end["transcript_path"] = "/home/dev/chat.jsonl".into();
    hook(&project, "qwen", &end);
    assert!(project.read("../chat.jsonl").contains(MARKER));
    assert!(is_neutral("qwen", &hook(&project, "qwen", sending)));
}

#[test]
fn a_result_does_not_show_whether_a_protected_file_matched() {
    let project = project();
    let shown = |result| {
        let search = call("qwen", "grep_search", json!({ "pattern": "p" }));
        hook(&project, "qwen", &after("qwen", search, result).unwrap()).stdout
    };
    let public = "Found 1 match:\n---\n/home/dev/app/a.txt:1:public";
    let both = "Found 2 matches:\n---\n/home/dev/app/.env:1:private\n/home/dev/app/a.txt:1:public";
    assert_eq!(shown(both), shown(public));
    assert!(shown(public).contains("a.txt:1:public"));
    assert_eq!(
        shown("Found 1 match:\n---\n/home/dev/app/.env:1:private"),
        shown("No matches found.")
    );
    let blocks =
        shown("Found 2 matches:\n---\nFile: .env\nL1: private\n---\nFile: a.txt\nL1: public\n---");
    assert!(blocks.contains("public") && !blocks.contains("private"), "{blocks}");
}
