//! `readignore explain` and the debug trace.

use serde_json::{Value, json};

use crate::support::{BINARY, run};
use crate::{SECRET, starter_project};

#[test]
fn what_cannot_be_told_is_said_and_not_called_harmless() {
    let scratch = starter_project();
    let unknown = scratch.readignore(&["explain", "cat \"$(some-tool)\""]).stdout;
    assert!(unknown.contains("cannot tell which file it reads"), "{unknown}");
    assert!(!unknown.contains("nothing"), "{unknown}");
    let known = scratch.readignore(&["explain", "cat README.md"]).stdout;
    assert!(known.contains("nothing") && !known.contains("cannot tell"), "{known}");
}

#[test]
fn each_access_is_judged_after_those_before_it() {
    let scratch = starter_project();
    let decisions = |options: &[&str], command: &str| {
        let ran = scratch.readignore(&[&["explain", "--json"], options, &[command]].concat());
        let report: Value = serde_json::from_str(&ran.stdout).unwrap();
        let rows = report["accesses"].as_array().unwrap().iter();
        rows.map(|row| json!([row["access"], row["decision"]])).collect::<Vec<_>>()
    };
    let rows = decisions(&[], "git worktree add ../w && cp .env ../w/ && cat ../w/.env");
    assert!(rows.ends_with(&[json!(["copy", "pass"]), json!(["read", "refuse"])]), "{rows:?}");
    assert_eq!(decisions(&[], "source .env"), [json!(["load", "pass"])]);
    assert_eq!(decisions(&["--unmasked"], "source .env"), [json!(["load", "refuse"])]);
}

#[test]
fn the_trace_shows_the_steps_and_no_value() {
    let scratch = starter_project();
    let command = format!("cat README.md; echo API_TOKEN={SECRET} >> .env");
    let trace =
        run(scratch.command(BINARY).env("READIGNORE_TRACE", "1").args(["explain", &command]), "")
            .stderr;
    for step in ["README.md: no rule", ".env: `.env` ([use]", "refused"] {
        assert!(trace.contains(step), "{step}: {trace}");
    }
    assert!(!trace.contains(SECRET), "{trace}");
}
