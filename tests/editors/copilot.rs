//! Copilot CLI, whose hook file VS Code shares.

use serde_json::json;

use crate::{SECRET, hook, is_silent, project, reply};

#[test]
fn a_prompt_is_refused_if_it_would_carry_a_secret_that_the_users_own_command_printed() {
    let project = project();
    let printed = |text: &str| {
        let data = json!({ "isUserRequested": true, "result": { "content": text } });
        json!({ "type": "tool.execution_complete", "data": data })
    };
    let ask = |events: String| {
        project.write("../.copilot/session-state/one/events.jsonl", events);
        hook(&project, "copilot", &json!({ "sessionId": "one", "cwd": "ROOT", "prompt": "go on" }))
    };
    assert!(is_silent(&ask(format!("{}\n", printed("3 tests passed")))));
    assert!(is_silent(&ask(format!(
        "{}\n{}\n",
        printed(SECRET),
        json!({ "type": "user.message" })
    ))));
    let ran = ask(format!("{}\n", printed(SECRET)));
    assert!(reply(&ran)["decision"] == "block" && !ran.stdout.contains(SECRET), "{ran:?}");
}
