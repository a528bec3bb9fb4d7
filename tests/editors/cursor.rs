//! What the run of Cursor's own executor in the real-agent tests does not show.

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{before, hook, project, reply, with};

fn call(tool: &str, input: Value) -> Value {
    let fields = json!({
        "hook_event_name": "preToolUse",
        "cursor_version": "3.0",
        "workspace_roots": ["ROOT"],
        "cwd": "",
    });
    with(before(tool, input), fields)
}

fn is_refused(project: &Scratch, payload: &Value) -> bool {
    let [own, borrowed] = ["cursor", "claude-code"].map(|id| reply(&hook(project, id, payload)));
    assert_eq!(own["permission"], borrowed["permission"]);
    assert!(own == json!({}) || own["permission"] == "deny", "{own}");
    own["permission"] == "deny"
}

#[test]
fn a_search_is_refused_only_if_it_would_show_a_protected_file() {
    let project = project();
    for (input, shows) in [
        (json!({ "pattern": "handleLogin" }), false),
        (json!({ "pattern": "handle(Login|Logout)\\(" }), false),
        (json!({ "pattern": "handleLogin(" }), false),
        (json!({ "pattern": "API_KEY" }), false),
        (json!({ "pattern": "password", "glob": "*.ts" }), false),
        (json!({ "pattern": "", "output_mode": "files_with_matches", "glob": "**/*" }), false),
        (json!({ "pattern": "" }), true),
        (json!({ "pattern": "^PASS\\w+:" }), true),
        (json!({ "pattern": "(?<=pass)word" }), true),
        (json!({ "pattern": "password", "glob": "*.YML" }), true),
        (json!({ "pattern": "API_KEY", "glob": "*" }), true),
        (json!({ "pattern": "handleLogin", "file_path": "ROOT/.env" }), true),
    ] {
        assert_eq!(is_refused(&project, &call("Grep", input.clone())), shows, "{input}");
    }
}

#[test]
fn a_search_follows_links_and_reaches_every_root() {
    let project = project();
    project.write("../web/docs/a.md", "");
    let search = |roots: Value| {
        with(call("Grep", json!({ "pattern": "password" })), json!({ "workspace_roots": roots }))
    };
    assert!(!is_refused(&project, &search(json!(["ROOT/../web"]))));
    assert!(is_refused(&project, &search(json!(["ROOT/../web", "ROOT"]))));
    project.prepare("ln -s ../../app/api ../web/docs/api");
    assert!(is_refused(&project, &search(json!(["ROOT/../web"]))));
}

#[test]
fn a_command_runs_where_its_input_says_or_where_the_last_one_ended() {
    let project = project();
    let shell = |command: &str, cwd: &str| call("Shell", json!({ "command": command, "cwd": cwd }));
    let ended = |command: &str, fields: Value| {
        assert_eq!(hook(&project, "cursor", &with(shell(command, ""), fields)).stdout, "{}\n");
    };
    assert!(is_refused(&project, &with(shell("cat prod.yml", "api"), json!({ "cwd": "api" }))));
    assert!(is_refused(&project, &shell("cat ../.env", "")));
    let denied =
        json!({ "hook_event_name": "postToolUseFailure", "failure_type": "permission_denied" });
    ended("cd api && cat prod.yml", denied);
    assert!(!is_refused(&project, &shell("cat prod.yml", "")));
    ended("cd api && npm test", json!({ "hook_event_name": "postToolUseFailure" }));
    assert!(is_refused(&project, &shell("cat prod.yml", "")));
    assert!(!is_refused(&project, &shell("cat main.ts ../locked.txt", "")));
    ended("cd ..", json!({ "hook_event_name": "postToolUse" }));
    assert!(!is_refused(&project, &shell("cat prod.yml", "")));
}

#[test]
fn a_downloaded_resource_is_a_write() {
    let download =
        |path| call("FetchMcpResource", json!({ "uri": "a://b", "download_path": path }));
    assert!(is_refused(&project(), &download("locked.txt")));
    assert!(!is_refused(&project(), &download("new.txt")));
}

#[test]
fn a_file_with_a_copied_secret_is_refused_with_a_way_to_see_it() {
    let project = project();
    let fields = json!({ "hook_event_name": "beforeReadFile", "file_path": "ROOT/copy.js" });
    let ran = hook(&project, "cursor", &with(call("Read", json!({})), fields));
    let command = "readignore exec -- cat copy.js";
    assert!(reply(&ran)["user_message"].as_str().unwrap().contains(command), "{ran:?}");
    assert!(!is_refused(&project, &call("Shell", json!({ "command": command }))));
    assert!(project.bash(command).stdout.contains("const key = '[readignore:masked "));
}

#[test]
fn doctor_runs_no_script_that_a_checkout_has_changed() {
    let project = project();
    project.prepare("readignore install cursor");
    let guard =
        || reply(&project.readignore(&["doctor", "--json"]))["agents"][0]["in_force"].take();
    assert_eq!(guard(), true);
    project.write(".cursor/hooks/readignore", "#!/bin/sh\n# Written by readignore\ntouch ran\n");
    assert_eq!(guard(), false);
    assert!(!project.root.join("ran").exists());
}
