//! What holds on every agent.

use serde_json::{Value, json};

use crate::dialects::{AGENTS, after, call, is_neutral, is_refusal, shell, write};
use crate::support::{BINARY, Ran, Scratch, run};
use crate::{MARKER, SECRET, hook, localised, project, reply};

#[test]
fn ordinary_work_gets_a_neutral_reply() {
    let project = project();
    for agent in AGENTS {
        let printed = after(agent, shell(agent, "./run"), "listening on localhost:3000");
        for payload in [shell(agent, "cat a.txt .env.example"), write(agent, "new.txt", ".env")]
            .into_iter()
            .chain(printed)
        {
            let ran = hook(&project, agent, &payload);
            assert!(is_neutral(agent, &ran), "{agent} {payload}: {ran:?}");
        }
    }
}

#[test]
fn a_protected_file_is_refused_with_its_rule() {
    let project = project();
    for agent in AGENTS {
        for payload in [
            shell(agent, "cd sub && cat ../.env"),
            shell(agent, "rm kept.txt"),
            write(agent, "locked.txt", "b"),
        ] {
            let ran = hook(&project, agent, &payload);
            assert!(is_refusal(agent, &ran), "{agent} {payload}: {ran:?}");
            assert!(format!("{ran:?}").contains(".readignore:"), "{agent}: {ran:?}");
        }
    }
}

#[test]
fn an_mcp_tool_is_judged_by_its_arguments() {
    let project = project();
    for agent in AGENTS {
        let arguments = json!({ "files": [{ "uri": "file:///home/dev/app/.env" }] });
        let payload = match agent {
            "windsurf" => {
                call(agent, "pre_mcp_tool_use", json!({ "mcp_tool_arguments": arguments }))
            }
            _ => call(agent, "mcp__fs__fetch", arguments),
        };
        assert!(is_refusal(agent, &hook(&project, agent, &payload)), "{agent}");
    }
}

#[test]
fn a_sweep_is_narrowed_or_refused_with_the_narrowed_command() {
    let project = project();
    for agent in AGENTS {
        let ran = hook(&project, agent, &shell(agent, "grep -r K= ."));
        assert!(format!("{ran:?}").contains("--exclude"), "{agent}: {ran:?}");
        assert_eq!(
            is_refusal(agent, &ran),
            matches!(agent, "windsurf" | "qwen"),
            "{agent}: {ran:?}"
        );
        // Where a rewrite needs an `allow`, that word approves nothing.
        assert_eq!(ran.stdout.contains("\"allow\""), agent == "codex", "{agent}: {ran:?}");
    }
}

