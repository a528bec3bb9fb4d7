//! `readignore check`.

use serde_json::Value;

use crate::support::Scratch;
use crate::{CLAUDE, assert_has, assert_lacks, project};

#[test]
fn a_sound_project_gets_a_tick_and_the_go_tools_agent_list() {
    let scratch = project(&[(CLAUDE, "{}")]);
    assert_has(&scratch.ok("check"), "\n  claude-code    not installed\n");
    scratch.ok("install claude-code");
    let report = scratch.ok("check");
    assert!(
        report.starts_with("✓ 6 rules in .readignore\n  claude-code    installed\n"),
        "{report}"
    );
    assert_lacks(&report, "warning");
}

#[test]
fn errors_exit_1_and_name_file_line_and_cure() {
    for (files, place) in [
        ([(".readignore", ".env\n[write]\nx\n")], ".readignore:2: error:"),
        ([("sub/.readignore", "\n\n!include gone\n")], "sub/.readignore:3: error:"),
        ([("README", "")], ".readignore: error: there is no policy"),
    ] {
        let report = Scratch::with(&files).expect(1, "check").stdout;
        assert!(report.starts_with('✗'));
        assert_has(&report, place);
        assert_has(&report, "\n  cure: ");
        assert_lacks(&report, "claude-code");
    }
}

#[test]
fn rules_and_files_that_do_nothing_are_warned_of() {
    let policy = "secrets/\n!secrets/ok\n*.pem\n/home/nobody/app/keys\n!include .aiignore\n";
    let scratch = Scratch::with(&[
        (".readignore", policy),
        ("a/KEY.PEM", ""),
        (".cursorignore", "x"),
        (".aiignore", "y"),
    ]);
    let report = scratch.ok("check");
    assert_has(&report, ".readignore:2: warning: `!secrets/ok` re-allows nothing");
    assert_has(&report, ".readignore:4: warning:");
    assert_has(&report, ".cursorignore: warning: no policy reads");
    assert_lacks(&report, ".aiignore: warning");
    if !scratch.has("a/key.pem") {
        assert_has(&report, ".readignore:3: warning: `*.pem` misses a/KEY.PEM only by letter case");
    }
}

#[test]
fn it_shows_which_rules_count_as_noise() {
    let report = Scratch::with(&[(".clineignore", "node_modules/\n.env\n")]).ok("check");
    assert_has(&report, "[read]   .env\n");
    assert_has(&report, "[hide]   node_modules/\n");
}

#[test]
fn a_lost_hook_is_found_and_an_edited_policy_needs_no_update() {
    let scratch = project(&[(".env", "")]);
    scratch.ok("install claude-code");
    scratch.ok("install opencode");
    scratch.write(".readignore", "other\n");
    assert_lacks(&scratch.ok("check"), "warning");

    scratch.edit(CLAUDE, |settings| drop(settings["hooks"]["PreToolUse"].take()));
    let report: Value = serde_json::from_str(&scratch.ok("check --json")).unwrap();
    assert_eq!(report["agents"][0]["project"], "partial (1/2)");
}
