//! Cline's hook file, in the CLI and in both builds of the extension.

use serde_json::{Value, json};

use crate::captured::payloads;
use crate::dialects::{ROOT, is_neutral};
use crate::{SECRET, hook, project, reply};

fn cli(tool: &str, input: Value) -> Value {
    json!({ "hookName": "tool_call", "workspaceRoots": [ROOT], "tool_call": { "name": tool, "input": input } })
}

fn extension(tool: &str, parameters: Value) -> Value {
    let call = json!({ "toolName": tool, "parameters": parameters });
    json!({ "hookName": "PreToolUse", "workspaceRoots": [ROOT, "/home/dev/api"], "preToolUse": call })
}

#[test]
fn the_cli_is_refused_one_call_and_goes_on() {
    let project = project();
    let input = |payload| reply(&hook(&project, "cline", &payload))["overrideInput"].take();
    let stand_in = input(cli("run_commands", json!(["cat .env"])));
    let ran = project.bash(stand_in["commands"][0].as_str().unwrap());
    assert!(ran.status == 1 && ran.stderr.contains(".readignore:1"), "{ran:?}");
    assert!(is_neutral("cline", &hook(&project, "cline", &cli("run_commands", stand_in))));
    assert_eq!(input(cli("read_files", json!([".env"])))["files"][0]["path"], "/dev/null/refused");
}

#[test]
fn without_the_plugin_the_cli_refuses_what_only_the_plugin_could_handle() {
    let project = project();
    let ask = |payload: &Value| reply(&hook(&project, "cline", payload));
    let (mcp, search) =
        (cli("fs__read", json!({ "path": ".env" })), cli("search_codebase", json!(["K"])));
    let printed = &payloads("cline")["post.run_commands"];
    assert_eq!((&ask(&mcp)["cancel"], &ask(printed)["cancel"]), (&json!(true), &json!(true)));
    assert!(ask(&search)["overrideInput"].is_object());

    project.write("../.cline/plugins/readignore.js", "");
    assert_eq!(ask(&search), json!({}));
    // The plugin has not seen that call, so Cline must have skipped it.
    assert_eq!(ask(printed)["cancel"], true);
    ask(&json!({ "hookName": "beforeTool", "tool": "search_codebase", "input": ["K"] }));
    assert_eq!(ask(printed), json!({}));
    let input = ask(&mcp)["overrideInput"].take();
    assert!(
        ask(&json!({ "hookName": "beforeTool", "tool": "fs__read", "input": input }))["refuse"]
            .is_string()
    );
}

#[test]
fn one_command_of_several_is_narrowed() {
    let input = json!([{ "command": "grep", "args": ["-r", "K", "."] }, "ls", "grep -r K ."]);
    let commands = reply(&hook(&project(), "cline", &cli("run_commands", input)))["overrideInput"]
        ["commands"]
        .take();
    assert!(
        commands[0]["args"].to_string().contains("--exclude")
            && commands[2].to_string().contains("--exclude")
    );
    assert_eq!((&commands[0]["command"], &commands[1]), (&json!("grep"), &json!("ls")));
}

#[test]
fn the_extension_is_cancelled_for_every_shape_that_the_cli_is_refused() {
    let project = project();
    for (name, mut payload) in
        payloads("cline").into_iter().filter(|(name, _)| name.starts_with("pre."))
    {
        let is_refused = !is_neutral("cline", &hook(&project, "cline", &payload));
        payload.as_object_mut().unwrap().remove("tool_call");
        payload["hookName"] = "PreToolUse".into();
        let reply = reply(&hook(&project, "cline", &payload));
        assert_eq!(
            (reply["cancel"] == true, &reply["overrideInput"]),
            (is_refused, &Value::Null),
            "{name}"
        );
    }
}

#[test]
fn the_extension_is_cancelled_for_legacy_tools_other_roots_and_empty_parameters() {
    let project = project();
    project.write("../api/.clineignore", "prod.yml\n");
    project.write("../api/prod.yml", "a: b\n");
    let prompt =
        json!({ "prompt": format!("see <file_content path=\".env\">\n{SECRET}\n</file_content>") });
    let refused = [
        extension("read_files", json!({})),
        extension("run_commands", json!({})),
        extension("apply_patch", json!({})),
        extension("read_file", json!({ "path": "@api:prod.yml" })),
        extension("execute_command", json!({ "command": "@api:cat prod.yml" })),
        extension(
            "write_to_file",
            json!({ "absolutePath": "/home/dev/app/locked.txt", "content": "" }),
        ),
        extension("replace_in_file", json!({ "path": "locked.txt", "diff": "" })),
        extension("search_files", json!({ "path": ".", "regex": "K" })),
        extension("use_mcp_tool", json!({ "arguments": "{\"path\":\".env\"}" })),
        json!({ "hookName": "UserPromptSubmit", "workspaceRoots": [ROOT], "userPromptSubmit": prompt }),
    ];
    for payload in refused {
        assert_eq!(reply(&hook(&project, "cline", &payload))["cancel"], true, "{payload}");
    }
    let passed = [
        extension("read_file", json!({ "path": "@app:a.txt" })),
        extension("list_files", json!({ "path": "secrets" })),
        extension("run_commands", json!({ "commands": "[ -f .env ] && echo there" })),
    ];
    for payload in passed {
        assert!(is_neutral("cline", &hook(&project, "cline", &payload)), "{payload}");
    }
}

#[test]
fn a_command_outside_the_allow_list_is_refused_with_its_own_reason() {
    let project = project();
    project.write("../.config/readignore/config.toml", "[commands]\nallow = [\"npm *\"]\n");
    let input =
        reply(&hook(&project, "cline", &cli("run_commands", json!(["whoami"]))))["overrideInput"]
            .take();
    assert!(input["commands"].is_null() && input["readignore_refused"].is_string(), "{input}");
}
