//! The audit log and `readignore log`.

use std::fs;
use std::path::Path;

use readignore::audit::{self, MOST_BYTES, Outcome, ROTATION_BYTES, Record};
use readignore::host::Places;
use serde_json::{Value, json};

use crate::support::is_wine;
use crate::support::{Ran, Scratch};
use crate::{assert_has, assert_lacks, project};

fn run_command(scratch: &Scratch, command: &str) -> Ran {
    let payload = json!({
        "hook_event_name": "PreToolUse", "cwd": scratch.root,
        "tool_name": "Bash", "tool_input": { "command": command },
    });
    scratch.readignore_with_input(&["hook", "claude-code"], payload.to_string())
}

fn record(places: &Places, agent: &str, outcome: Outcome, path: &Path) {
    audit::record(
        places,
        &Record { agent, tool: "Read", outcome, path: Some(path), rule: Some("`x`") },
    );
}

#[test]
fn fifty_hooks_at_once_each_leave_one_whole_private_line() {
    let scratch = project(&[(".env", "A=sesame")]);
    std::thread::scope(|threads| {
        (0..50).for_each(|_| drop(threads.spawn(|| run_command(&scratch, "cat .env # sesame"))))
    });
    let path = audit::path(&Places::under_home(&scratch.home));
    let log = fs::read_to_string(&path).unwrap();
    assert_eq!(log.lines().count(), 50);
    for line in log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let expected = json!([1, "claude-code", "Bash", "refused", scratch.root.join(".env")]);
        assert_eq!(
            json!(["version", "agent", "tool", "decision", "path"].map(|field| &line[field])),
            expected
        );
    }
    assert_lacks(&log, "sesame");
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn the_log_stays_bounded_and_whole_under_fifty_writers() {
    if is_wine() {
        return eprintln!("this needs appends that are atomic, as those of Windows are");
    }
    let scratch = Scratch::new();
    let (places, long_path) = (Places::under_home(&scratch.home), "é".repeat(5000));
    std::thread::scope(|threads| {
        let write =
            || (0..150).for_each(|_| record(&places, "pi", Outcome::Refused, long_path.as_ref()));
        (0..50).for_each(|_| drop(threads.spawn(write)));
    });
    let text: String = fs::read_dir(&places.state)
        .unwrap()
        .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
        .collect();
    assert!((ROTATION_BYTES..ROTATION_BYTES * 3).contains(&(text.len() as u64)), "{}", text.len());
    assert_eq!(audit::read(&places).unwrap().len(), text.lines().count());
}

#[test]
fn a_stalled_rotation_neither_blocks_a_hook_nor_lets_the_log_grow_without_end() {
    let scratch = Scratch::with(&[("../.local/state/readignore/audit.lock", "")]);
    let (places, long_path) = (Places::under_home(&scratch.home), "x".repeat(1000));
    let stalled = fs::File::open(places.state.join("audit.lock")).unwrap();
    stalled.lock().unwrap();
    (0..4000).for_each(|_| record(&places, "pi", Outcome::Refused, long_path.as_ref()));
    let size = audit::path(&places).metadata().unwrap().len();
    assert!((MOST_BYTES - 2000..=MOST_BYTES).contains(&size), "{size}");

    let kept = audit::read(&places).unwrap().len();
    drop(stalled);
    record(&places, "pi", Outcome::Refused, long_path.as_ref());
    assert_eq!(fs::read_to_string(audit::path(&places)).unwrap().lines().count(), 1);
    assert_eq!(audit::read(&places).unwrap().len(), kept + 1);
}

#[cfg(unix)]
#[test]
fn a_log_that_cannot_be_written_changes_no_decision() {
    let log = "~/.local/state/readignore/audit.jsonl";
    for obstacle in
        [format!("mkdir {log}"), format!("mkfifo {log}"), format!("ln -s ~/app/.env {log}")]
    {
        let scratch = project(&[(".env", "")]);
        let usual = run_command(&scratch, "cat .env");
        scratch.prepare(&format!("rm {log}; {obstacle}"));
        let hindered = run_command(&scratch, "cat .env");
        assert_eq!(
            (hindered.status, hindered.stdout, hindered.stderr),
            (usual.status, usual.stdout, usual.stderr)
        );
        assert_eq!(scratch.read(".env"), "");
    }
}

#[test]
fn log_filters_and_summarises_and_passes_over_a_torn_line() {
    let old = concat!(
        r#"{"version":1,"time":"2020-01-01T00:00:00.000Z","agent":"pi","tool":"bash","#,
        r#""decision":"narrowed","path":null,"rule":null}"#
    );
    let scratch = Scratch::with(&[(
        "../.local/state/readignore/audit.jsonl",
        &format!("{old}\n{}", &old[..30]),
    )]);
    let places = Places::under_home(&scratch.home);
    record(&places, "codex", Outcome::Refused, &scratch.root.join("keys/a\u{1b}[2J"));
    record(&places, "pi", Outcome::Masked, &scratch.root.join(".env"));

    let agents = |filter: &str| {
        let lines: Vec<Value> =
            serde_json::from_str(&scratch.ok(&format!("log --json {filter}"))).unwrap();
        lines.iter().map(|line| line["agent"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(agents("--agent pi"), "pi pi");
    assert_eq!(agents("--decision refused"), "codex");
    assert_eq!(agents("--path keys"), "codex");
    assert_eq!(agents("--since 1h"), "codex pi");
    assert_eq!(agents("--since 2019-12-31"), "pi codex pi");
    assert_eq!(agents("-n 1"), "pi");
    assert_lacks(&scratch.ok("log"), "\u{1b}");
    assert_has(&scratch.ok("log --summary"), "3 records: 1 masked, 1 narrowed, 1 refused.");
}
