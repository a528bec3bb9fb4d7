//! The Copilot agent in VS Code, through each hook that it may run.

use serde_json::{Value, json};

use crate::support::{Scratch, run};
use crate::{SECRET, before, hook, is_silent, project, reply, settings, with};

fn call(tool: &str, input: Value) -> Value {
    let fields = json!({ "timestamp": "2026-01-01T00:00:00Z", "tool_use_id": "a", "cwd": "ROOT" });
    with(before(tool, input), fields)
}

fn is_refused(project: &Scratch, tool: &str, input: Value) -> bool {
    let payload = call(tool, input);
    let [own, copilots, claudes] = ["vscode", "copilot", "claude-code"].map(|id| {
        let ran = hook(project, id, &payload);
        let is_denied = reply(&ran)["hookSpecificOutput"]["permissionDecision"] == "deny";
        assert!(is_denied || is_silent(&ran), "{payload}: {ran:?}");
        is_denied
    });
    assert_eq!([copilots, claudes], [own; 2], "{payload}");
    own
}

#[test]
fn file_tools_are_judged() {
    let project = project();
    let edit = |path| json!({ "filePath": path, "oldString": "a", "newString": "b" });
    let task = |file| json!({ "task": { "command": "cat", "args": [file] } });
    for (tool, input, is_protected) in [
        ("read_file", json!({ "filePath": "ROOT/api/main.ts" }), false),
        ("read_file", json!({ "filePath": "ROOT/.env" }), true),
        ("read_file", json!({ "filePath": "ROOT/copy.js" }), true),
        ("replace_string_in_file", edit("ROOT/api/main.ts"), false),
        ("replace_string_in_file", edit("ROOT/locked.txt"), true),
        (
            "multi_replace_string_in_file",
            json!({ "replacements": [edit("ROOT/locked.txt")] }),
            true,
        ),
        ("insert_edit_into_file", json!({ "filePath": "ROOT/locked.txt", "code": "b" }), true),
        ("apply_patch", json!({ "input": "*** Update File: ROOT/locked.txt\n@@\n-a\n+b" }), true),
        ("create_and_run_task", task("locked.txt"), false),
        ("create_and_run_task", task(".env"), true),
        ("fetch_webpage", json!({ "urls": ["file://ROOT/.env"], "query": "a" }), true),
    ] {
        assert_eq!(is_refused(&project, tool, input.clone()), is_protected, "{tool} {input}");
    }
}

#[test]
fn a_search_is_refused_only_if_it_would_show_a_protected_file() {
    let project = project();
    for (input, shows) in [
        (json!({ "query": ".env" }), false),
        (json!({ "query": "API_KEY" }), false),
        (json!({ "query": "password", "includePattern": "**/*.ts" }), false),
        (json!({ "query": "password" }), true),
        (json!({ "query": "password", "includePattern": "api/" }), true),
        (json!({ "query": "password", "includePattern": "ROOT/api" }), true),
        (json!({ "query": "API_KEY", "includePattern": "**/.env" }), true),
        (json!({ "query": "API_KEY", "includeIgnoredFiles": true }), true),
    ] {
        assert_eq!(is_refused(&project, "grep_search", input.clone()), shows, "{input}");
    }
}

#[test]
fn tools_that_show_untracked_files_pass_once_git_ignores_the_secrets() {
    let project = project();
    let tools = ["get_changed_files", "semantic_search"];
    assert_eq!(tools.map(|tool| is_refused(&project, tool, json!({}))), [true; 2]);
    project.prepare("echo prod.yml >> .gitignore");
    assert_eq!(tools.map(|tool| is_refused(&project, tool, json!({}))), [false; 2]);
    project.prepare("git add -f .env");
    assert!(is_refused(&project, tools[0], json!({})));
}

#[test]
fn the_terminal_keeps_its_folder_and_a_printed_secret_is_reported() {
    let project = project();
    let fields = json!({ "hook_event_name": "PostToolUse", "tool_response": SECRET });
    let ended = with(call("run_in_terminal", json!({ "command": "cd api; ./run" })), fields);
    let ran = hook(&project, "copilot", &ended);
    assert!(reply(&ran)["decision"] == "block" && !ran.stdout.contains(SECRET), "{ran:?}");
    assert!(is_refused(&project, "run_in_terminal", json!({ "command": "cat prod.yml" })));
}

#[test]
fn a_prompt_that_attaches_a_protected_file_is_refused() {
    let payload = json!({ "hook_event_name": "UserPromptSubmit", "prompt": "see #file:.env:1-2" });
    assert_eq!(reply(&hook(&project(), "vscode", &payload))["decision"], "block");
}

#[test]
fn the_users_hook_is_a_line_that_refuses_without_the_binary() {
    let project = project();
    project.prepare("cp \"$(command -v readignore)\" .. && ../readignore install vscode --global");
    let handler =
        &settings(&project, "../.copilot/hooks/readignore.json")["hooks"]["preToolUse"][0];
    assert!(handler["exec"].is_null(), "{handler}");
    let line = handler["bash"].as_str().unwrap().replace("/readignore", "/gone");
    assert_eq!(run(project.command("sh").args(["-c", &line]), "{}").status, 2);
}

#[test]
fn the_file_that_it_shares_with_copilot_cli_goes_in_either_order() {
    for order in [["vscode", "copilot"], ["copilot", "vscode"]] {
        let project = project();
        project.prepare("readignore install copilot && readignore install vscode");
        project.prepare(&order.map(|id| format!("readignore uninstall {id}")).join(" && "));
        assert!(!project.root.join(".github").exists(), "{order:?}");
    }
}
