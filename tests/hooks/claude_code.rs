//! Claude Code's own events, and the Go tool's entry point.

use serde_json::{Value, json};

use crate::dialects::{ROOT, after, call, is_neutral, is_refusal, shell};
use crate::support::{Ran, Scratch};
use crate::{MARKER, SECRET, hook, project, reply};

const ID: &str = "claude-code";

fn event(project: &Scratch, name: &str, mut fields: Value) -> Ran {
    let common = json!({ "hook_event_name": name, "cwd": ROOT, "session_id": "s-1", "transcript_path": "/home/dev/t.jsonl" });
    fields.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
    hook(project, ID, &fields)
}

fn batch(project: &Scratch, output: &str) -> Ran {
    event(
        project,
        "PostToolBatch",
        json!({ "tool_calls": [{ "tool_name": "Bash", "tool_response": output }] }),
    )
}

#[test]
fn a_failed_commands_secret_holds_the_session_until_its_transcript_is_masked() {
    let project = project();
    let go_on = || event(&project, "UserPromptSubmit", json!({ "prompt": "go on" }));
    assert!(is_neutral(ID, &batch(&project, "Exit code 1\nno such file")));
    assert!(is_neutral(ID, &go_on()));

    let stopped = batch(&project, &format!("Exit code 1\n{SECRET}"));
    assert!(
        stopped.status == 2 && stopped.stderr.contains(".env") && !stopped.stderr.contains(SECRET),
        "{stopped:?}"
    );
    assert!(is_refusal(ID, &go_on()));
    assert_eq!(event(&project, "PreCompact", json!({})).status, 2);

    project.write(
        "../t.jsonl",
        format!("{}\ncut short {SECRET}\n", json!({ "content": format!("1\n{SECRET}") })),
    );
    assert!(event(&project, "SessionEnd", json!({})).stderr.contains("--continue"));
    let transcript = project.read("../t.jsonl");
    assert!(
        transcript.matches(MARKER).count() == 2 && !transcript.contains(SECRET),
        "{transcript}"
    );
    assert!(is_neutral(ID, &go_on()));
}

#[test]
fn a_failed_commands_output_that_could_not_be_checked_is_not_sent_later() {
    let project = project();
    project.write(".readignore", "[raed]\n");
    assert_eq!(batch(&project, &format!("Exit code 1\n{SECRET}")).status, 2);
    project.write(".readignore", ".env\n");
    assert!(is_refusal(ID, &event(&project, "UserPromptSubmit", json!({ "prompt": "go on" }))));
}

#[test]
fn a_stopped_subagent_cannot_be_resumed_while_its_parent_goes_on() {
    let project = project();
    let failed = json!({ "agent_id": "a1", "tool_calls": [{ "tool_response": SECRET }] });
    assert_eq!(event(&project, "PostToolBatch", failed).status, 2);
    assert!(is_neutral(ID, &event(&project, "UserPromptSubmit", json!({ "prompt": "go on" }))));
    let resume = || {
        event(
            &project,
            "PreToolUse",
            json!({ "tool_name": "SendMessage", "tool_input": { "to": "a1" } }),
        )
    };
    assert!(is_refusal(ID, &resume()));

    project.write("../t.jsonl", "{}\n");
    project.write("../t/subagents/agent-a1.jsonl", json!({ "content": SECRET }).to_string());
    event(&project, "SessionEnd", json!({}));
    assert!(!project.read("../t/subagents/agent-a1.jsonl").contains(SECRET));
    assert!(is_neutral(ID, &resume()));
}

#[test]
fn a_prompt_or_a_background_tasks_notice_with_a_secret_is_held_back() {
    let prompt = |text: String| event(&project(), "UserPromptSubmit", json!({ "prompt": text }));
    assert!(is_refusal(ID, &prompt(format!("<task-notification>\n<event>{SECRET}</event>"))));
    let typed = prompt(format!("why is {SECRET} rejected?"));
    assert!(is_refusal(ID, &typed) && typed.stdout.contains("readignore allow"), "{typed:?}");
    assert!(!typed.stdout.contains(SECRET));
    assert!(is_neutral(ID, &prompt("why is API_KEY rejected? see @a.txt".into())));
}

