//! Factory Droid: output that cannot be replaced, and the file that overrides its settings' hooks.

use serde_json::json;

use crate::captured::payloads;
use crate::dialects::{call, is_neutral, is_refusal};
use crate::support::{BINARY, run};
use crate::{SECRET, hook, localised, project, reply};

#[test]
fn a_secret_in_an_output_ends_the_turn() {
    let (project, payloads) = (project(), payloads("droid"));
    let ran = hook(&project, "droid", &payloads["PostToolUse-Execute-run.sh_0"]);
    assert!(reply(&ran)["continue"] == false && !ran.stdout.contains(SECRET), "{ran:?}");
    assert!(is_neutral("droid", &hook(&project, "droid", &payloads["PostToolUse-Read-a.txt"])));
}

#[test]
fn the_variables_that_repeat_its_payload_are_no_secrets_of_the_users() {
    let project = project();
    let text = "login({ password: 'Hunter2-of-a-test' });";
    let mut output = call("droid", "Execute", json!({ "command": "cat login.test.js" }));
    output["hook_event_name"] = "PostToolUse".into();
    let prompt = json!({ "hook_event_name": "UserPromptSubmit" });
    for (field, mut payload) in [("tool_response", output), ("prompt", prompt)] {
        payload[field] = text.into();
        let under = |variable: &str, value: &str| {
            let mut hook = project.command(BINARY);
            run(hook.args(["hook", "droid"]).env(variable, value), localised(&project, &payload))
        };
        assert!(is_neutral("droid", &under(field, text)), "{field}");
        assert!(!is_neutral("droid", &under("DB_PASSWORD", "Hunter2-of-a-test")), "{field}");
    }
}

#[test]
fn a_file_with_a_copied_secret_is_refused_ahead_of_the_read() {
    let project = project();
    project.write("app.log", format!("rejected {SECRET}\n"));
    let read = call("droid", "Read", json!({ "file_path": "app.log" }));
    assert!(is_refusal("droid", &hook(&project, "droid", &read)));
}

#[test]
fn a_search_with_a_glob_of_its_own_is_refused_only_if_a_protected_file_matches() {
    let project = project();
    let search = |input| hook(&project, "droid", &call("droid", "Grep", input));
    let narrowed = reply(&search(json!({ "pattern": "zq7" })));
    let glob = &narrowed["hookSpecificOutput"]["updatedInput"]["glob_pattern"];
    assert!(glob.as_str().unwrap().starts_with("!{"), "{narrowed}");
    assert!(is_refusal("droid", &search(json!({ "pattern": "zq7", "glob_pattern": "*.txt" }))));
    assert!(is_neutral("droid", &search(json!({ "pattern": "public", "glob_pattern": "*.txt" }))));
}

#[test]
fn only_the_lists_that_override_the_settings_get_the_hook_too() {
    const FILE: &str = ".factory/hooks.json";
    let own = r#"{ "PreToolUse": [{ "hooks": [{ "type": "command", "command": "lint" }] }] }"#;
    let project = project();
    project.write(FILE, own);
    project.prepare("readignore install droid");
    let merged = project.read(FILE);
    assert!(merged.contains("hook droid") && !merged.contains("PostToolUse"), "{merged}");
    project.prepare("readignore uninstall droid");
    assert_eq!(project.read(FILE), own);
}
