//! Windows' many names for one file, given to the hook as Claude Code gives them.

use std::os::windows::process::CommandExt;

use serde_json::{Value, json};

use crate::SECRET;
use crate::support::{Scratch, run};

fn project() -> Scratch {
    let dotenv = format!("API_TOKEN={SECRET}\r\nPORT=3000\r\n");
    let scratch = Scratch::with(&[(".env", &dotenv), ("README.md", "A shop.\r\n")]);
    scratch.write("services/a/b/c/d/.env.production", format!("DB_PASSWORD=x{SECRET}\r\n"));
    scratch
}

/// As editors write it.
fn with_small_drive(scratch: &Scratch) -> String {
    let root = scratch.root.to_str().unwrap();
    root[..1].to_lowercase() + &root[1..]
}

fn hook(scratch: &Scratch, event: &str, tool: &str, input: Value, response: Value) -> String {
    let payload = json!({
        "session_id": "one", "cwd": with_small_drive(scratch), "hook_event_name": event,
        "tool_name": tool, "tool_input": input, "tool_response": response,
    });
    let ran = scratch.readignore_with_input(&["hook", "claude-code"], payload.to_string());
    ran.stdout + &ran.stderr
}

fn before(scratch: &Scratch, tool: &str, input: Value) -> String {
    hook(scratch, "PreToolUse", tool, input, Value::Null)
}

fn short_name(scratch: &Scratch, path: &str) -> String {
    let mut cmd = scratch.command("cmd");
    run(cmd.raw_arg(format!("/c for %f in ({path}) do @echo %~sf")), "").stdout.trim().to_owned()
}

#[test]
fn each_name_of_a_file_is_refused_even_with_no_policy_or_repository() {
    let scratch = project();
    let root = scratch.root.to_str().unwrap();
    let slashed = with_small_drive(&scratch).replace('\\', "/");
    for path in [
        format!(r"{root}\.env"),
        format!(r"{}\.ENV", root.to_uppercase()),
        format!(r"\\?\{root}\.env"),
        format!(r"{root}\.env::$DATA"),
        format!(r"{root}\.env. "),
        format!("/{}/.env", slashed.replace(':', "")),
        format!("file:///{slashed}/.env"),
        format!("{}.env", &root[..2]),
        r"services\..\.env".to_owned(),
        short_name(&scratch, r"services\a\b\c\d\.env.production"),
    ] {
        let reply = before(&scratch, "Read", json!({ "file_path": path }));
        assert!(reply.contains("it would read"), "{path}: {reply}");
    }
    assert_eq!(before(&scratch, "Read", json!({ "file_path": format!(r"{root}\README.md") })), "");
}

#[test]
fn commands_are_judged_in_git_bash_and_powershell() {
    let scratch = project();
    let root = scratch.root.to_str().unwrap();
    let mounted = format!("/{}", with_small_drive(&scratch).replace('\\', "/").replace(':', ""));
    let nested = format!("{}cat .env{}", "echo $(".repeat(30), ")".repeat(30));
    for (tool, command, expected) in [
        ("Bash", format!("cat {mounted}/.e*"), "it would read"),
        ("Bash", format!("cd {mounted}/services && cat ../.env"), "it would read"),
        ("Bash", format!(r"cat '{root}\.env'"), "it would read"),
        ("Bash", "cat ~/app/.e*".to_owned(), "it would read"),
        ("Bash", "cat $(cat <(echo .env))".to_owned(), "it would read"),
        ("Bash", nested, "it would read"),
        ("Bash", "grep -r TOKEN .".to_owned(), "--exclude=.env"),
        ("PowerShell", format!(r"gci {root}\services -Recurse | gc"), "it would read"),
        ("PowerShell", r"gc $env:USERPROFILE\APP\.env".to_owned(), "it would read"),
        ("PowerShell", "gci -Recurse | Select-String TOKEN".to_owned(), "-Exclude"),
    ] {
        let reply = before(&scratch, tool, json!({ "command": command }));
        assert!(reply.contains(expected), "{command}: {reply}");
    }
    for command in ["echo 'why? a:b' > /dev/null", "curl 'http://localhost:3000/a?b=1'", "cat *.md"]
    {
        assert_eq!(before(&scratch, "Bash", json!({ "command": command })), "", "{command}");
    }
}

#[test]
fn after_setup_output_is_masked_and_the_index_is_kept() {
    let scratch = project();
    scratch.write("../.claude.json", "{}");
    let setup = scratch.readignore(&["setup", "--yes"]);
    assert_eq!(setup.status, 0, "{setup:?}");
    let output = json!({ "stdout": format!("{SECRET}\r\nx{SECRET}\r\n"), "stderr": "" });
    let reply = hook(&scratch, "PostToolUse", "Bash", json!({ "command": "node a.js" }), output);
    assert!(reply.contains("API_TOKEN") && reply.contains("DB_PASSWORD"), "{reply}");
    assert!(!reply.contains(SECRET), "{reply}");
    scratch.readignore(&["index"]);
    let mut kept = scratch.home.join(".cache/readignore/index").read_dir().unwrap();
    assert!(kept.any(|file| file.unwrap().path().extension().is_some_and(|it| it == "all")));
}

#[test]
fn a_rule_may_name_a_place_by_its_drive() {
    let scratch = Scratch::with(&[("../vault/db.env", &format!("API_TOKEN={SECRET}\n"))]);
    scratch.write("../.config/readignore/policy", format!(r"{}\vault\", scratch.home.display()));
    let reply = before(&scratch, "Read", json!({ "file_path": r"..\vault\db.env" }));
    assert!(reply.contains("it would read"), "{reply}");
    let output = json!({ "stdout": SECRET, "stderr": "" });
    let reply = hook(&scratch, "PostToolUse", "Bash", json!({ "command": "node a.js" }), output);
    assert!(reply.contains("API_TOKEN"), "{reply}");
}

#[test]
fn exec_masks_a_batch_files_output_and_keeps_its_status() {
    let scratch = project();
    scratch.write("show.cmd", "@echo %API_TOKEN% on %PORT%\r\n@exit /b 3\r\n");
    let ran = scratch.readignore(&["exec", "--env-file", ".env", "--", "cmd", "/c", "show.cmd"]);
    let shown = "[readignore:masked API_TOKEN in .env] on 3000\r\n";
    assert_eq!((ran.status, &*ran.stdout), (3, shown), "{ran:?}");
}