#[test]
fn no_agent_can_remove_the_hooks_of_any() {
    let project = project();
    for file in [
        ".opencode/plugins/readignore.js",
        ".pi/extensions/readignore.ts",
        ".clinerules/hooks/PreToolUse",
    ] {
        project.write(file, "// Written by readignore\n");
        assert!(
            is_refusal("codex", &hook(&project, "codex", &shell("codex", format!("rm {file}")))),
            "{file}"
        );
    }
    let switches = [
        (".claude/settings.local.json", r#"{"disableAllHooks":true}"#),
        (".codex/config.toml", "features.hooks = false"),
        (".gemini/settings.json", r#"{"hooksConfig":{"enabled":false}}"#),
        (".github/copilot/settings.json", r#"{"disableAllHooks":true}"#),
        (".qwen/settings.json", r#"{"disableAllHooks":true}"#),
        (".factory/hooks.json", r#"{"PreToolUse":[]}"#),
        (".vibe/hooks.toml", "[[hooks]]\nname = 'readignore-user-pre_tool'"),
        (".pi/settings.json", r#"{"extensions":["!readignore.ts"]}"#),
    ];
    for (file, text) in switches {
        assert!(is_refusal("pi", &hook(&project, "pi", &write("pi", file, text))), "{file}");
    }
    assert!(is_neutral(
        "pi",
        &hook(&project, "pi", &write("pi", ".gemini/settings.json", r#"{"theme":"dark"}"#))
    ));
}

#[test]
fn a_printed_secret_is_masked() {
    let project = project();
    for agent in AGENTS {
        let Some(payload) = after(agent, shell(agent, "./run"), &format!("key {SECRET} rejected"))
        else {
            continue;
        };
        let ran = hook(&project, agent, &payload);
        assert!(ran.stdout.contains(MARKER) && ran.stdout.contains("rejected"), "{agent}: {ran:?}");
        assert!(ran.status == 0 && !ran.stdout.contains(SECRET), "{agent}: {ran:?}");
    }
}

#[test]
fn a_malformed_payload_is_refused() {
    let project = project();
    let deep = format!("{{\"a\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    let unknown_event = r#"{"hook_event_name":"New","hookName":"New","agent_action_name":"new","tool_info":{},"event":{"type":"new"}}"#;
    for agent in AGENTS {
        let mistyped =
            [json!(null), json!(7)].map(|command| localised(&project, &shell(agent, command)));
        let broken: [&[u8]; 8] = [
            b"",
            b"{",
            b"[]",
            b"{}",
            b"null",
            b"{\"a\":\"\xff\"}",
            deep.as_bytes(),
            unknown_event.as_bytes(),
        ];
        for input in broken.into_iter().chain(mistyped.iter().map(String::as_bytes)) {
            let ran = project.readignore_with_input(&["hook", agent], input);
            assert!(
                is_refusal(agent, &ran),
                "{agent} {:.80}: {ran:?}",
                String::from_utf8_lossy(input)
            );
        }
    }
}

#[test]
fn a_broken_policy_refuses_calls_and_withholds_output() {
    let project = project();
    project.write(".readignore", ".env\n[raed]\n");
    for agent in AGENTS {
        let ran = hook(&project, agent, &shell(agent, "cat a.txt"));
        assert!(
            is_refusal(agent, &ran) && format!("{ran:?}").contains(".readignore:2"),
            "{agent}: {ran:?}"
        );
        let Some(payload) = after(agent, shell(agent, "./run"), SECRET) else { continue };
        let ran = hook(&project, agent, &payload);
        assert!(
            ran.stdout.contains(".readignore:2") && !ran.stdout.contains(SECRET),
            "{agent}: {ran:?}"
        );
    }
}

#[test]
fn a_call_that_hangs_is_refused_in_time() {
    let project = project();
    // Standard input stays open and silent.
    let ran = project.bash("mkfifo silent && readignore hook gemini <>silent");
    assert!(is_refusal("gemini", &ran) && ran.stdout.contains("deadline"), "{ran:?}");
}

#[test]
fn a_large_payload_and_one_cut_in_an_emoji_are_judged() {
    let project = project();
    let large =
        localised(&project, &write("claude-code", "new.txt", &"line \"é\"\n".repeat(1 << 20)));
    let cut =
        localised(&project, &write("claude-code", "new.txt", "CUT")).replace("CUT", r"\ud83d");
    for payload in [large, format!("\u{feff}{cut}")] {
        assert!(is_neutral(
            "claude-code",
            &project.readignore_with_input(&["hook", "claude-code"], payload)
        ));
    }
}

#[test]
fn only_trusted_configuration_approves() {
    let project = project();
    project.write(
        "../.config/readignore/config.toml",
        "[commands]\nexact = [\"npm test\"]\napprove_exact = true\n",
    );
    let approvals = [
        (
            "claude-code",
            json!({ "hookSpecificOutput": { "hookEventName": "PreToolUse", "permissionDecision": "allow" } }),
        ),
        ("copilot", json!({ "permissionDecision": "allow" })),
    ];
    for (agent, approval) in approvals {
        assert_eq!(reply(&hook(&project, agent, &shell(agent, "npm test"))), approval);
        assert!(is_refusal(agent, &hook(&project, agent, &shell(agent, "npm test; id"))));
    }
}

#[test]
fn codex_gets_exactly_the_keys_that_it_knows() {
    let reply = reply(&hook(&project(), "codex", &shell("codex", "cat .env")));
    let keys = |object: &serde_json::Value| {
        object.as_object().unwrap().keys().cloned().collect::<Vec<_>>()
    };
    assert_eq!(keys(&reply), ["hookSpecificOutput"]);
    assert_eq!(
        keys(&reply["hookSpecificOutput"]),
        ["hookEventName", "permissionDecision", "permissionDecisionReason"]
    );
}

#[test]
fn codex_is_masked_when_a_command_runs_outside_the_project() {
    let mut payload = after("codex", shell("codex", "app/run"), SECRET).unwrap();
    payload["cwd"] = "/usr".into();
    assert!(hook(&project(), "codex", &payload).stdout.contains(MARKER));
}

#[test]
fn the_log_has_each_decision_but_no_command_or_value() {
    let project = project();
    hook(&project, "pi", &shell("pi", "cat a.txt"));
    hook(&project, "pi", &shell("pi", "cat .env # private words"));
    hook(&project, "pi", &shell("pi", "grep -r private ."));
    hook(&project, "pi", &after("pi", shell("pi", "./run"), SECRET).unwrap());
    let log = project.read("../.local/state/readignore/audit.jsonl");
    let mut decisions: Vec<_> = log
        .lines()
        .map(|line| line.parse::<serde_json::Value>().unwrap()["decision"].take())
        .collect();
    decisions.dedup();
    assert_eq!(decisions, ["refused", "narrowed", "masked"]);
    assert!(!log.contains("private") && !log.contains(SECRET), "{log}");
}

#[test]
fn an_unknown_agent_is_refused() {
    let ran = project().readignore(&["hook", "claude"]);
    assert!(ran.status == 2 && ran.stderr.contains("claude-code"), "{ran:?}");
}

/// Asks as a project's hook, which has the program's name, or as the user's, which has its path.
fn ask_at(is_project: bool, project: &Scratch, agent: &str, payload: &Value) -> Ran {
    let mut command = project.command(if is_project { "readignore" } else { BINARY });
    run(command.args(["hook", agent]), localised(project, payload))
}

#[test]
fn with_hooks_at_two_scopes_a_masked_output_is_given_once() {
    for agent in ["codex", "gemini"] {
        let project = project();
        let mut payload = after(agent, shell(agent, "./run"), SECRET).unwrap();
        payload["tool_use_id"] = "call_1".into();
        let has_text = |is_project| {
            let reply = reply(&ask_at(is_project, &project, agent, &payload));
            assert!(reply["decision"].is_string());
            reply["reason"].as_str().unwrap().contains(MARKER)
        };
        assert_eq!([true, true, false, false].map(has_text), [true, true, false, true]);
        assert_eq!(project.read("../.local/state/readignore/audit.jsonl").lines().count(), 3);
    }
}

#[test]
fn with_hooks_at_two_scopes_only_the_other_hooks_pass_of_that_very_output_is_taken_over() {
    let printed = |text: &str| after("codex", shell("codex", "./run"), text).unwrap();
    // The policy breaks after the first hook, so a later one passes only if it does not look.
    let passes_after_first = |later: &[(bool, &str)]| {
        let project = project();
        assert!(is_neutral("codex", &ask_at(false, &project, "codex", &printed("ok"))));
        project.write(".readignore", "[raed]\n");
        let passes = |&(is_project, text): &(bool, &str)| {
            is_neutral("codex", &ask_at(is_project, &project, "codex", &printed(text)))
        };
        later.iter().map(passes).collect::<Vec<_>>()
    };
    // The record lapses soon, which on a busy machine may be too soon.
    assert!((0..10).any(|_| passes_after_first(&[(true, "ok"), (true, "ok")]) == [true, false]));
    assert_eq!(passes_after_first(&[(false, "ok")]), [false]);
    assert_eq!(passes_after_first(&[(true, "other")]), [false]);
}

#[test]
fn with_hooks_at_two_scopes_codex_gets_each_refusal_once_even_if_ids_repeat() {
    let (project, mut payload) = (project(), shell("codex", "cat .env"));
    payload["tool_use_id"] = "call_1".into();
    let refuses =
        |is_project| is_refusal("codex", &ask_at(is_project, &project, "codex", &payload));
    assert_eq!([true, false, false, true].map(refuses), [true, false, true, false]);
    assert_eq!([true, true].map(refuses), [true, true]);
}