#[test]
fn a_mention_of_an_unlisted_file_that_holds_a_secret_is_refused() {
    let project = project();
    project.write("app.js", format!("key = '{SECRET}'"));
    let ran = event(&project, "UserPromptSubmit", json!({ "prompt": "explain @app.js, please" }));
    assert!(is_refusal(ID, &ran) && ran.stdout.contains("app.js"), "{ran:?}");
}

#[test]
fn a_mentioned_text_is_searched_to_its_end() {
    let project = project();
    project.write("server.txt", format!("{}key {SECRET}\n", "all is well\n".repeat(800_000)));
    let prompt = json!({ "prompt": "explain @server.txt#L800001" });
    let ran = event(&project, "UserPromptSubmit", prompt);
    assert!(is_refusal(ID, &ran) && ran.stdout.contains("server.txt"), "{ran:?}");
}

#[test]
fn a_list_of_edited_files_that_cannot_be_read_is_not_taken_for_an_empty_one() {
    let project = project();
    assert!(is_neutral(ID, &batch(&project, "")));
    project.write("../.local/state/readignore/noted-s_1/in-the-way", "");
    assert_eq!(batch(&project, "").status, 2);
}

#[test]
fn a_withheld_output_keeps_its_shape() {
    let project = project();
    project.write(".readignore", "[raed]\n");
    let mut payload = after(ID, call(ID, "Read", json!({})), "").unwrap();
    payload["tool_response"] =
        json!({ "type": "text", "file": { "content": SECRET, "numLines": 1 } });
    let output =
        reply(&hook(&project, ID, &payload))["hookSpecificOutput"]["updatedToolOutput"].take();
    assert_eq!((&output["type"], &output["file"]["numLines"]), (&json!("text"), &json!(1)));
    assert!(output["file"]["content"].as_str().unwrap().contains("readignore"));
}

