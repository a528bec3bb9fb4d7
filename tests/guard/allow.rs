//! The user lets one refused call through, and the agent never can.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{SECRET, starter_project};

/// The hook's reason for refusing a command, if it does.
fn refusal(scratch: &Scratch, id: &str, command: &str) -> Option<String> {
    let payload = json!({
        "hook_event_name": "PreToolUse", "cwd": scratch.root, "tool_use_id": id,
        "tool_name": "Bash", "tool_input": { "command": command },
    });
    let ran = scratch.readignore_with_input(&["hook", "claude-code"], payload.to_string());
    let reply = ran.stdout + &ran.stderr;
    assert!(!reply.contains(r#""allow""#), "a grant must not approve: {reply}");
    reply.contains("refused").then_some(reply)
}

/// What `allow` shows in a terminal where the user types `answer`.
fn allow(scratch: &Scratch, variables: &str, answer: &str) -> String {
    let terminal = "import pty; pty.spawn(['readignore', 'allow'])";
    scratch.bash(&format!("echo '{answer}' | {variables} python3 -c \"{terminal}\"")).stdout
}

#[test]
fn the_chosen_call_passes_once_and_that_is_logged() {
    let scratch = starter_project();
    assert!(refusal(&scratch, "1", "rm .env").unwrap().contains("`readignore allow`"));
    assert!(refusal(&scratch, "2", "wc -c < .env | cat .env").is_some());
    assert!(allow(&scratch, "", "").contains("Nothing was allowed"));
    assert!(refusal(&scratch, "3", "rm .env").is_some());

    let shown = allow(&scratch, "", "1");
    assert!(shown.contains("rm .env") && shown.contains("[delete]"), "{shown}");
    assert!(refusal(&scratch, "4", "wc -c < .env | cat .env").is_some());
    assert!(refusal(&scratch, "5", "rm .env; true").is_some());
    assert_eq!(refusal(&scratch, "6", "rm .env"), None);
    // A second hook gets the same call.
    assert_eq!(refusal(&scratch, "6", "rm .env"), None);
    assert!(refusal(&scratch, "7", "rm .env").is_some());

    for decision in ["granted", "allowed"] {
        let log = scratch.readignore(&["log", "--json", "--decision", decision]).stdout;
        let records: Value = serde_json::from_str(&log).unwrap();
        assert_eq!(records[0]["path"], json!(scratch.root.join(".env")), "{decision}");
    }
}

#[test]
fn a_grant_runs_out_after_ten_minutes() {
    let scratch = starter_project();
    for (minutes, is_refused) in [(11, true), (9, false)] {
        assert!(refusal(&scratch, "1", "rm .env").is_some());
        allow(&scratch, "", "1");
        let grants = scratch.home.join(".local/state/readignore/grants");
        let grant = fs::read_dir(grants).unwrap().next().unwrap().unwrap().path();
        let time = SystemTime::now() - Duration::from_secs(minutes * 60);
        fs::write(grant, json!({ "time": time }).to_string()).unwrap();
        assert_eq!(refusal(&scratch, "2", "rm .env").is_some(), is_refused, "{minutes}");
    }
}

#[test]
fn only_a_user_at_a_terminal_can_allow() {
    let scratch = starter_project();
    assert!(refusal(&scratch, "1", "rm .env").is_some());
    assert!(scratch.readignore_with_input(&["allow"], "1\n").stderr.contains("only the user"));
    for variable in ["CLAUDECODE=1", "READIGNORE_SANDBOX=1"] {
        assert!(allow(&scratch, variable, "1").contains("only the user"), "{variable}");
    }
    assert!(refusal(&scratch, "2", "rm .env").is_some());
}

#[test]
fn a_policy_ref_and_the_guards_own_files_are_not_the_users_to_overrule() {
    let scratch = starter_project();
    scratch.prepare(
        "echo .env > .readignore; git add .readignore; git commit -qm policy
         echo plans.txt | tee -a .readignore > plans.txt",
    );
    assert!(refusal(&scratch, "1", "cat .env").is_some());
    allow(&scratch, "", "1");
    scratch.write("../.config/readignore/config.toml", "policy_ref = 'main'\n");
    for command in ["cat .env", "cat plans.txt .env", "cat plans.txt; rm .readignore"] {
        let message = refusal(&scratch, "2", command).expect(command);
        assert!(!message.contains("readignore allow"), "{message}");
    }
    assert!(allow(&scratch, "", "1").contains("No refused call is waiting"));
    assert!(refusal(&scratch, "3", "cat plans.txt").unwrap().contains("readignore allow"));
}

#[test]
fn nothing_that_is_kept_or_shown_holds_a_secret_or_steers_the_terminal() {
    let scratch = starter_project();
    let new = concat!("q8Lw", "-Tz41", "-mVx7");
    let command = format!(
        "grep {SECRET} .env; echo API_TOKEN={new} >> .env; tool --password '{new} x' \u{1b}[2J"
    );
    assert!(refusal(&scratch, "1", &command).is_some());
    let kept = scratch.bash("grep -rh '' ~/.local/state ~/.cache").stdout;
    let shown = allow(&scratch, "", "1");
    for text in [&kept, &shown] {
        assert!(text.contains("echo API_TOKEN="), "{text}");
        assert!(![SECRET, new, "\u{1b}[2J"].iter().any(|it| text.contains(it)), "{text}");
    }
}
