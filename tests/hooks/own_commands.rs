//! The user's `!` commands, on the agents that show them to no hook.

use serde_json::{Value, json};

use crate::dialects::{ROOT, is_neutral, is_refusal};
use crate::support::{Scratch, run};
use crate::{MARKER, SECRET, hook, project};

/// Whether the prompt is refused, while the session's file holds these records.
fn is_held_back(project: &Scratch, id: &str, file: &str, records: &[Value]) -> bool {
    project.write(file, records.iter().map(|record| format!("{record}\n")).collect::<String>());
    let (event, transcript) = match id {
        "gemini" => ("BeforeAgent", "/home/dev/chat.jsonl"),
        _ => ("pre_agent", "/home/dev/session"),
    };
    let prompt = match id {
        "copilot" => json!({ "sessionId": "one", "cwd": ROOT, "prompt": "go on" }),
        _ => {
            json!({ "hook_event_name": event, "transcript_path": transcript, "cwd": ROOT, "prompt": "go on" })
        }
    };
    let ran = hook(project, id, &prompt);
    assert!(!ran.stdout.contains(SECRET), "{ran:?}");
    assert!(
        is_neutral(id, &ran) || is_refusal(id, &ran) && ran.stdout.contains("/clear"),
        "{ran:?}"
    );
    !is_neutral(id, &ran)
}

#[test]
fn copilot_is_held_back_by_a_secret_that_it_has_yet_to_send() {
    let project = project();
    let printed = |text: &str| {
        let data = json!({ "isUserRequested": true, "result": { "content": text } });
        json!({ "type": "tool.execution_complete", "data": data })
    };
    let file = "../.copilot/session-state/one/events.jsonl";
    let with = |records: &[Value]| is_held_back(&project, "copilot", file, records);
    assert!(!with(&[printed("3 tests passed")]));
    assert!(!with(&[printed(SECRET), json!({ "type": "user.message" })]));
    assert!(with(&[printed(SECRET)]));
}

#[test]
fn gemini_and_vibe_are_held_back_by_a_commands_output_and_by_nothing_beside_it() {
    for (id, file, start) in [
        ("gemini", "../chat.jsonl", "I ran the following shell command:"),
        ("vibe", "../session/journal/1.jsonl", "Manual `!` command result from the user."),
        ("vibe", "../session/chunks/a.json", "Manual `!` command result from the user."),
    ] {
        let project = project();
        let record = |output: &str, shown_to_user: &str| json!({ "content": [{ "text": format!("{start}\n{output}") }], "display": shown_to_user });
        assert!(!is_held_back(&project, id, file, &[record("3 tests passed", SECRET)]), "{file}");
        assert!(is_held_back(&project, id, file, &[record(SECRET, ""), json!({})]), "{file}");
    }
}

#[test]
fn qwens_alias_masks_its_commands_and_leaves_its_hooks_alone() {
    let project = project();
    project.prepare("readignore install qwen --global");
    let shown = |variable: &str| {
        let mut bash = project.command("bash");
        bash.env("BASH_ENV", project.home.join(".qwen/readignore/bash_env")).env("SHLVL", "1");
        run(bash.env(variable, "1").args(["-c", "cat .env"]), "").stdout
    };
    assert!(shown("QWEN_CODE").contains(MARKER));
    assert!(shown("QWEN_PROJECT_DIR").contains(SECRET));
}
