//! `scan` finds what agents have stored, shows no value, and scrubs without breaking a file.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use support::{BINARY, Ran, Scratch, run};

const PASSWORD: &str = "Zk3Wb8\"Nc5Lm9Rt4X";
const TRANSCRIPT: &str = "../.claude/projects/app/session.jsonl";

fn token() -> String {
    ["ghp", "7Hq2Lm9Rt4XvZk3Wb8Nc5Dy6Fg1Js0PaU4eB"].join("_")
}

fn project() -> Scratch {
    let dotenv = format!("DB_PASSWORD='{PASSWORD}'\nPORT=3000\n");
    Scratch::with(&[(".readignore", ".env\n"), (".env", &dotenv), ("../tmp/.keep", "")])
}

fn scan(scratch: &Scratch, arguments: &[&str], input: &str) -> Ran {
    let temporary = ["TMPDIR", "TMP"].map(|name| (name, scratch.home.join("tmp")));
    let ran = run(scratch.command(BINARY).envs(temporary).arg("scan").args(arguments), input);
    assert!(!format!("{ran:?}").contains("Lm9Rt4X"), "{ran:?}");
    ran
}

fn lines(texts: &[&str]) -> String {
    texts.iter().map(|text| format!("{}\n", json!({ "text": text, "size": 1.50 }))).collect()
}

#[test]
fn nothing_to_find_is_a_success() {
    let scratch = project();
    scratch.write(TRANSCRIPT, lines(&["PORT=3000", "postgres://user:password@localhost/db"]));
    let ran = scan(&scratch, &[], "");
    assert!(ran.status == 0 && ran.stdout.contains("No secret was found in 1 file"), "{ran:?}");
}

#[test]
fn each_secret_is_named_with_agent_file_and_date() {
    let scratch = project();
    scratch.write(TRANSCRIPT, lines(&[PASSWORD, &format!("a\n{}", token())]));
    scratch.write("../.codex/history.jsonl", lines(&[&BASE64_STANDARD.encode(PASSWORD)]));
    let ran = scan(&scratch, &["--json"], "");
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let (password, github) = (&report["leaks"][0], &report["leaks"][1]);
    assert_eq!((ran.status, password["secret"].as_str()), (1, Some("DB_PASSWORD in .env")));
    assert_eq!(password["sightings"][0]["agent"], "claude-code");
    assert_eq!(password["sightings"][1]["agent"], "codex");
    assert!(password["sightings"][1]["date"].as_str().unwrap().starts_with("20"));
    assert!(github["issuer"].as_str().unwrap().contains("GitHub"));
}

#[test]
fn the_values_of_a_project_that_a_transcript_names_count() {
    let scratch = project();
    scratch.write("../other/.readignore", ".env\n");
    scratch.write("../other/.env", "API_KEY=Qv7Other2Key9Xw\n");
    let line = json!({ "cwd": scratch.home.join("other"), "text": "Qv7Other2Key9Xw" });
    scratch.write(TRANSCRIPT, line.to_string());
    assert!(scan(&scratch, &[], "").stdout.contains("API_KEY in ~/other/.env"));
}

#[test]
fn a_secret_across_the_edge_of_a_block_is_found_once() {
    let scratch = project();
    scratch.write(TRANSCRIPT, " ".repeat((1 << 20) - 9) + &token());
    let report: Value = serde_json::from_str(&scan(&scratch, &["--json"], "").stdout).unwrap();
    assert_eq!(report["leaks"][0]["sightings"][0]["times"], 1);
}

#[test]
fn scrubbing_asks_and_then_changes_the_secrets_alone() {
    let scratch = project();
    let before = lines(&["start", &format!("a\t{PASSWORD}\"\n"), &token(), "end"]);
    scratch.write(TRANSCRIPT, &before);
    let database = format!("SQLite format 3\0\x01{}\0", token());
    scratch.write("../.codex/state.sqlite", &database);
    // On macOS and Windows a file of the last hour counts as in use.
    for path in [TRANSCRIPT, "../.codex/state.sqlite"] {
        let file = fs::File::options().write(true).open(scratch.root.join(path)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(7200)).unwrap();
    }
    let modified = || fs::metadata(scratch.root.join(TRANSCRIPT)).unwrap().modified().unwrap();
    let time = modified();
    for answer in ["", "\n", "n\n"] {
        scan(&scratch, &["--scrub"], answer);
        assert_eq!(scratch.read(TRANSCRIPT), before);
    }
    scan(&scratch, &["--scrub"], "y\n");

    let markers = regex::Regex::new(r"\[readignore:masked [^]]*\]").unwrap();
    let after = markers.replace_all(&scratch.read(TRANSCRIPT), "M").into_owned();
    assert_eq!(after, lines(&["start", "a\tM\"\n", "M", "end"]));
    assert_eq!(scratch.read("../.codex/state.sqlite"), database.replace(&token(), &"x".repeat(40)));
    assert_eq!((modified(), scan(&scratch, &[], "").status), (time, 0));
}

#[test]
#[cfg(target_os = "linux")]
fn a_transcript_in_use_is_left_alone() {
    let scratch = project();
    scratch.write(TRANSCRIPT, lines(&[PASSWORD]));
    let is_left = || scan(&scratch, &["--scrub", "--yes"], "").stdout.contains("it is in use");
    let held = fs::File::open(scratch.root.join(TRANSCRIPT)).unwrap();
    assert!(is_left());
    drop(held);

    scratch.prepare("ln -s $(command -v cat) claude");
    let mut agent =
        scratch.command("./claude").stdin(std::process::Stdio::piped()).spawn().unwrap();
    scratch.prepare(&format!("sleep 0.1; touch {TRANSCRIPT}"));
    assert!(is_left());
    agent.wait().unwrap();
    assert!(!is_left() && !scratch.read(TRANSCRIPT).contains("Lm9"));
}
