//! Devin Desktop's default agent, beside Cascade.

use serde_json::json;

use crate::support::run;
use crate::{before, hook, is_silent, project, reply, settings, with};

#[test]
fn its_tools_are_judged_by_its_own_hook_and_by_claude_codes() {
    let project = project();
    for (tool, input, is_protected) in [
        ("exec", json!({ "command": "cat locked.txt" }), false),
        ("exec", json!({ "command": "cat .env" }), true),
        ("exec", json!({ "command": "cat prod.yml", "workdir": "api" }), true),
        ("write_to_process", json!({ "text_input": "y\n" }), false),
        ("write_to_process", json!({ "text_input": "cat .env\n" }), true),
        ("read", json!({ "file_path": "ROOT/locked.txt" }), false),
        ("read", json!({ "file_path": "ROOT/.env" }), true),
        ("edit", json!({ "file_path": "locked.txt", "old_string": "a", "new_string": "b" }), true),
        ("grep", json!({ "pattern": "handleLogin" }), false),
        ("grep", json!({ "pattern": "password" }), true),
    ] {
        let payload = with(before(tool, input), json!({ "prompt_id": "a" }));
        for agent in ["windsurf", "claude-code"] {
            let ran = hook(&project, agent, &payload);
            let is_blocked = ran.status == 2 && reply(&ran)["decision"] == "block";
            assert!(if is_protected { is_blocked } else { is_silent(&ran) }, "{payload}: {ran:?}");
        }
    }
}

#[test]
fn both_agents_get_their_files_at_each_scope() {
    let project = project();
    project.prepare("readignore install windsurf && readignore install windsurf --global");
    let user = settings(&project, "../.config/devin/config.json");
    for events in [&settings(&project, ".devin/hooks.v1.json"), &user["hooks"]] {
        let line = events["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
        let mut command = project.command("sh");
        command.args(["-c", line]).current_dir("/").env("DEVIN_PROJECT_DIR", &project.root);
        let payload = before("exec", json!({ "command": "cat api/prod.yml" }));
        assert_eq!(run(&mut command, payload.to_string()).status, 2);
    }
    for file in [".windsurf/hooks.json", "../.codeium/windsurf/hooks.json"] {
        assert!(settings(&project, file)["hooks"]["pre_read_code"].is_array());
    }
}

#[test]
fn doctor_gives_no_tick_while_only_cascade_is_guarded() {
    let project = project();
    project.prepare("readignore install windsurf");
    let in_force = || reply(&project.readignore(&["doctor", "--json"]))["in_force"].take();
    assert_eq!(in_force(), true);
    project.prepare("rm .devin/hooks.v1.json");
    assert_eq!(in_force(), false);
}
