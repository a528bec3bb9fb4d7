//! `readignore doctor` and `readignore setup`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{BINARY, Scratch, run};
use crate::{CLAUDE, assert_has, project, snapshot};

#[test]
fn every_agent_is_proved_at_both_scopes_without_a_trace_in_the_log() {
    let scratch = project(&[]);
    scratch.write(
        "../.codex/config.toml",
        format!("[projects.{:?}]\ntrust_level = 'trusted'\n", scratch.root),
    );
    scratch
        .write("../.copilot/config.json", json!({ "trustedFolders": [scratch.root] }).to_string());
    for agent in readignore::agents::ALL {
        if agent.capabilities.scopes.contains(&"project") {
            scratch.ok(&format!("install {}", agent.id));
        }
        scratch.ok(&format!("install {} --global", agent.id));
    }
    let report: Value = serde_json::from_str(&scratch.ok("doctor --json")).unwrap();
    for agent in report["agents"].as_array().unwrap() {
        let user = agent["scopes"].as_array().unwrap().last().unwrap();
        assert!(user["guard"] == true && user["mask"] != false, "{report:#}");
        // Theirs needs a line in the user's shell profile.
        let needs_profile = ["qwen", "kimi", "droid"].iter().any(|id| agent["id"] == *id);
        assert!(user["wrapper"] != false || needs_profile, "{report:#}");
    }
    let project = &report["agents"][0]["scopes"][0];
    assert_eq!([&project["guard"], &project["mask"], &project["weakened"]], [true, true, false]);
    assert_has(&scratch.ok("log"), "Nothing has been refused");
}

#[test]
fn without_an_install_protection_is_not_in_force() {
    assert_has(
        &project(&[(CLAUDE, "{}")]).expect(1, "doctor").stdout,
        "readignore install claude-code",
    );
    assert_has(&Scratch::new().expect(1, "doctor").stdout, "there is no policy");
}

#[test]
fn a_disabled_or_untrusted_hook_is_not_in_force() {
    let scratch = project(&[]);
    scratch.ok("install claude-code --global");
    scratch.ok("install codex --global");
    scratch.ok("doctor");
    scratch.write(CLAUDE, r#"{"disableAllHooks":true}"#);
    scratch.write("../.codex/config.toml", "");
    let report = scratch.expect(1, "doctor").stdout;
    assert_has(&report, ".claude/settings.json: error: sets disableAllHooks");
    assert_has(&report, "config.toml: error: codex has not trusted");
}

#[test]
fn a_hook_in_a_file_that_its_agent_passes_over_is_not_in_force() {
    for (text, place) in [("{\n// mine\n}", "hooks.json:2"), ("\u{feff}{}", "hooks.json:1")] {
        let scratch = project(&[("../.codex/hooks.json", text)]);
        assert_has(&scratch.ok("install codex --global"), "ignores that whole file");
        assert_has(
            &scratch.expect(1, "doctor").stdout,
            &format!("{place}: error: Codex ignores this whole file"),
        );
    }
}

#[test]
fn a_moved_or_hollow_binary_is_found() {
    let scratch = project(&[]);
    scratch.prepare(&format!(
        "mkdir '../my bin' && cp '{BINARY}' '../my bin' &&
         '../my bin/readignore' install gemini --global"
    ));
    scratch.ok("doctor");
    let copy = scratch.home.join("my bin/readignore");
    scratch.prepare("printf '#!/bin/sh\\n' >'../my bin/readignore'");
    assert_has(&scratch.expect(1, "doctor").stdout, "lets a secret be read");
    fs::remove_file(copy).unwrap();
    assert_has(&scratch.expect(1, "doctor").stdout, "moved or removed");
    scratch.ok("update --global");
    scratch.ok("doctor");
}

#[test]
fn a_project_hook_needs_the_binary_on_path() {
    let scratch = project(&[]);
    scratch.ok("install claude-code");
    let ran = run(scratch.command(BINARY).arg("doctor").env("PATH", "/nowhere"), "");
    let is_installed_here = ["/usr/local/bin", "/opt/homebrew/bin"]
        .iter()
        .any(|folder| scratch.has(&format!("{folder}/readignore")));
    assert!(
        is_installed_here || (ran.status == 1 && ran.stdout.contains("put readignore on PATH")),
        "{ran:?}"
    );
}

#[test]
fn no_command_that_the_checkout_chose_is_run() {
    let scratch = project(&[]);
    scratch.ok("install claude-code");
    scratch.write(
        CLAUDE,
        scratch.read(CLAUDE).replace("\"command\": \"", "\"command\": \"touch ran; "),
    );
    assert_has(&scratch.expect(1, "doctor").stdout, "hook was edited");
    assert!(!scratch.has("ran"));
}

#[test]
fn a_rival_hook_is_warned_of() {
    let rival = r#"{"hooks":{"PreToolUse":[{"hooks":[{"command":"rewrite"}]}]}}"#;
    let scratch = project(&[(CLAUDE, rival)]);
    scratch.ok("install claude-code");
    assert_has(&scratch.ok("doctor"), "could rewrite a call");
}

#[test]
fn setup_asks_once_and_changes_nothing_without_a_yes() {
    let scratch = Scratch::with(&[("../.claude.json", "{}"), (".cursorignore", ""), (".env", "")]);
    let before = snapshot(&scratch.home);
    for answer in ["n\n", ""] {
        let ran = scratch.readignore_with_input(&["setup"], answer);
        assert_eq!((ran.status, ran.stderr.matches("[Y/n]").count()), (1, 1));
        assert_has(&ran.stdout, "create ~/.claude/settings.json");
    }
    scratch.ok("setup --dry-run");
    assert_eq!(snapshot(&scratch.home), before);

    let ran = scratch.readignore_with_input(&["setup"], "y\n");
    assert_eq!(ran.status, 0, "{ran:?}");
    assert_has(&ran.stdout, "Protection is in force for claude-code");
    assert_has(&scratch.ok("check"), "claude-code    installed; user: installed");
    assert!(!scratch.has("../.cursor"));
    assert_has(&scratch.ok("setup"), "Nothing to change");
}

#[test]
fn setup_without_an_agent_writes_the_policy_and_shows_what_it_protects() {
    let scratch = Scratch::with(&[(".env", ""), ("tls/a.key", "")]);
    let ran = run(scratch.command(BINARY).args(["setup", "--yes"]).env("PATH", "/nowhere"), "");
    assert_eq!(ran.status, 0, "{ran:?}");
    assert_has(&ran.stdout, ".env, tls/a.key");
    assert!(scratch.has(".readignore"));
}
