//! Flags, exit codes and messages.

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{CLAUDE, assert_has, assert_lacks, project, snapshot};

#[test]
fn wrong_arguments_exit_1_and_change_nothing() {
    let scratch = project(&[]);
    let before = snapshot(&scratch.home);
    for line in [
        "init",
        "init x",
        "install",
        "install pi --all",
        "install pi codex",
        "install nobody",
        "install pi --global --system",
        "install pi --system",
        "install pi --policy-ref main",
        "install pi --global --policy-ref=-x",
        "update --force",
        "uninstall",
        "generate nobody",
    ] {
        assert!(scratch.expect(1, line).stderr.starts_with("readignore: "), "{line}");
    }
    assert_eq!(snapshot(&scratch.home), before);
}

#[test]
fn a_missing_or_broken_policy_stops_all_but_uninstall() {
    for (scratch, cause) in [
        (Scratch::new(), "readignore init"),
        (Scratch::with(&[(".readignore", "[write]\n")]), ".readignore:1"),
    ] {
        for line in ["install pi", "update", "generate pi"] {
            assert_has(&scratch.expect(1, line).stderr, cause);
        }
        scratch.ok("uninstall pi");
    }
}

#[test]
fn all_means_detected_and_update_means_installed() {
    let scratch = project(&[]);
    assert_has(&scratch.ok("install --all"), "No agent was detected");
    scratch.write("CLAUDE.md", "");
    scratch.ok("install --all");
    scratch.write("AGENTS.md", "");
    scratch.ok("update");
    assert!(scratch.has(CLAUDE) && !scratch.has(".codex"));
}

#[test]
fn a_subfolder_installs_at_the_top_of_its_own_repository() {
    let scratch =
        project(&[("src/deep/.readignore", "x\n"), ("src/deep/x", ""), ("inner/.git/HEAD", "")]);
    scratch.ok("-C src/deep install claude-code");
    assert_has(&scratch.read(".claude/settings.local.json"), "/src/deep/x");
    scratch.ok("-C inner install pi");
    assert!(scratch.has("inner/.pi") && !scratch.has(".pi"));
}

#[test]
fn an_unparsable_file_is_named_by_line_and_stops_only_its_agent() {
    let utf16: Vec<u8> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (contents, place) in [
        (b"{\n\"a\": 1,\n\"b\": oops\n}".as_slice(), "settings.json:3"),
        (&utf16, "settings.json:1"),
    ] {
        let scratch = project(&[(".pi/keep", "")]);
        scratch.write(CLAUDE, contents);
        let before = snapshot(&scratch.root.join(".claude"));
        for line in ["install --all --force", "uninstall claude-code"] {
            assert_has(&scratch.expect(1, line).stderr, place);
        }
        assert_eq!(snapshot(&scratch.root.join(".claude")), before);
        assert!(scratch.has(".pi/extensions/readignore.ts"));
    }
}

#[test]
fn a_foreign_file_of_our_name_takes_force() {
    let file = ".pi/extensions/readignore.ts";
    let scratch = project(&[(file, "mine")]);
    assert_has(&scratch.expect(1, "install pi").stderr, "--force");
    scratch.ok("uninstall pi");
    assert_eq!(scratch.read(file), "mine");
    scratch.ok("install pi --force");
    assert_has(&scratch.read(file), "Written by readignore");
}

#[test]
fn no_output_or_record_holds_a_value_from_the_settings() {
    let lint = json!({ "PreToolUse": [{ "hooks": [{ "command": "T=sesame-2 lint" }] }] });
    let one_line = json!({ "env": { "KEY": "sesame-1" }, "hooks": lint, "sesame-3": 90210 });
    let scratch = project(&[
        (CLAUDE, &one_line.to_string()),
        ("opencode.json", "{\n  \"apiKey\": \"sesame-4\" // sesame-5\n}\n"),
        (".codex/config.toml", "features = { token = 'sesame-6' }"),
        ("../.codex/config.toml", "token = \"sesame-7\""),
    ]);
    let before = snapshot(&scratch.home);
    let mut said =
        scratch.ok("install --all --dry-run") + &scratch.ok("install --all --dry-run --json");
    assert_eq!(snapshot(&scratch.home), before);
    assert_has(&said, "+features = { unified_exec_tty = false, … = '…' }");
    for line in [
        "install --all",
        "generate claude-code",
        "generate codex",
        "check",
        "uninstall --all --dry-run",
    ] {
        said += &scratch.ok(line);
    }
    said.extend(
        snapshot(&scratch.home)
            .into_iter()
            .filter(|(path, _)| !before.contains_key(path))
            .map(|new| new.1),
    );
    assert_lacks(&said, "sesame");
    assert_lacks(&said, "90210");
}

#[test]
fn generate_prints_what_install_would_write() {
    let scratch = project(&[]);
    let printed = scratch.ok("generate claude-code");
    assert!(!scratch.has(CLAUDE));
    scratch.ok("install claude-code");
    let written = scratch.read(CLAUDE);
    assert_has(&printed, &format!("\n=== claude-code :: {CLAUDE} (mode 644) ===\n{written}\n"));
}

#[test]
fn install_reports_as_json() {
    let report: Value = serde_json::from_str(&project(&[]).ok("install pi --json")).unwrap();
    assert_eq!(
        report["steps"][0]["files"],
        json!([{ "path": ".pi/extensions/readignore.ts", "action": "create" }])
    );
}

#[test]
fn codex_trusts_our_hook_at_its_place_and_no_other() {
    let scratch = project(&[(
        ".codex/hooks.json",
        r#"{"hooks":{"PreToolUse":[{"hooks":[{"command":"mine"}]}]}}"#,
    )]);
    scratch.ok("install codex");
    let trust = scratch.read("../.codex/config.toml");
    assert_has(&trust, "hooks.json:pre_tool_use:1:0");
    assert_lacks(&trust, "hooks.json:pre_tool_use:0:0");

    scratch.edit(".codex/hooks.json", |it| {
        it["hooks"]["PreToolUse"].as_array_mut().unwrap().reverse()
    });
    assert_has(&scratch.ok("check"), "has not trusted the hook");
    scratch.ok("update");
    assert_lacks(&scratch.read("../.codex/config.toml"), "hooks.json:pre_tool_use:1:0");
    assert_has(&scratch.ok("uninstall codex"), "trust them again");
}