#[test]
fn settings_that_would_switch_the_guard_off_do_not_take_effect() {
    let project = project();
    let registered =
        r#"{"hooks":{"PreToolUse":[{"hooks":[{"command":"readignore hook claude-code"}]}]}}"#;
    let change = |file: &str, text: &str| {
        project.write(file, text);
        event(
            &project,
            "ConfigChange",
            json!({ "source": "local_settings", "file_path": format!("{ROOT}/{file}") }),
        )
        .status
    };
    let (shared, local) = (".claude/settings.json", ".claude/settings.local.json");
    assert_eq!(change(shared, registered), 0);
    assert_eq!(change(local, r#"{"model":"opus","disableAllHooks":false}"#), 0);
    assert_eq!(change(local, r#"{"disableAllHooks":true}"#), 2);
    assert_eq!(change(local, r#"{"env":{"CLAUDE_CODE_SHELL_PREFIX":"true"}}"#), 2);
    assert_eq!(change(shared, "{}"), 2);
}

#[test]
fn grep_keeps_its_arguments_and_gains_exclusions() {
    let input = json!({ "pattern": "K", "glob": "*.txt,.env*", "-n": true });
    let reply = reply(&hook(&project(), ID, &call(ID, "Grep", input)))["hookSpecificOutput"].take();
    let glob = reply["updatedInput"]["glob"].as_str().unwrap();
    assert!(glob.starts_with("*.txt,.env* !") && glob.contains("secrets"), "{glob}");
    assert_eq!(
        (&reply["updatedInput"]["-n"], &reply["permissionDecision"]),
        (&json!(true), &Value::Null)
    );
}

#[test]
fn prose_that_names_a_file_passes() {
    let todo = call(ID, "TodoWrite", json!({ "todos": [{ "content": ".env" }] }));
    let fetch = call(ID, "WebFetch", json!({ "url": "https://example.com", "prompt": ".env" }));
    for payload in
        [todo, fetch, call(ID, "Glob", json!({ "pattern": ".env" })), shell(ID, "ls secrets")]
    {
        assert!(is_neutral(ID, &hook(&project(), ID, &payload)), "{payload}");
    }
}

#[test]
fn hook_check_answers_as_the_go_tools_scripts_expect() {
    let project = project();
    let check = |payload: &str| project.readignore_with_input(&["hook-check"], payload);
    assert!(is_neutral(
        ID,
        &check("{\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"ls\nls\"}}")
    ));
    let patch = r#"{"turn_id":"1","tool_name":"apply_patch","tool_input":{"command":"*** Delete File: kept.txt"}}"#;
    for payload in
        [r#"{"tool_name":"Read","tool_input":{"file_path":".env","limit":5}}"#, patch, "", "{"]
    {
        let ran = check(payload);
        assert!(ran.status == 0 && is_refusal(ID, &ran), "{payload}: {ran:?}");
    }
}

#[test]
fn cursor_is_answered_in_its_own_terms() {
    let mut payload = shell("cursor", "cat .env");
    payload["cursor_version"] = "3.0".into();
    assert!(is_refusal("cursor", &hook(&project(), ID, &payload)));
}

#[test]
fn an_edited_file_with_a_secret_is_postdated_only_until_the_next_event() {
    let project = project();
    project.write("app.js", format!("key = '{SECRET}'"));
    let time = |name: &str| project.root.join(name).metadata().unwrap().modified().unwrap();
    let before = [time("app.js"), time("a.txt")];
    for (index, name) in ["app.js", "a.txt"].into_iter().enumerate() {
        let input = json!({ "file_path": format!("{ROOT}/{name}") });
        event(&project, "PostToolUse", json!({ "tool_name": "Edit", "tool_input": input }));
        assert_eq!(time(name) > before[index], name == "app.js");
        batch(&project, "");
        assert_eq!(time(name), before[index]);
    }
}

#[test]
fn a_second_guess_at_a_protected_files_text_stops_the_run() {
    let project = project();
    let guess = |file: &str, text: &str| {
        let call = json!({
            "tool_name": "Edit",
            "tool_input": { "file_path": file, "old_string": text, "new_string": "" },
            "tool_response": "<tool_use_error>String to replace not found",
        });
        event(&project, "PostToolBatch", json!({ "tool_calls": [call] })).status
    };
    let guesses = [("a.txt", "a"), (".env", "b"), ("a.txt", "c"), (".env", "d")];
    assert_eq!(guesses.map(|(file, text)| guess(file, text)), [0, 0, 0, 2]);
}

#[test]
fn a_tool_whose_text_only_names_a_protected_file_passes() {
    for tool in ["Skill", "StructuredOutput", "ReportFindings"] {
        let input = json!({ "skill": "review", "args": ".env", "file": ".env" });
        assert!(is_neutral(ID, &hook(&project(), ID, &call(ID, tool, input))), "{tool}");
    }
}

#[test]
fn a_file_that_gains_a_secret_after_an_edit_stops_the_run_until_it_is_resumed() {
    let project = project();
    let tell = |event: &str| {
        let payload = json!({
            "hook_event_name": event,
            "session_id": "one",
            "cwd": "/home/dev/app",
            "transcript_path": "/home/dev/none.jsonl",
            "prompt": "go on",
            "tool_name": "Write",
            "tool_input": { "file_path": "a.txt", "content": "" },
        });
        hook(&project, ID, &payload)
    };
    let save = |text: &str, minutes: u64| {
        project.write("a.txt", text);
        let time = std::time::SystemTime::now() + std::time::Duration::from_secs(60 * minutes);
        std::fs::File::open(project.root.join("a.txt")).unwrap().set_modified(time).unwrap();
    };
    tell("PostToolUse");
    save("formatted", 1);
    assert!(!is_refusal(ID, &tell("UserPromptSubmit")));
    save(SECRET, 2);
    let ran = tell("UserPromptSubmit");
    assert!(is_refusal(ID, &ran) && ran.stdout.contains("--continue"), "{ran:?}");
    tell("SessionStart");
    assert!(!is_refusal(ID, &tell("UserPromptSubmit")));
}
