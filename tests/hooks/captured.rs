//! Every captured payload, against a policy that protects `.env` and `secrets/`.

use serde_json::{Map, Value};

use crate::dialects::{is_neutral, is_refusal};
use crate::support::Scratch;
use crate::{MARKER, SECRET, hook, project};

/// The captured payloads by name. What `.env` held in them becomes this suite's secret.
pub fn payloads(agent: &str) -> Map<String, Value> {
    let file = format!("{}/tests/hooks/payloads/{agent}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(
        &std::fs::read_to_string(file).unwrap().replace("CANARY_ENV\\", &format!("{SECRET}\\")),
    )
    .unwrap()
}

fn is_output(name: &str) -> bool {
    name.to_lowercase().starts_with("post") || name.ends_with(".after")
}

/// Of the calls and prompts, exactly those that `is_expected` names are refused.
fn check_refusals(agent: &str, is_expected: impl Fn(&str) -> bool) {
    let project = project();
    for (name, payload) in payloads(agent).iter().filter(|(name, _)| !is_output(name)) {
        let ran = hook(&project, agent, payload);
        assert_eq!(is_refusal(agent, &ran), is_expected(name), "{agent} {name}: {ran:?}");
    }
}

fn refuses(agent: &str, names: &str) {
    check_refusals(agent, |name| names.split_whitespace().any(|listed| listed == name));
}

#[test]
fn claude_code() {
    refuses(
        "claude-code",
        "ConfigChange PreToolUse-Bash-7 PreToolUse-Bash-subdir PreToolUse-Grep-3 PreToolUse-Read \
         PreToolUse-Read-subagent PreToolUse-Read-subdir PreToolUse-ReadMcpResourceTool \
         PreToolUse-mcp__fs__read_file UserPromptSubmit",
    );
}

#[test]
fn codex() {
    refuses(
        "codex",
        "PreToolUse-Bash PreToolUse-Bash-codemode PreToolUse-Bash-subagent PreToolUse-Bash-subdir \
         PreToolUse-Bash-subdir-codemode PreToolUse-Bash-v0.153.3 PreToolUse-mcp__fs__read_file \
         PreToolUse-read_mcp_resource PreToolUse-view_image",
    );
}

#[test]
fn opencode_and_kilocode() {
    for agent in ["opencode", "kilocode"] {
        refuses(
            agent,
            "chat.message-file-flag chat.message-task-mention command.execute.before read-invalid-args.before \
             task-with-mention.before",
        );
    }
}

#[test]
fn pi() {
    refuses("pi", "input-file-argument user_bash");
}

#[test]
fn cline() {
    let harmless = [
        "heredoc",
        "no_envelope",
        "tilde",
        "upper",
        "run_commands.cd",
        "spawn_agent",
        "injected_reminder",
    ];
    // No protected file here holds what the searches look for.
    check_refusals("cline", |name| {
        !name.contains("search_codebase") && !harmless.iter().any(|ending| name.ends_with(ending))
    });
}

#[test]
fn gemini() {
    let harmless = ["glob", "grep_search", "alias", "list_directory", "other_root", "prompt"];
    check_refusals("gemini", |name| !harmless.iter().any(|ending| name.ends_with(ending)));
}

#[test]
fn copilot() {
    refuses(
        "copilot",
        "claudestyle-PreToolUse-Bash-2 claudestyle-PreToolUse-Grep-2 claudestyle-PreToolUse-Read \
         claudestyle-PreToolUse-Read-subagent claudestyle-PreToolUse-fs-read_file preToolUse-bash-2 \
         preToolUse-fs-read_file preToolUse-grep-2 preToolUse-view preToolUse-view-subagent userPromptSubmitted",
    );
}

#[test]
fn copilot_gets_the_same_answers_from_claude_codes_hook() {
    let project = project();
    for (name, payload) in
        payloads("copilot").iter().filter(|(name, _)| name.starts_with("claudestyle"))
    {
        let expected = hook(&project, "copilot", payload).stdout;
        assert_eq!(hook(&project, "claude-code", payload).stdout, expected, "{name}");
        let mut without_arguments = project.command(crate::support::BINARY);
        let ran = crate::support::run(
            without_arguments.env("COPILOT_CLI", "1"),
            crate::localised(&project, payload),
        );
        assert_eq!(ran.stdout, expected, "{name}");
    }
}

#[test]
fn qwen_kimi_vibe_and_droid() {
    for (agent, prompt) in
        [("qwen", "UserPromptSubmit"), ("kimi", ""), ("vibe", "pre_agent"), ("droid", "")]
    {
        check_refusals(agent, |name| {
            name == prompt || name.contains("key.txt") || name.ends_with(".env")
        });
    }
}

/// Factory Droid's payloads are captured too, but its output cannot be replaced.
const CAPTURED: [&str; 11] = [
    "claude-code",
    "codex",
    "kilocode",
    "opencode",
    "pi",
    "cline",
    "gemini",
    "copilot",
    "qwen",
    "kimi",
    "vibe",
];

#[test]
fn output_that_holds_the_secret_is_replaced() {
    let project = project();
    let mut count = 0;
    for agent in CAPTURED {
        for (name, payload) in payloads(agent) {
            if is_output(&name) && payload.to_string().contains(SECRET) {
                let ran = hook(&project, agent, &payload);
                let is_replaced = ran.stdout.contains(MARKER)
                    || ran.stdout.contains("public")
                    || name.starts_with("grep");
                assert!(
                    !is_neutral(agent, &ran) && (is_replaced || agent == "cline"),
                    "{agent} {name}: {ran:?}"
                );
                assert!(!ran.stdout.contains(SECRET), "{agent} {name}: {ran:?}");
                count += 1;
            }
        }
    }
    assert!(count >= 15, "{count}");
}

#[test]
fn with_an_empty_policy_nothing_is_touched() {
    let project = Scratch::with(&[(".readignore", ""), ("sub/a.txt", "")]);
    for agent in CAPTURED {
        for (name, payload) in payloads(agent) {
            let ran = hook(&project, agent, &payload);
            let is_exempt = ["ConfigChange", "PreToolUse-Bash-7", "read-invalid-args.before"]
                .contains(&name.as_str());
            assert!(is_neutral(agent, &ran) || is_exempt, "{agent} {name}: {ran:?}");
        }
    }
}
