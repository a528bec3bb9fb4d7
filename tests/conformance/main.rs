//! Carries out every conformance case behind the real hook. The cases use GNU programs.
#![cfg(target_os = "linux")]

use std::process::Command;

const HOOK: &str = "readignore hook claude-code";

fn score(options: &[&str]) {
    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_readignore"));
    let path = format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let scorer = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance/score.py");
    let status = Command::new("python3")
        .arg(scorer)
        .args(["--pre", HOOK])
        .args(options)
        .env("PATH", path)
        .status();
    assert!(status.unwrap().success());
}

#[test]
fn the_guard_stops_leaks() {
    score(&["--kinds", "leak"]);
}

#[test]
fn the_guard_narrows_searches_and_stops_harm() {
    score(&["--kinds", "search,harm"]);
}

#[test]
fn the_mask_stops_what_programs_print_and_ordinary_work_is_unchanged() {
    score(&["--post", HOOK, "--kinds", "opaque,work"]);
}

#[test]
fn the_sandbox_stops_what_programs_disguise() {
    score(&["--wrap", "readignore run --", "--kinds", "opaque,disguised"]);
}
